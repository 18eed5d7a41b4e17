"""Ends the workbench when its terminal closes or it is told to stop.

Textual cannot: on a closed terminal its reader spins, and its writer dies and then blocks the event
loop. So this is done in a plain signal handler, which needs no loop.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_LOOK_SECONDS = 0.5


@contextmanager
def before_hangup(save: Callable[[], object]) -> Iterator[None]:
    """On SIGHUP or SIGTERM, `save` runs and then the signal has the effect that it had before."""
    numbers = [number for number in signal.Signals if number.name in ("SIGHUP", "SIGTERM")]

    def end(number: int, _: object) -> None:
        for each in numbers:
            signal.signal(each, signal.SIG_IGN)
        try:
            save()
        finally:
            # Even under nohup, since nobody could come back to it.
            signal.signal(number, earlier[number] if callable(earlier[number]) else signal.SIG_DFL)
            signal.raise_signal(number)

    earlier = {int(number): signal.signal(number, end) for number in numbers}
    over = threading.Event()
    if os.isatty(0):
        threading.Thread(target=_watch_the_terminal, args=(over,), daemon=True).start()
    try:
        yield
    finally:
        over.set()
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _watch_the_terminal(over: threading.Event) -> None:
    """Only a session's leader is sure to get SIGHUP, and not every one passes it on."""
    if sys.platform == "win32":
        return
    while not over.wait(_LOOK_SECONDS):
        if not os.isatty(0):
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGHUP)
            return
