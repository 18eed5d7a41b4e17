"""Loads handoffs and what has happened to them."""

from dataclasses import fields
from typing import Any

from sqlalchemy import ClauseElement, Select, bindparam, func, select

from aidememo_store.db.lookup import IdLookup
from aidememo_store.db.statements import prepared
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Statement, Transaction
from aidememo_store.facts.reading import load_facts
from aidememo_store.handoffs.tables import handoff_events, handoffs
from aidememo_store.handoffs.values import Handoff, HandoffEvent
from aidememo_store.ids import HANDOFF_PREFIX
from aidememo_store.sessions.tables import sessions
from aidememo_store.sessions.values import Session

HANDOFF_IDS = IdLookup(handoffs, "handoff", HANDOFF_PREFIX)


def select_handoffs() -> Select[*tuple[Any, ...]]:
    derived = {
        "session_id": sessions.c.id,
        "title": sessions.c.title,
        "source_id": func.nullif(handoffs.c.source_id, ""),
    }
    names = (field.name for field in fields(Handoff))
    columns = (derived[name] if name in derived else handoffs.c[name] for name in names)
    return select(*columns).join_from(handoffs, sessions)


def load_handoffs(tx: Transaction, statement: Statement, **given: Any) -> list[Handoff]:
    return [Handoff(*row) for row in tx.rows(statement, **given)]


@prepared
def _matching(column: str) -> ClauseElement:
    return select_handoffs().where(handoffs.c[column] == bindparam("num"))


@prepared
def _events() -> ClauseElement:
    event = handoff_events.c
    return (
        select(event.num, event.handoff_num, *changes.c["action", "actor_id", "person", "at"])
        .add_columns(event.fact_num)
        .join_from(handoffs, handoff_events)
        .join(changes, changes.c.seq == event.num)
        .where(handoffs.c.session_num == bindparam("num"))
        .order_by(event.num)
    )


def load_handoff(tx: Transaction, num: int) -> Handoff:
    return load_handoffs(tx, _matching("num"), num=num)[0]


def session_events(tx: Transaction, session: Session) -> list[HandoffEvent]:
    """Handoffs and their results share their session's source, so all of these are visible."""
    rows = tx.rows(_events(), num=session.num)
    if not rows:
        return []
    sent = {h.num: h for h in load_handoffs(tx, _matching("session_num"), num=session.num)}
    results = {fact.num: fact for fact in load_facts(tx, [row[-1] for row in rows if row[-1]])}
    return [
        HandoffEvent(num, sent[handoff_num], action, actor_id, person, at, results.get(fact_num))
        for num, handoff_num, action, actor_id, person, at, fact_num in rows
    ]
