"""One run: check the set-up, accept, run the agent, write a fact, and return the handoff."""

import secrets
import signal
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import TYPE_CHECKING

from aidememo_agent.errors import translated
from aidememo_agent.lane import launching
from aidememo_agent.lane.heartbeat import Heartbeat
from aidememo_agent.lane.memory_calls import MemoryCalls
from aidememo_agent.lane.process import ProcessExit, run_program
from aidememo_agent.lane.report import AgentReport, fact_for, read_report, safe, why_failed
from aidememo_agent.lane.transcript import Transcript, Watcher, readable
from aidememo_agent.lane.values import WorkerLaneConfig, WorkerLaneResult
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound, StoreError
from aidememo_store.base.limits import BATCH_ITEMS
from aidememo_store.base.settings import Settings
from aidememo_store.base.text import shorten
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import HandoffStep, Outcome

if TYPE_CHECKING:
    from aidememo_agent.client import AideMemoClient


class Job:
    """One run. Making it accepts the handoff, unless the set-up is wrong, and `run` must follow."""

    def __init__(self, store: Store, source_id: str | None, config: WorkerLaneConfig) -> None:
        self.config = config = config.checked()
        caller, claim = Caller(source_id, config.actor_id), f"worker-{secrets.token_hex(16)}"
        if config.handoff_id:
            step = HandoffStep("accept", claim_id=claim)
            self.handoff = store.work.steps.take(caller, [config.handoff_id], step).handoff
        else:
            self.handoff = store.work.steps.accept_oldest(caller, claim).handoff
        self._store = store
        # A fact takes its session's source, even if that is renamed while the agent works.
        self._worker = Caller(None, self.handoff.to_actor, self.handoff.session_id)
        self._heartbeat = Heartbeat(store, self._worker, self.handoff, config)
        self._stop = Event()
        self._why_stopped = ""
        self._command: list[str] = []
        self._memory_calls = MemoryCalls()
        self._started = time.monotonic()

    def stop(self, reason: str) -> None:
        """Stop the agent, from any thread. `run` returns once it has ended."""
        if not self._why_stopped:
            self._why_stopped = reason
            self._stop.set()

    def run(self, watcher: Watcher | None = None) -> WorkerLaneResult:
        try:
            with self._heartbeat.beating(on_loss=self.stop):
                ended, report = self._run_agent(watcher)
        except (StoreError, OSError) as error:
            return self._record(
                ProcessExit(1), AgentReport(), f"the agent could not be run: {error}"
            )
        except BaseException as error:
            reason = f"the run was interrupted by {type(error).__name__}"
            self._record(ProcessExit(128 + signal.SIGINT), AgentReport(), reason)
            raise
        failure = self._why_stopped if ended.stopped else why_failed(self.config, ended, report)
        return self._record(ended, report, failure or self._memory_calls.failure)

    def _run_agent(self, watcher: Watcher | None) -> tuple[ProcessExit, AgentReport]:
        config, handoff = self.config, self.handoff
        packet = self._store.handoffs.packet(self._worker, handoff.id).markdown
        env = launching.environment(config, handoff, self._store.location)
        transcript = Transcript(watcher, self._memory_calls)
        with TemporaryDirectory(prefix="aidememo-worker-", ignore_cleanup_errors=True) as scratch:
            self._command = launching.command_line(config, Path(scratch), env)
            ended = run_program(
                self._command,
                folder=config.workspace,
                env=env,
                seconds=config.timeout_seconds,
                stop=self._stop,
                input=launching.prompt(config, handoff, packet, self._heartbeat.card),
                listener=transcript.feed,
            )
            report = read_report(Path(scratch, launching.LAST_MESSAGE), ended.stdout)
        return ended._replace(stdout=readable(ended.stdout)), report

    def _existing_facts(self, fact_ids: Sequence[str]) -> list[str]:
        """Keep the ids that are facts', so that one the agent made up does not cost it its
        return."""
        known, reader = [], replace(self._worker, source_id=self.handoff.source_id)
        for fact_id in fact_ids[:BATCH_ITEMS]:
            with suppress(NotFound, InvalidInput):
                known.append(self._store.facts.get(reader, fact_id).id)
        return known

    def _record(
        self, ended: ProcessExit, report: AgentReport, failure: str | None
    ) -> WorkerLaneResult:
        """Store the result and return the handoff. The fact is kept even if the return is
        refused."""
        config, handoff, handoffs = self.config, self.handoff, self._store.handoffs
        result, fact_id, error = safe(report.text), None, failure
        if (denied := sorted(self._memory_calls.denied)) and not failure:
            result += f"\nDenied by the agent's settings: {', '.join(denied)}"
        outcome = Outcome.FAILED if failure else Outcome.SUCCEEDED
        try:
            draft = fact_for(config, handoff.id, ended, result, failure)
            fact_id = self._store.facts.add(self._worker, draft).receipts[0].id
            claim, handoff = handoff.claim_id, handoffs.get(self._worker, handoff.id)
            held = handoff.claim_id == claim and not handoff.ended_as
            returned_by_the_agent = held and handoff.outcome == outcome == Outcome.SUCCEEDED
            stopped_for_the_loss = ended.stopped and not held
            if not (returned_by_the_agent or stopped_for_the_loss):
                # Without an answer, the agent never got to say whether its facts held.
                unanswered = ended.stopped or ended.timed_out or not report.text
                aborted = bool(failure) and (unanswered or failure == self._memory_calls.failure)
                used = self._existing_facts(report.facts_used)
                step = HandoffStep(
                    "return", None, claim, fact_id, outcome, facts_used=used, aborted=aborted
                )
                handoff = self._store.work.steps.take(self._worker, [handoff.id], step).handoff
        except StoreError as refusal:
            error = "; ".join(filter(None, (failure, f"it could not be returned: {refusal}")))
        return WorkerLaneResult(
            ok=error is None,
            status="failed" if failure else "record_failed" if error else "completed",
            handoff_id=handoff.id,
            actor_id=self.handoff.to_actor,
            agent=config.agent,
            session_id=handoff.session_id,
            source_id=handoff.source_id,
            kanban_task=self._heartbeat.card,
            command=self._command,
            exit_code=ended.code,
            timed_out=ended.timed_out,
            elapsed_ms=round((time.monotonic() - self._started) * 1000),
            result=shorten(result, config.max_result_chars - 1),
            result_fact_id=None if failure else fact_id,
            error_fact_id=fact_id if failure else None,
            assignment_status=handoff.status,
            error=error,
            structured_result=report.fields,
            done_when_met=report.fields["done_when_met"] if report.fields else None,
            heartbeat_count=self._heartbeat.count,
            heartbeat_errors=self._heartbeat.errors,
            denied_tools=denied,
        )


def run_external_assignment(client: "AideMemoClient", config: WorkerLaneConfig) -> WorkerLaneResult:
    """Run an agent on a handoff. Its failure is a result, and `AideMemoUnavailable` means that
    nothing was accepted."""
    path, wait = client.location, client.lock_retry_ms
    with translated, Store(path, Settings.load(), lock_wait_ms=wait, if_missing="refuse") as store:
        return Job(store, client.default_source_id, config).run()
