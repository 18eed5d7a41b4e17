"""Loads handoffs and what has happened to them."""

from collections import defaultdict
from dataclasses import fields
from operator import attrgetter
from typing import Any

from sqlalchemy import ClauseElement, Select, bindparam, func, select

from aidememo_store.base.caller import View, all_of
from aidememo_store.base.ids import HANDOFF_PREFIX
from aidememo_store.db.lookup import IdLookup
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Statement, Transaction
from aidememo_store.memory.facts.filters import Scope, condition, resolve_filter
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.facts.values import RETIRED_TOO, Fact
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.memory.sessions.values import Session
from aidememo_store.work.handoffs.results import with_result_changes
from aidememo_store.work.handoffs.tables import handoff_events, handoffs
from aidememo_store.work.handoffs.undone_steps import without_undone
from aidememo_store.work.handoffs.values import AttachedFacts, Handoff, HandoffEvent

HANDOFF_IDS = IdLookup(handoffs, "handoff", HANDOFF_PREFIX)


def select_handoffs() -> Select[*tuple[Any, ...]]:
    derived = {
        "session_id": sessions.c.id,
        "title": sessions.c.title,
        "source_id": func.nullif(handoffs.c.source_id, ""),
    }
    names = (field.name for field in fields(Handoff) if field.name != "result_change")
    columns = (derived[name] if name in derived else handoffs.c[name] for name in names)
    return select(*columns, handoffs.c.result_digest).join_from(handoffs, sessions)


def load_handoffs(tx: Transaction, statement: Statement, **given: Any) -> list[Handoff]:
    rows = tx.rows(statement, **given)
    return with_result_changes(tx, [(Handoff(*columns), digest) for *columns, digest in rows])


@prepared
def _matching(column: str) -> ClauseElement:
    return select_handoffs().where(handoffs.c[column] == bindparam("num"))


@prepared
def _events() -> ClauseElement:
    event = handoff_events.c
    return (
        select(event.num, event.handoff_num, *changes.c["action", "actor_id", "person", "at"])
        .add_columns(event.fact_num, event.to_actor, event.overruled)
        .join_from(handoffs, handoff_events)
        .join(changes, changes.c.seq == event.num)
        .where(handoffs.c.session_num == bindparam("num"))
        .order_by(event.num)
    )


def load_handoff(tx: Transaction, num: int) -> Handoff:
    return load_handoffs(tx, _matching("num"), num=num)[0]


@prepared
def _readable(scope: Scope, key: str) -> ClauseElement:
    return select(facts.c.num).where(among(facts.c[key], "keys"), condition(scope, by_key=True))


def _still_there(tx: Transaction, view: View, key: str, keys: list[int | str | None]) -> list[Fact]:
    """Load facts, except those that have been binned, purged or moved out of the source."""
    if not any(keys):
        return []
    scope = resolve_filter(tx, view, RETIRED_TOO)
    return load_facts(tx, tx.column(_readable(scope, key), keys=listed(filter(None, keys))))


def load_attached(tx: Transaction, view: View, handoff: Handoff) -> AttachedFacts:
    view = View(handoff.source_id, view.actors)
    ids = handoff.result_fact_id, handoff.verdict_fact_id, handoff.remark_fact_id
    found = {fact.id: fact for fact in _still_there(tx, view, "id", list(ids))}
    result, reason, remark = (found.get(fact_id or "") for fact_id in ids)
    if result and result.readers and handoff.from_actor not in result.readers:
        # Whoever judges it is shown what its sender is shown, once that is anything.
        senders = View(handoff.source_id, (handoff.from_actor,))
        shared = load_attached(tx, senders, handoff).result
        result = next(iter(_still_there(tx, view, "id", [shared.id if shared else None])), result)
    fact_id, hidden = handoff.result_fact_id, set[str]()
    # Sharing a fact supersedes it, so a hidden result may have a successor that can be read.
    while fact_id and not result and fact_id not in hidden:
        if not (unseen := _still_there(tx, all_of(handoff.source_id), "id", [fact_id])):
            break
        hidden.add(fact_id)
        fact_id = unseen[0].superseded_by
        result = next(iter(_still_there(tx, view, "id", [fact_id])), None)
    return AttachedFacts(result, reason, remark, bool(hidden) and not result)


def session_events(tx: Transaction, view: View, session: Session) -> list[HandoffEvent]:
    """The steps of a session's handoffs that have not been undone, oldest first."""
    rows = tx.rows(_events(), num=session.num)
    if not rows:
        return []
    sent = {h.num: h for h in load_handoffs(tx, _matching("session_num"), num=session.num)}
    view = View(session.source_id, view.actors)
    said = {
        fact.num: fact for fact in _still_there(tx, view, "num", [fact for *_, fact, _, _ in rows])
    }
    events = [
        HandoffEvent(
            num=num,
            handoff=sent[of],
            action=action,
            actor_id=actor_id,
            person=person,
            at=at,
            result=said.get(fact),
            to_actor=to,
            overruled=bool(lost),
        )
        for num, of, action, actor_id, person, at, fact, to, lost in rows
    ]
    lines = defaultdict(list)
    for event in events:
        lines[event.handoff.num, event.overruled].append(event)
    standing = (
        one for line in lines.values() for one in without_undone(line, attrgetter("action"))
    )
    return sorted(standing, key=attrgetter("num"))
