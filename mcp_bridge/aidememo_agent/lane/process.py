"""Runs one program under the keeper, with a time limit, keeping only the end of its output."""

import json
import os
import selectors
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import Literal, NamedTuple

from aidememo_store.base.limits import KIB

Stream = Literal["stdout", "stderr"]

KEPT_BYTES = KIB * KIB
TIMED_OUT = 124
_KEEPER = Path(__file__).with_name("keeper.py")
_POLL_SECONDS = 0.05
_DRAIN_SECONDS = 1


class ProcessExit(NamedTuple):
    code: int
    timed_out: bool = False
    stopped: bool = False
    stdout: str = ""
    stderr: str = ""


def run_program(
    command: Sequence[str],
    *,
    folder: Path,
    env: Mapping[str, str],
    seconds: float,
    stop: Event,
    input: str = "",
    listener: Callable[[Stream, bytes], None] | None = None,
) -> ProcessExit:
    """Run a program. When this returns or raises, it and all that it started have ended."""
    order = {"command": list(command), "folder": str(folder), "env": dict(env), "input": input}
    tails: dict[Stream, bytearray] = {"stdout": bytearray(), "stderr": bytearray()}
    pipe, deadline = subprocess.PIPE, time.monotonic() + seconds
    timed_out = stopped = False
    # In a session of its own, Ctrl-C and a closing terminal cannot end it before its work is done.
    keeper = subprocess.Popen(
        [sys.executable, "-P", _KEEPER],
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        start_new_session=True,
    )
    assert keeper.stdin and keeper.stdout and keeper.stderr
    with keeper, selectors.DefaultSelector() as selector:

        def read(wait: float) -> bool:
            for key, _ in (ready := selector.select(wait)):
                if not (chunk := os.read(key.fd, 64 * KIB)):
                    selector.unregister(key.fileobj)
                tails[key.data] += chunk
                del tails[key.data][:-KEPT_BYTES]
                if listener:
                    listener(key.data, chunk)
            return bool(ready)

        selector.register(keeper.stdout, selectors.EVENT_READ, "stdout")
        selector.register(keeper.stderr, selectors.EVENT_READ, "stderr")
        try:
            with suppress(BrokenPipeError):
                keeper.stdin.write(json.dumps(order).encode() + b"\n")
                keeper.stdin.flush()
            while keeper.poll() is None:
                if not (timed_out or stopped):
                    stopped, timed_out = stop.is_set(), time.monotonic() >= deadline
                    if stopped or timed_out:
                        keeper.stdin.close()
                read(_POLL_SECONDS)
        finally:
            with suppress(BrokenPipeError):
                keeper.stdin.close()
            keeper.wait()
        # A process that got away may hold the pipes open, and may still be writing.
        deadline = time.monotonic() + _DRAIN_SECONDS
        while read(0) and time.monotonic() < deadline:
            pass
    stdout, stderr = (tail.decode(errors="replace") for tail in tails.values())
    return ProcessExit(
        TIMED_OUT if timed_out else keeper.returncode, timed_out, stopped, stdout, stderr
    )
