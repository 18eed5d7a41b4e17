"""Queues calls, and writes them in the background. It never fails or delays a call."""

import atexit
import logging
import os
import threading
from collections import deque
from contextlib import suppress
from weakref import WeakSet

from aidememo_store.activity.calls.saving import save
from aidememo_store.activity.calls.values import CallReport
from aidememo_store.db.database import Database

_FLUSH_SECONDS = 1.0
# A store that stays locked costs the record, rather than holding up the exit.
_CLOSING_SECONDS = 1.0
_MOST_WAITING = 5000

log = logging.getLogger(__name__)


class CallRecorder:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.reset()
        _RECORDERS.add(self)

    def reset(self) -> None:
        self._waiting: deque[CallReport] = deque(maxlen=_MOST_WAITING)
        self._saving: list[CallReport] = []
        self._thread: threading.Thread | None = None
        self._starting, self._flushing = threading.Lock(), threading.Lock()
        self._hurry = threading.Event()

    def add(self, report: CallReport) -> None:
        self._waiting.append(report)
        if self._thread is None:
            # The system may have no thread to spare.
            with self._starting, suppress(RuntimeError):
                if self._thread is None:
                    thread = threading.Thread(target=self._run, name="activity", daemon=True)
                    thread.start()
                    self._thread = thread

    def unsaved(self) -> list[CallReport]:
        with self._starting:
            return [*self._saving, *self._waiting.copy()]

    def flush(self) -> None:
        with self._flushing:
            with self._starting:
                self._saving = [self._waiting.popleft() for _ in range(len(self._waiting))]
            if reports := self._saving:
                try:
                    save(self._db, reports)
                except Exception:
                    log.debug("%d calls were not recorded", len(reports), exc_info=True)
                self._saving = []

    def close(self) -> None:
        if thread := self._thread:
            self._hurry.set()
            thread.join(_CLOSING_SECONDS)

    def _run(self) -> None:
        """Flush until there is nothing to write, so an idle process has no thread to wake."""
        while True:
            self._hurry.wait(_FLUSH_SECONDS)
            self.flush()
            with self._starting:
                # In this order, a call that arrives meanwhile is seen here or starts a thread.
                self._thread = None
                if not self._waiting:
                    self._hurry.clear()
                    return
                self._thread = threading.current_thread()


_RECORDERS: WeakSet[CallRecorder] = WeakSet()


@atexit.register
def _close_all() -> None:
    """Write what waits at exit, since scripts seldom close the SDK."""
    for recorder in list(_RECORDERS):
        recorder.close()


def _reset_after_fork() -> None:
    for recorder in list(_RECORDERS):
        recorder.reset()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_after_fork)
