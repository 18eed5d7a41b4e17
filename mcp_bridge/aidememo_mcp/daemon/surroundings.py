"""Gives each request in the daemon its caller's folder, environment and standard streams.

Libraries read these too, as in `Path.home()` or Rich's colours, so they are replaced where Python
keeps them. Only the system's own calls still see the daemon's: a relative path must not be opened,
and a child process needs its folder and environment given.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator, MutableMapping
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    from aidememo_store.work.handoffs.claim_locks import ClaimLocks


@dataclass
class Surroundings:
    folder: str
    variables: dict[str, str]
    streams: list[TextIO]
    pid: int
    """A process whose working directory is that folder, or 0."""
    claim_locks: "ClaimLocks"
    state: bytes
    """What an agent's connection left with its relay, in an earlier daemon."""
    keep_state: Callable[[bytes], None]


surroundings: ContextVar[Surroundings | None] = ContextVar("surroundings", default=None)
"""None outside the daemon."""


def install() -> None:
    """Replace the process's own. It must come before libraries take references to them."""
    own_folder, run_thread = os.getcwd, threading.Thread.start

    def getcwd() -> str:
        if not (served := surroundings.get()):
            return own_folder()
        if not os.path.isdir(served.folder):  # noqa: PTH112
            # As a process does, follow a folder that has been renamed.
            served.folder = os.path.realpath(f"/proc/{served.pid}/cwd", strict=True)
        return served.folder

    def chdir(path: str | Path) -> None:
        served = surroundings.get()
        assert served, "the daemon itself stays where it is"
        served.folder = os.path.realpath(Path(served.folder, path), strict=True)
        served.pid = 0

    def start(thread: threading.Thread) -> None:
        served, run = surroundings.get(), thread.run

        def run_in_surroundings() -> None:
            del thread.run
            surroundings.set(served)
            run()

        vars(thread)["run"] = run_in_surroundings
        run_thread(thread)

    vars(os).update(environ=_Variables(os.environ), getcwd=getcwd, chdir=chdir)
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        setattr(sys, name, _Stream(number, getattr(sys, name)))
    threading.Thread.start = start  # type: ignore[assignment, method-assign]


class _Stream:
    def __init__(self, number: int, own: TextIO) -> None:
        self._number, self._own = number, own

    def __getattr__(self, name: str) -> Any:
        served = surroundings.get()
        return getattr(served.streams[self._number] if served else self._own, name)


class _Variables(MutableMapping[str, str]):
    def __init__(self, own: MutableMapping[str, str]) -> None:
        self._own = own

    def _current(self) -> MutableMapping[str, str]:
        return served.variables if (served := surroundings.get()) else self._own

    def __getitem__(self, name: str) -> str:
        return self._current()[name]

    def __setitem__(self, name: str, value: str) -> None:
        self._current()[name] = value

    def __delitem__(self, name: str) -> None:
        del self._current()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._current()))

    def __len__(self) -> int:
        return len(self._current())

    def setdefault(self, name: str, value: str = "", /) -> str:
        """Set it for the process too: this is how a library in C is told to send no telemetry."""
        self._own.setdefault(name, value)
        return self._current().setdefault(name, value)

    def copy(self) -> dict[str, str]:
        return dict(self._current())

    def __or__(self, other: dict[str, str]) -> dict[str, str]:
        return self.copy() | other
