"""Restores the progress, features and runs in Aegis's SQLite file, once its facts are stored."""

import json
from dataclasses import replace

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import LINE_BYTES
from aidememo_store.base.text import plural, quoted
from aidememo_store.db.foreign_files import ForeignDatabase
from aidememo_store.db.transaction import Transaction
from aidememo_store.importers.aegis_memories import TOOL, NamespaceSources, namespace_of
from aidememo_store.importers.mapping import (
    fact_id,
    json_in,
    moment_in,
    refusing,
    required,
    text_in,
    texts_in,
)
from aidememo_store.importers.reruns import NOBODY, latest_facts
from aidememo_store.store import Store
from aidememo_store.transfer.import_job import ImportJob
from aidememo_store.transfer.inputs import BETWEEN_REPORTS
from aidememo_store.transfer.reading import Json
from aidememo_store.work.learning.tables import runs
from aidememo_store.work.learning.values import RunStatus
from aidememo_store.work.tracking.values import Blocked, FeatureChange, ProgressChange


class AegisWork:
    def __init__(
        self, store: Store, caller: Caller, job: ImportJob, sources: NamespaceSources
    ) -> None:
        self._store = store
        self._caller = replace(caller, all_sources=False, person=None)
        self._job = job
        self._sources = sources
        self._unverified = 0

    def restore(self, tx: Transaction, tables: ForeignDatabase) -> None:
        report = self._job.report
        parts = (
            ("session_progress", "session_id", "checkpoint", self._progress),
            ("feature_tracker", "feature_id", "feature", self._feature),
            ("ace_runs", "run_id", "run", self._run),
        )
        for table, key, kind, restore in parts:
            total = tables.count(table) if table in tables.tables else 0
            for done, row in enumerate(tables.rows(table)):
                if done % BETWEEN_REPORTS == 0:
                    self._job.progress(f"Storing {kind}s", done, total)
                with refusing(report, f"{kind} {row.get(key)}"):
                    (report.added if restore(tx, row) else report.skipped)["row"] += 1
        if self._unverified:
            features = plural(self._unverified, "feature")
            report.notices.append(f"{features} complete without a verifier: testing here.")
        if "interaction_events" in tables.tables and (left := tables.count("interaction_events")):
            report.notices.append(f"{plural(left, 'interaction event')}: left out.")

    def _writer(self, row: Json) -> Caller:
        actor_id = self._job.reader.redactor.name(text_in(row, "agent_id"), "agent_id")
        return replace(self._caller, source_id=self._sources.of(row), actor_id=actor_id)

    def _session(self, row: Json) -> str:
        name, at = required(row, "session_id"), _times(row)[0] or self._job.reader.now
        return self._store.work.checkpoints.restore_session(
            self._writer(row), name, origin=f"{TOOL}:{name}", created_at=at
        )

    def _progress(self, _: Transaction, row: Json) -> bool:
        if type(total := row.get("total_items") or 0) is not int:
            raise InvalidInput("total_items is not a count")
        blocked = (
            one if isinstance(one, dict) else {"item": one}
            for one in json_in(row, "blocked_items", list)
        )
        state = ProgressChange(
            completed=texts_in(row, "completed_items"),
            in_progress=text_in(row, "in_progress_item"),
            next=texts_in(row, "next_items"),
            blocked=[Blocked(required(b, "item"), text_in(b, "reason") or "") for b in blocked],
            summary=text_in(row, "summary"),
            last_action=text_in(row, "last_action"),
            total=total or None,
            status=text_in(row, "status"),
        )
        return self._store.work.checkpoints.restore(
            self._writer(row), self._session(row), state, updated_at=_times(row)[1]
        )

    def _feature(self, _: Transaction, row: Json) -> bool:
        state = FeatureChange(
            description=text_in(row, "description"),
            category=text_in(row, "category"),
            notes=text_in(row, "implementation_notes"),
            implemented_by=text_in(row, "implemented_by"),
            status=text_in(row, "status"),
            reason=text_in(row, "failure_reason"),
            test_steps=texts_in(row, "test_steps"),
        )
        (created_at, updated_at), verifier = _times(row), text_in(row, "verified_by")
        is_new = self._store.work.features.restore(
            self._writer(row),
            required(row, "feature_id"),
            state,
            created_at=created_at,
            updated_at=updated_at,
            session_id=self._session(row) if text_in(row, "session_id") else None,
            verified_by=verifier,
        )
        self._unverified += is_new and state.status == "complete" and not verifier
        return is_new

    def _run(self, tx: Transaction, row: Json) -> bool:
        """Restore a run. It casts no votes, since the memories' counts hold them."""
        redactor, writer = self._job.reader.redactor, self._writer(row)
        run_id = redactor.name(required(row, "run_id"), "run_id") or ""
        started_at, status = moment_in(row, "started_at") or _times(row)[0], _status(row)
        found = tx.select(runs, "num", "source_id", "status", run_id=run_id, started_at=started_at)
        num, source_id, earlier_status = found[0] if found else (None, None, None)
        if num and (earlier_status != RunStatus.RUNNING or status is RunStatus.RUNNING):
            return False
        if not num and tx.has(runs, run_id=run_id, source_id=writer.source_id or ""):
            raise InvalidInput(f"there is already another run {quoted(run_id)}")
        is_over = status is not RunStatus.RUNNING
        state: Json = {
            "status": status.value,
            "finished_at": (moment_in(row, "completed_at") or started_at) if is_over else None,
            "facts_used": _facts(tx, row, "memory_ids_used"),
            "reflection_ids": _facts(tx, row, "reflection_ids"),
        }
        for key in ("evaluation", "logs"):
            value = redactor.json(json_in(row, key, dict), key, LINE_BYTES)
            state[key] = json.dumps(value, ensure_ascii=False) if value else None
        if num:
            tx.log(writer.in_source(source_id), ChangeKind.RUN, ChangeAction.IMPORT, num)
            tx.update(runs, num, **state)
            return True
        state["task_type"] = redactor.name(text_in(row, "task_type"), "task_type")
        state |= {"source_id": writer.source_id or "", "actor_id": writer.actor_id or NOBODY}
        num = tx.log(writer, ChangeKind.RUN, ChangeAction.IMPORT)
        tx.insert(runs, num=num, run_id=run_id, started_at=started_at, **state)
        return True


def _times(row: Json) -> tuple[int, int]:
    created_at, updated_at = moment_in(row, "created_at"), moment_in(row, "updated_at")
    return created_at or updated_at or 0, updated_at or created_at or 0


def _status(row: Json) -> RunStatus:
    if (status := (text_in(row, "status") or "running").lower()) == RunStatus.RUNNING:
        return RunStatus.RUNNING
    # Aegis calls a failed run completed, and says in another column how it went.
    ended = RunStatus.after(status)
    return RunStatus.FAILED if ended is RunStatus.COMPLETED and row.get("success") == 0 else ended


def _facts(tx: Transaction, row: Json, key: str) -> str:
    ids = [fact_id(TOOL, one, namespace_of(row)) for one in texts_in(row, key)]
    known = latest_facts(tx, ids)
    return " ".join(dict.fromkeys(known[one].own_id for one in ids if one in known))
