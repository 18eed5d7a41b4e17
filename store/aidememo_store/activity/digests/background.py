"""Refreshes in threads, so that a read waits only as long as it chooses, and never fails."""

import atexit
import logging
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing

from aidememo_store.base.caller import View
from aidememo_store.base.errors import StoreError

PATIENCE_SECONDS = 1.5
_AFTER_THE_REPLY_SECONDS = 1.0
_BETWEEN_LOOKS_SECONDS = 60.0
_STILL_READING = (
    "Activity is still being read, so some is missing; 'activity refresh' waits for it."
)
_FAILED = "The newest activity may be missing; 'activity status' says why."

Steps = Callable[[View], Generator[object, None, None]]

log = logging.getLogger(__name__)


class _Job(threading.Thread):
    def __init__(self, steps: Steps, view: View) -> None:
        super().__init__(name="digests", daemon=True)
        self._steps, self._view = steps, view
        self.hurry = threading.Event()
        self.begun = self.abandoned = False
        self.failure: str | None = None

    def run(self) -> None:
        self.hurry.wait(_AFTER_THE_REPLY_SECONDS)
        self.begun = True
        try:
            with closing(self._steps(self._view)) as steps:
                for _ in steps:
                    if self.abandoned:
                        return
        except Exception as error:
            self.failure = str(error) if isinstance(error, StoreError) else type(error).__name__
            log.info("the digests were not refreshed", exc_info=True)

    def finishes_by(self, deadline: float) -> bool:
        self.hurry.set()
        if self.is_alive():
            self.join(max(deadline - time.monotonic(), 0))
        return not self.is_alive()


class BackgroundRefresher:
    def __init__(self, steps: Steps) -> None:
        self._steps = steps
        self._jobs: dict[str | None, _Job] = {}
        self._next_look: dict[str | None, float] = {}
        self._starting = threading.Lock()

    def soon(self, view: View) -> None:
        """Start a refresh after the reply, at most once a minute."""
        if time.monotonic() >= self._next_look.get(view.source_id, 0):
            self._job_for(view)

    def now(self, view: View) -> list[str]:
        """Waits a moment for a refresh. Returns the notices."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        # One that is under way may have passed the newest events by.
        if (job := self._job_for(view)).begun and job.finishes_by(deadline):
            job = self._job_for(view)
        if not job.finishes_by(deadline):
            return [_STILL_READING]
        return [_FAILED] if job.failure else []

    def failure(self, view: View) -> str | None:
        """Why the last refresh in this process did not finish."""
        job = self._jobs.get(view.source_id)
        return job.failure if job else None

    def close(self) -> None:
        atexit.unregister(self.close)
        deadline = time.monotonic() + PATIENCE_SECONDS
        for job in list(self._jobs.values()):
            job.abandoned = not job.finishes_by(deadline)

    def _job_for(self, view: View) -> _Job:
        with self._starting:
            self._next_look[view.source_id] = time.monotonic() + _BETWEEN_LOOKS_SECONDS
            if not self._jobs:
                # Scripts seldom close the SDK.
                atexit.register(self.close)
            if (job := self._jobs.get(view.source_id)) is None or not job.is_alive():
                job = self._jobs[view.source_id] = _Job(self._steps, view)
                try:
                    job.start()
                except RuntimeError:
                    job.failure = "the system has no thread to spare"
            return job
