"""Dates that were given alone to AideMemo or to format 1, which stored them as midnight UTC.

A moment that really was midnight UTC looks the same, so they are moved only when someone asks.
"""

from sqlalchemy import select

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.times import DAY, start_of_day, to_datetime
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import revise, writings_of
from aidememo_store.memory.facts.tables import facts, occurrences
from aidememo_store.memory.facts.values import Fact


def dated_in_utc(tx: Transaction, caller: Caller) -> list[Fact]:
    """The facts that were observed at midnight UTC, unless that is midnight here too."""
    found = select(facts.c.num, occurrences.c.observed_at).where(
        occurrences.c.fact_num == facts.c.num,
        occurrences.c.observed_at % DAY == 0,
        facts.c.deleted_at.is_(None),
        visible(facts, caller.view.own._replace(with_global=False), by_key=True),
    )
    return load_facts(tx, sorted({num for num, at in tx.rows(found) if _local(tx, at) != at}))


def redate(tx: Transaction, caller: Caller) -> list[Fact]:
    """Move each such fact to the start of the same date in the store's time zone."""
    moved = []
    for fact in dated_in_utc(tx, caller):
        writings = [
            [num, session, _local(tx, at)] for num, session, at in writings_of(tx, fact.num)
        ]
        observed_at = _local(tx, fact.observed_at)
        moved.append(
            revise(tx, caller, fact, ChangeAction.EDIT, observed_at=observed_at, writings=writings)
        )
    return moved


def _local(tx: Transaction, at: int | None) -> int | None:
    return at if at is None or at % DAY else start_of_day(to_datetime(at).date(), tx.zone())
