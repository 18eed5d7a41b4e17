"""`store.work.runs`."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.ids import HANDOFF_PREFIX, new_id
from aidememo_store.base.limits import check_counts
from aidememo_store.base.redaction import Redactor, redaction_notices
from aidememo_store.base.spellings import one_of
from aidememo_store.base.text import quoted, shorten
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.facts.values import Draft
from aidememo_store.work.learning.run_rows import (
    close_run,
    find_run,
    load_runs,
    open_run,
    readable,
    runs_named,
    whole_ids,
)
from aidememo_store.work.learning.tables import runs
from aidememo_store.work.learning.values import Ending, Finished, Run, RunStatus
from aidememo_store.work.sessions.service import Sessions

_DEFAULT_PATTERN = "run_failure"
_ERROR_LENGTH = 2000


class Runs:
    def __init__(self, db: Database, facts: Facts, sessions: Sessions) -> None:
        self._db = db
        self._facts = facts
        self._sessions = sessions

    def start(
        self,
        caller: Caller,
        run_id: str | None = None,
        task_type: str | None = None,
        session_id: str | None = None,
        facts_used: Sequence[str] = (),
    ) -> Run:
        """Start a run in the named session, else in the caller's. It takes that session's
        source."""
        caller.require_actor("a run")
        redactor = Redactor()
        run_id = redactor.name(run_id, "run_id") or new_id("run-")
        if run_id.startswith(HANDOFF_PREFIX):
            raise InvalidInput("accepting a handoff starts its run; choose another id")
        with self._db.write() as tx:
            try:
                session = self._sessions.get(caller, session_id)
            except (InvalidInput, NotFound):
                if session_id:
                    raise
            else:
                caller, session_id = caller.in_source(session.source_id), session.id
            if any(r.source_id == caller.source_id for r in runs_named(tx, caller.view, run_id)):
                raise InvalidInput(f"there is already a run {quoted(run_id)}")
            return open_run(
                tx,
                caller,
                run_id,
                task_type=redactor.name(task_type, "task_type"),
                session_id=session_id,
                facts_used=" ".join(whole_ids(tx, caller.view, facts_used)),
            )

    def finish(self, caller: Caller, run_id: str, ending: Ending) -> Finished:
        """End a run, with its votes and its reflection. The same outcome again changes nothing."""
        status, redactor = RunStatus.after(ending.outcome), Redactor()
        said = {**(ending.evaluation or {}), **({"error": ending.error} if ending.error else {})}
        evaluation, logs = redactor.json(said, "evaluation"), redactor.json(ending.logs, "logs")
        with self._db.write() as tx:
            run = find_run(tx, caller.view, run_id)
            if caller.actor_id != run.actor_id:
                caller.require_operator(f"finishing a run of {quoted(run.actor_id)}")
            if run.status is status:
                return Finished(self.get(caller, run_id), 0, [f"It was {status} already."])
            if run.status is not RunStatus.RUNNING:
                raise InvalidInput(f"run {quoted(run.run_id)} is already {run.status}")
            if run.handoff_id:
                raise InvalidInput(f"this run ends with its handoff; return {run.handoff_id}")
            writer = replace(caller, source_id=run.source_id, all_sources=False, session_id=None)
            used = dict.fromkeys([*run.facts_used, *whole_ids(tx, writer.view, ending.facts_used)])
            run = replace(run, status=status, facts_used=[*used], evaluation=evaluation or None)
            if status is RunStatus.FAILED and ending.reflect:
                added = self._facts.add(writer, _reflection(run))
                run = replace(run, reflection_ids=[added.receipts[0].id])
            votes = close_run(tx, writer, replace(run, logs=logs), ending.vote)
            return Finished(self.get(writer, run_id), votes, redaction_notices(redactor.kinds))

    def record(self, caller: Caller, run_id: str, ending: Ending) -> None:
        """Start and finish a run that is over already, unless it is on record."""
        with self._db.write() as tx:
            if not runs_named(tx, caller.view, run_id):
                self.finish(caller, self.start(caller, run_id).run_id, ending)

    def get(self, caller: Caller, run_id: str) -> Run:
        with self._db.read() as tx:
            return _as_seen(tx, caller, [find_run(tx, caller.view, run_id)])[0]

    def newest(
        self,
        caller: Caller,
        limit: int = 20,
        *,
        status: str | None = None,
        actor_id: str | None = None,
        session_id: str | None = None,
    ) -> list[Run]:
        check_counts(limit=limit)
        status = status and one_of(list(RunStatus), status, "status").value
        with self._db.read() as tx:
            session_id = session_id and self._sessions.get(caller, session_id).id
            asked = {"status": status, "actor_id": actor_id, "session_id": session_id}
            found = select(runs).filter_by(**{name: v for name, v in asked.items() if v})
            found = found.where(visible(runs, caller.view, by_key=bool(session_id)))
            newest = found.order_by(runs.c.num.desc()).limit(limit)
            return _as_seen(tx, caller, load_runs(tx, newest))


def _as_seen(tx: Transaction, caller: Caller, found: list[Run]) -> list[Run]:
    seen = readable(tx, caller.view, {i for r in found for i in (*r.facts_used, *r.reflection_ids)})
    return [
        replace(
            run,
            facts_used=[fact_id for fact_id in run.facts_used if fact_id in seen],
            reflection_ids=[fact_id for fact_id in run.reflection_ids if fact_id in seen],
        )
        for run in found
    ]


def _reflection(run: Run) -> Draft:
    evaluation = run.evaluation or {}
    pattern = str(evaluation.get("error_pattern") or _DEFAULT_PATTERN)
    error = shorten(str(evaluation.get("error") or "no error was reported"), _ERROR_LENGTH)
    task = f" ({run.task_type})" if run.task_type else ""
    return Draft(
        f"Run {run.run_id}{task} failed with {pattern}: {error}",
        session_id=run.session_id,
        kind="reflection",
        metadata={"run_id": run.run_id, "task_type": run.task_type, "error_pattern": pattern},
    )
