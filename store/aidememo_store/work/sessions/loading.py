"""Loads sessions, with their counts and state."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ClauseElement, func, select

from aidememo_store.base.caller import View
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.counts import select_total
from aidememo_store.memory.facts.filters import Scope
from aidememo_store.memory.facts.tables import occurrences
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.memory.sessions.values import Session


def last_write() -> Any:
    """The number of the change that last put a fact in a session, else of its start."""
    latest = select(func.max(occurrences.c.num)).where(occurrences.c.session_num == sessions.c.num)
    return func.coalesce(latest.correlate(sessions).scalar_subquery(), sessions.c.num)


@prepared
def _sessions(scope: Scope) -> ClauseElement:
    parents = sessions.alias()
    fact_count = select_total(scope, sessions.c.num)
    return (
        select(
            *sessions.c["num", "id"],
            func.nullif(sessions.c.source_id, ""),
            *sessions.c["actor_id", "title", "source"],
            parents.c.id,
            sessions.c.created_at,
            fact_count.scalar_subquery(),
            func.coalesce(
                select(changes.c.at).where(changes.c.seq == last_write()).scalar_subquery(),
                sessions.c.created_at,
            ),
            sessions.c.closed_num > last_write(),
        )
        .outerjoin_from(sessions, parents, parents.c.num == sessions.c.parent_num)
        .where(among(sessions.c.num, "nums"))
    )


def load_sessions(tx: Transaction, view: View, nums: Sequence[int]) -> list[Session]:
    scope = Scope(view, current_only=False, include_archived=True)
    loaded = {
        row[0]: Session(*row[:-1], bool(row[-1]))  # type: ignore[call-arg]
        for row in tx.rows(_sessions(scope), nums=listed(nums))
    }
    return [loaded[num] for num in nums]


def closed_among(tx: Transaction, nums: Sequence[int]) -> set[int]:
    closed = sessions.c.closed_num > last_write()
    chosen = select(sessions.c.num).where(among(sessions.c.num, "nums"), closed)
    return set(tx.column(chosen, nums=listed(nums))) if nums else set()
