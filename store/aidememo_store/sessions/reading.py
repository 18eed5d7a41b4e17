"""Finds sessions."""

import re
from collections.abc import Sequence

from sqlalchemy import ClauseElement, bindparam, distinct, func, select

from aidememo_store.caller import View
from aidememo_store.db.lookup import IdLookup
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.tables import occurrences
from aidememo_store.ids import SESSION_PREFIX, ULID_LENGTH
from aidememo_store.sessions.tables import sessions
from aidememo_store.sessions.values import Session

SESSION_IDS = IdLookup(sessions, "session", SESSION_PREFIX)

# AideMemo keeps sessions as entities, so its callers may name one wherever an entity goes.
names_a_session = re.compile(rf"{SESSION_PREFIX}[0-9A-Z]{{{ULID_LENGTH}}}", re.IGNORECASE).fullmatch


@prepared
def _source() -> ClauseElement:
    return select(sessions.c.source_id).where(sessions.c.num == bindparam("num"))


@prepared
def _sessions() -> ClauseElement:
    parents = sessions.alias()
    fact_count = select(func.count(distinct(occurrences.c.fact_num))).where(
        occurrences.c.session_num == sessions.c.num
    )
    return (
        select(
            *sessions.c["num", "id"],
            func.nullif(sessions.c.source_id, ""),
            *sessions.c["actor_id", "title", "source"],
            parents.c.id,
            sessions.c.created_at,
            fact_count.scalar_subquery(),
        )
        .outerjoin_from(sessions, parents, parents.c.num == sessions.c.parent_num)
        .where(among(sessions.c.num, "nums"))
    )


def session_home(tx: Transaction, view: View, session_id: str) -> tuple[int, str | None]:
    """A visible session's number and source."""
    num = SESSION_IDS.num(tx, view, session_id)
    return num, tx.value(_source(), num=num) or None


def load_sessions(tx: Transaction, nums: Sequence[int]) -> list[Session]:
    loaded = {row[0]: Session(*row) for row in tx.rows(_sessions(), nums=listed(nums))}
    return [loaded[num] for num in nums]
