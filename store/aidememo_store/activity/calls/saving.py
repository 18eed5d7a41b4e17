"""Writes a batch of calls. All the work is done before the write lock is taken."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from sqlalchemy import ClauseElement, bindparam, delete, select

from aidememo_store.activity.calls.values import NOBODY, CallReport, RecordedCall
from aidememo_store.base import limits
from aidememo_store.base.caller import View, all_of
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.ids import SHORT_LENGTH
from aidememo_store.base.redaction import Redactor
from aidememo_store.base.text import in_lines, one_line
from aidememo_store.db.database import Database
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Row
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.reads import retrieving
from aidememo_store.memory.reads.tables import calls
from aidememo_store.memory.turns.presence import may_see_turns

CALL_COLUMNS = calls.c[(*RecordedCall._fields[:-1], "told")]
CALLS_KEPT = 20_000
FACTS_KEPT = 1000
"""Of one call. No reply that keeps to an agent's budget holds as many."""
_SUMMARY_LENGTH = 120
_QUOTATION = re.compile("'.*'", re.DOTALL)


class _Told(NamedTuple):
    num: int
    readers: str | None
    decay: int | None
    is_turn: bool = False


@prepared
def _forget() -> ClauseElement:
    return delete(calls).where(calls.c.num <= bindparam("num"))


@prepared
def _numbers(column: str, view: View) -> ClauseElement:
    return select(facts.c[column], *facts.c["num", "readers", "decay"]).where(
        among(facts.c[column], "ids"), visible(facts, view, by_key=True)
    )


def as_call(row: Row) -> RecordedCall:
    *columns, told = row
    return RecordedCall._make((*columns, tuple(map(int, told.split()))))


def save(db: Database, reports: Sequence[CallReport]) -> None:
    told, brief = _told(db, reports), cache(_brief)
    every = {fact.num: fact for some in told for fact in some if not fact.is_turn}
    with db.read() as tx:
        unnoted = retrieving.unnoted(tx, every)
    columns = {
        "at": [report.at for report in reports],
        "source_id": [report.caller.source_id or "" for report in reports],
        "actor_id": [report.caller.actor_id for report in reports],
        "transport": [report.transport for report in reports],
        "tool": [report.tool for report in reports],
        "summary": [brief(report.summary) for report in reports],
        "told": [f" {' '.join(str(fact.num) for fact in some)} " for some in told],
        "readers": [
            in_lines([report.caller.actor_id or NOBODY]) if any(f.readers for f in some) else None
            for report, some in zip(reports, told, strict=True)
        ],
        # What a message quotes may be a fact's text.
        "error": [r.error and brief(_QUOTATION.sub("'…'", r.error)) for r in reports],
    }
    with db.write() as tx:
        first = tx.last_num(calls) + 1
        nums = range(first, first + len(reports))
        tx.insert_many(calls, num=nums, **columns)
        retrieving.note(tx, unnoted, [fact.num for fact in every.values() if fact.decay])
        tx.run(_forget(), num=nums[-1] - CALLS_KEPT)


def _told(db: Database, reports: Sequence[CallReport]) -> list[list[_Told]]:
    # Only a short id needs the caller's view to say which fact it means.
    short: dict[View, set[str]] = defaultdict(set)
    for report in reports:
        if report.told and len(report.told[0]) == SHORT_LENGTH:
            short[report.caller.view].update(report.told)
    whole = set().union(*(report.told for report in reports))
    with db.read() as tx:

        def numbers(column: str, view: View, ids: set[str]) -> dict[str, _Told]:
            rows = tx.rows(_numbers(column, view), ids=listed(ids))
            return {fact_id: _Told(*parts) for fact_id, *parts in rows}

        by_id = numbers("id", all_of(None), whole)
        by_view = {view: by_id | numbers("short_id", view, ids) for view, ids in short.items()}
        if may_see_turns(tx, View(None)):
            from aidememo_store.memory.turns.tables import turns

            for known, ids in ((by_id, whole), *((by_view[v], whole | short[v]) for v in short)):
                for key in turns.c["id", "short_id"]:
                    rows = tx.select_among(key, ids - known.keys(), key.name, "num")
                    known |= {turn_id: _Told(num, None, None, True) for turn_id, num in rows}

    def column(report: CallReport) -> list[_Told]:
        known = by_view.get(report.caller.view, by_id) if by_view else by_id
        return list(dict.fromkeys(filter(None, map(known.get, report.told[:FACTS_KEPT]))))

    return list(map(column, reports))


def _brief(text: str) -> str:
    """Redact a text, then cut it short: half a credential would not be recognised."""
    try:
        return one_line(Redactor().text(text, "query", limits.QUERY_BYTES), _SUMMARY_LENGTH)
    except InvalidInput:
        return ""
