"""Store calls run in threads, so that a slow or locked store never freezes the screen."""

import asyncio
import shlex
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

from textual.dom import DOMNode
from textual.screen import Screen

from aidememo_store.base.errors import StoreError
from aidememo_store.base.text import one_line
from aidememo_tui.seat import Seat

if TYPE_CHECKING:
    from aidememo_tui.app import Workbench

T = TypeVar("T")
OnError = Callable[[StoreError], object]


def workbench(node: DOMNode) -> "Workbench":
    return cast("Workbench", node.app)


def command(*words: str | None) -> str:
    """A sentence for `tell`: the command line that does what the person just did."""
    return "$ " + shlex.join(["aidememo", *filter(None, words)])


def tell(node: DOMNode, *sentences: str, warning: bool = False) -> None:
    """A toast. It may quote stored text, so it is never markup. It replaces the one before, since
    a stack of them would hide the work, but good news never hides a warning."""
    if text := "\n".join(one_line(sentence, 300) for sentence in sentences):
        if warning or not node.app.screen.query("Toast.-warning"):
            node.app.clear_notifications()
        node.app.notify(text, severity="warning" if warning else "information", markup=False)


async def _call(
    node: DOMNode,
    work: Callable[[Seat], T],
    done: Callable[[T], object],
    failed: OnError | None,
    is_write: bool = False,
) -> None:
    if (seat := workbench(node).seat) is None:
        return
    try:
        result = await asyncio.to_thread(work, seat)
    except StoreError as error:
        if failed and not _is_closed(node):
            failed(error)
        # What a closed view could not read no longer matters, and would hide the latest toast.
        elif is_write or not _is_closed(node):
            tell(node, str(error), warning=True)
    else:
        if not _is_closed(node):
            done(result)


def _is_closed(node: DOMNode) -> bool:
    """A closed screen loses its widgets before its workers are cancelled."""
    screens = (one for one in node.ancestors_with_self if isinstance(one, Screen))
    return any(screen not in node.app.screen_stack for screen in screens)


def act(
    node: DOMNode,
    work: Callable[[Seat], T],
    done: Callable[[T], object] = lambda _: None,
    failed: OnError | None = None,
) -> None:
    """Run one call to the end, and show at once what it changed. A refusal becomes a toast."""

    def finish(result: T) -> None:
        done(result)
        workbench(node).look_for_changes()

    async def run() -> None:
        try:
            await _call(node, work, finish, failed, is_write=True)
        finally:
            over.set_result(None)

    over = workbench(node).typeahead.wait_for_this()
    node.run_worker(run())


class Loader:
    """Reads for one view. While one runs, only the newest request waits, so that fast typing and
    busy agents cannot pile up work, and results arrive in order."""

    def __init__(self, node: DOMNode) -> None:
        self._node = node
        self._next: tuple[Any, ...] | None = None
        self.idle = asyncio.Event()
        self.idle.set()

    def request(
        self, work: Callable[[Seat], T], done: Callable[[T], object], failed: OnError | None = None
    ) -> None:
        self._next = work, done, failed
        if self.idle.is_set():
            self.idle.clear()
            self._node.run_worker(self._drain())

    async def _drain(self) -> None:
        try:
            while self._next:
                request, self._next = self._next, None
                await _call(self._node, *request)
        finally:
            self.idle.set()
