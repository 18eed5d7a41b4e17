"""Reads and writes runs, and casts the votes that an outcome stands for."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.base.caller import Caller, View
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.limits import check_batch
from aidememo_store.base.text import clean_name, quoted
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Statement, Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.reading import FACT_IDS, load_facts
from aidememo_store.memory.facts.tables import facts
from aidememo_store.work.learning.tables import runs
from aidememo_store.work.learning.tally import cast_vote, live_copy
from aidememo_store.work.learning.values import Run, RunStatus

_COUNTS = {RunStatus.COMPLETED: (1, 0), RunStatus.FAILED: (0, 1)}


@prepared
def _named(view: View) -> ClauseElement:
    named = runs.c.run_id == bindparam("run"), visible(runs, view, by_key=True)
    return select(runs).where(*named).order_by(runs.c.num.desc())


@prepared
def _numbered() -> ClauseElement:
    return select(runs).where(runs.c.num == bindparam("num"))


@prepared
def _readable(view: View) -> ClauseElement:
    return select(facts.c.id, facts.c.num).where(
        among(facts.c.id, "ids"), visible(facts, view, by_key=True), facts.c.deleted_at.is_(None)
    )


def readable(tx: Transaction, view: View, fact_ids: Iterable[str]) -> dict[str, int]:
    return tx.mapping(_readable(view), ids=listed(fact_ids))


def load_runs(tx: Transaction, statement: Statement, **given: Any) -> list[Run]:
    loaded = []
    for row in tx.dicts(statement, **given):
        row |= {name: row[name].split() for name in ("facts_used", "reflection_ids")}
        row |= {name: row[name] and json.loads(row[name]) for name in ("evaluation", "logs")}
        row |= {"source_id": row["source_id"] or None, "status": RunStatus(row["status"])}
        loaded.append(Run(**row))
    return loaded


def runs_named(tx: Transaction, view: View, run_id: str) -> list[Run]:
    return load_runs(tx, _named(view), run=clean_name(run_id, "run_id") or "")


def find_run(tx: Transaction, view: View, run_id: str) -> Run:
    if not (found := runs_named(tx, view, run_id)):
        raise NotFound(f"no run {quoted(run_id)}")
    if len({run.source_id for run in found}) > 1:
        raise InvalidInput(f"several sources have a run {quoted(run_id)}; name the source")
    return found[0]


def whole_ids(tx: Transaction, view: View, fact_ids: Sequence[str]) -> list[str]:
    """The full ids of these facts, each once. An unknown or hidden fact is refused."""
    check_batch(len(fact_ids))
    nums = dict.fromkeys(FACT_IDS.num(tx, view, fact_id) for fact_id in fact_ids)
    return [fact.id for fact in load_facts(tx, list(nums))]


def open_run(tx: Transaction, writer: Caller, run_id: str, **columns: Any) -> Run:
    num = tx.log(writer, ChangeKind.RUN, ChangeAction.START)
    row = {"source_id": writer.source_id or "", "run_id": run_id, "actor_id": writer.actor_id}
    row |= {"status": RunStatus.RUNNING.value, "facts_used": "", "reflection_ids": ""}
    tx.insert(runs, num=num, started_at=tx.now, **row | columns)
    return load_runs(tx, _numbered(), num=num)[0]


def close_run(tx: Transaction, caller: Caller, run: Run, vote: bool = True) -> int:
    """Store a run's end. Returns how many facts got a vote: those that its actor still sees."""
    writer = caller.in_source(run.source_id)
    tx.log(writer, ChangeKind.RUN, run.status, run.num)
    tx.update(
        runs,
        run.num,
        status=run.status.value,
        finished_at=tx.now,
        facts_used=" ".join(run.facts_used),
        reflection_ids=" ".join(run.reflection_ids),
        evaluation=_json(run.evaluation),
        logs=_json(run.logs),
    )
    if not (vote and run.facts_used and run.status in _COUNTS):
        return 0
    used = load_facts(tx, list(readable(tx, writer.view, run.facts_used).values()))
    for fact in sorted(used, key=lambda fact: fact.num):
        live = live_copy(tx, writer.view, fact)
        cast_vote(tx, writer, live, run.actor_id, _COUNTS[run.status], run.run_id)
    return len(used)


def _json(value: object) -> str | None:
    return None if value is None else json.dumps(value, ensure_ascii=False)
