"""What the change log tells, as events. No write has to know of them.

An origin key names a record by its public id, so the same step has the same key in every store.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from sqlalchemy import ClauseElement, and_, bindparam, or_, select

from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Change, Transaction
from aidememo_store.digests.values import Event, Kind
from aidememo_store.handoffs.tables import handoff_events, handoffs
from aidememo_store.sessions.tables import sessions

BATCH = 2000
MOVED = "source"
"""The kind of change that renames or merges a source."""

_VERDICTS = {"approved": Kind.APPROVAL, "rejected": Kind.REJECTION}


def _who(change: Change) -> str | None:
    return change.person or change.actor_id


def _workflows(tx: Transaction, made: Sequence[Change]) -> Iterator[Event]:
    named = select(sessions.c.num, sessions.c.id).where(among(sessions.c.num, "nums"))
    ids = {row[0]: row[1] for row in tx.rows(named, nums=listed(one.num for one in made))}
    for change in made:
        if session_id := ids.get(change.num):
            yield Event(
                session_id,
                change.at,
                Kind.SHIP_INTENT.value,
                _who(change),
                intent="workflow",
                session_id=session_id,
            )


@prepared
def _steps() -> ClauseElement:
    return (
        select(
            *handoffs.c["id", "from_actor", "focus"],
            sessions.c.id,
            handoff_events.c.to_actor,
            *changes.c[Change._fields],
        )
        .join_from(handoff_events, changes, changes.c.seq == handoff_events.c.num)
        .join(handoffs, handoffs.c.num == handoff_events.c.handoff_num)
        .join(sessions, sessions.c.num == handoffs.c.session_num)
        .where(among(handoff_events.c.handoff_num, "nums"))
        .order_by(handoff_events.c.handoff_num, changes.c.seq)
    )


def _handoffs(tx: Transaction, made: Sequence[Change]) -> Iterator[Event]:
    """Each attempt has one outcome, and at most one approval and one rejection."""
    rows = tx.rows(_steps(), nums=listed({change.num for change in made}))
    for (handoff_id, sender, focus, session_id), steps in groupby(rows, lambda row: row[:4]):
        attempt, began_at = 0, None
        for row in steps:
            step, tool = Change(*row[5:]), f"handoff:{row[4]}"
            origin = f"{handoff_id}:{attempt}:{step.action}"
            event = Event(origin, step.at, "", _who(step), focus or "")
            event = event._replace(session_id=session_id, handoff_id=handoff_id)
            if step.action == "accept":
                attempt, began_at = attempt + 1, step.at
            elif step.action == "dispatch":
                yield event._replace(kind=Kind.SHIP_INTENT.value, intent="handoff")
            elif step.action == "succeeded":
                yield event._replace(kind=Kind.SHIP.value, began_at=began_at)
            elif step.action == "failed":
                yield event._replace(kind=Kind.ABORT.value, tool=tool)
            # An agent may judge what it sent. Only the operator judges for another sender.
            elif step.action in _VERDICTS and (step.person or step.actor_id != sender):
                yield event._replace(kind=_VERDICTS[step.action].value, tool=tool)


Adapter = Callable[[Transaction, Sequence[Change]], Iterator[Event]]

_ADAPTERS: dict[str, tuple[tuple[str, ...], Adapter]] = {
    "session": (("start",), _workflows),
    "handoff": (("dispatch", "succeeded", "failed", *_VERDICTS), _handoffs),
}


@prepared
def _telling() -> ClauseElement:
    wanted = [
        and_(changes.c.kind == kind, or_(*(changes.c.action == action for action in actions)))
        for kind, (actions, _) in _ADAPTERS.items()
    ]
    return (
        select(*changes.c[Change._fields])
        .where(changes.c.seq > bindparam("seq"), changes.c.source_id == bindparam("source"))
        .where(or_(changes.c.kind == MOVED, *wanted))
        .order_by(changes.c.seq)
        .limit(BATCH)
    )


def changes_after(tx: Transaction, source_id: str, seq: int) -> list[Change]:
    """The next batch of those that bear on a source's digests."""
    return [Change(*row) for row in tx.rows(_telling(), source=source_id, seq=seq)]


def events_of(tx: Transaction, made: Sequence[Change]) -> list[Event]:
    found: list[Event] = []
    for kind, (_, adapt) in _ADAPTERS.items():
        if of_kind := [change for change in made if change.kind == kind]:
            found += adapt(tx, of_kind)
    return sorted(found, key=lambda event: event.at)
