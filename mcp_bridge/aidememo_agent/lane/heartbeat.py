"""While an agent works: heartbeats, and a watch on its claim."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

from aidememo_agent.lane.process import run_program
from aidememo_agent.lane.values import WorkerLaneConfig, find_program
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, StoreError, Unavailable
from aidememo_store.base.text import one_line, quoted
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Handoff, HandoffStep

_CLAIM_CHECK_SECONDS = 0.5
_HERMES_SECONDS = 30
_ERRORS_KEPT = 20


class Heartbeat:
    def __init__(
        self, store: Store, worker: Caller, handoff: Handoff, config: WorkerLaneConfig
    ) -> None:
        self.count = 0
        self.errors: list[str] = []
        self.card = config.kanban_task or handoff.upstream_task_id
        self._store, self._worker, self._handoff, self._config = store, worker, handoff, config
        self._stopped = Event()

    @contextmanager
    def beating(self, on_loss: Callable[[str], None]) -> Iterator[None]:
        """Send heartbeats and watch the claim, each in a thread so that a slow one delays no
        other."""
        interval = self._config.heartbeat_interval_seconds
        duties = [(self._beat, interval), (lambda: self._check(on_loss), _CLAIM_CHECK_SECONDS)]
        if self.card:
            duties.append((self._beat_card, interval))
        threads = [Thread(target=self._repeat, args=duty, daemon=True) for duty in duties]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._stopped.set()
            for thread in threads:
                thread.join()

    def _repeat(self, duty: Callable[[], None], seconds: float) -> None:
        while True:
            started = time.monotonic()
            try:
                duty()
            except (StoreError, OSError) as error:
                if (message := str(error)) not in self.errors and len(self.errors) < _ERRORS_KEPT:
                    self.errors.append(message)
            if self._stopped.wait(min(seconds - (time.monotonic() - started), 24 * 3600)):
                return

    def _beat(self) -> None:
        step = HandoffStep("heartbeat", claim_id=self._handoff.claim_id)
        self._store.work.steps.take(self._worker, [self._handoff.id], step)
        self.count += 1

    def _check(self, on_loss: Callable[[str], None]) -> None:
        # Without a source, since the handoff's own may be renamed meanwhile.
        now = self._store.handoffs.get(Caller(), self._handoff.id)
        if now.ended_as:
            on_loss(f"the handoff was {now.ended_as}")
        elif now.claim_id != self._handoff.claim_id:
            on_loss(f"the claim was lost; the handoff is {now.state} for {quoted(now.holder)}")

    def _beat_card(self) -> None:
        """Send the Kanban card a heartbeat, which is all that the lane ever does to it."""
        card, board = self.card or "", self._handoff.upstream_board_id
        if card.startswith("-"):
            raise InvalidInput(f"hermes would take the card {quoted(card)} for an option")
        hermes = find_program(self._config.hermes_binary or "hermes")
        ended = run_program(
            [hermes, "kanban", "heartbeat", card, "--note", f"Working on {self._handoff.id}"],
            folder=self._config.workspace,
            env=os.environ | ({"HERMES_KANBAN_BOARD": board} if board else {}),
            seconds=_HERMES_SECONDS,
            stop=self._stopped,
        )
        if ended.code and not ended.stopped:
            said = one_line(ended.stderr or ended.stdout, 200)
            raise Unavailable(f"hermes exited with status {ended.code}: {said}")
