"""The agents that this workbench has started. Each is followed by a thread of its own."""

import threading
import time
from collections import deque
from collections.abc import Callable
from itertools import islice
from typing import TYPE_CHECKING

from aidememo_store.base.errors import Conflict
from aidememo_store.work.handoffs.values import Handoff, HandoffStep
from aidememo_tui.seat import Seat

if TYPE_CHECKING:
    from aidememo_agent.lane import WorkerLaneConfig, WorkerLaneResult
    from aidememo_agent.lane.job import Job


class AgentProcess:
    def __init__(self, job: "Job", changed: Callable[["AgentProcess"], object]) -> None:
        from aidememo_agent.lane.transcript import LINES_KEPT

        self.job, self.handoff, self.alias = job, job.handoff, job.config.actor_id
        self.result: WorkerLaneResult | None = None
        self.running, self.stopping = True, False
        self.started = time.monotonic()
        self.thread = threading.Thread(target=self._work, daemon=True)
        self._changed = changed
        self._lines: deque[str] = deque(maxlen=LINES_KEPT)
        self._written = 0
        self._lock = threading.Lock()

    def lines_after(self, seen: int) -> tuple[list[str], int]:
        """The newer lines that are still kept, and how many there have been in all."""
        with self._lock:
            skipped = max(len(self._lines) - (self._written - seen), 0)
            return list(islice(self._lines, skipped, None)), self._written

    def stop(self, reason: str) -> None:
        self.stopping = True
        self.job.stop(reason)

    def _keep(self, lines: list[str]) -> None:
        with self._lock:
            self._lines.extend(lines)
            self._written += len(lines)

    def _work(self) -> None:
        try:
            self.result = self.job.run(self._keep)
        finally:
            self.running = False
            self._changed(self)


class AgentProcesses:
    def __init__(self, changed: Callable[[AgentProcess], object]) -> None:
        """`changed` is called, from another thread, when a run starts and when it ends."""
        self.latest: dict[str, AgentProcess] = {}
        """By the handoff's id."""
        self._changed = changed

    @property
    def running(self) -> list[AgentProcess]:
        return [run for run in self.latest.values() if run.running]

    def start(self, seat: Seat, handoff: Handoff, config: "WorkerLaneConfig") -> None:
        """Work that is addressed to someone else is reassigned, once the set-up is known good."""
        from aidememo_agent.lane.job import Job

        config, handoffs = config.checked(), seat.store.handoffs
        if handoff.id in (run.handoff.id for run in self.running):
            raise Conflict("the last agent on this is still being stopped")
        if handoff.to_actor != config.actor_id:
            if handoffs.get(seat.caller, handoff.id).revision != handoff.revision:
                raise Conflict("the handoff has changed meanwhile; close this and look again")
            seat.take(HandoffStep("reassign", to_actor=config.actor_id), handoff)
        run = AgentProcess(Job(seat.store, handoff.source_id, config), self._changed)
        self.latest = self.latest | {handoff.id: run}
        self._changed(run)
        run.thread.start()

    def end_all(self) -> None:
        """Waits until each has been recorded, which needs the store."""
        running = self.running
        for run in running:
            run.stop("the workbench was closed")
        for run in running:
            run.thread.join()
