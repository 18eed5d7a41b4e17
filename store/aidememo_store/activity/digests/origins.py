"""What the change log tells, as events. No write has to know of them.

An origin key names a record by its public id, so the same step has the same key in every store.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from sqlalchemy import ClauseElement, Table, and_, bindparam, or_, select

from aidememo_store.activity.digests.values import Event, EventKind
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Change, Transaction
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.work.handoffs.tables import handoff_events, handoffs
from aidememo_store.work.handoffs.undone_steps import without_undone
from aidememo_store.work.learning.run_rows import load_runs
from aidememo_store.work.learning.tables import runs
from aidememo_store.work.learning.values import RunStatus

BATCH = 2000

_VERDICTS: dict[str, EventKind] = {
    ChangeAction.APPROVED: EventKind.APPROVAL,
    ChangeAction.REJECTED: EventKind.REJECTION,
}
_DECISIONS: dict[str, EventKind] = {
    ChangeAction.APPROVE: EventKind.APPROVAL,
    ChangeAction.REJECT: EventKind.REJECTION,
}


def _who(change: Change) -> str | None:
    return change.person or change.actor_id


def _ids(tx: Transaction, table: Table, made: Sequence[Change]) -> dict[int, str]:
    return dict(tx.select_among(table.c.num, [one.num for one in made], "num", "id"))


def _workflows(tx: Transaction, made: Sequence[Change]) -> Iterator[Event]:
    ids = _ids(tx, sessions, made)
    for change in made:
        if session_id := ids.get(change.num):
            yield Event(
                session_id,
                change.at,
                EventKind.SHIP_INTENT.value,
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
    """Handoffs' events. An attempt has one outcome, and at most one approval and one rejection."""
    rows = tx.rows(_steps(), nums=listed({change.num for change in made}))
    for (handoff_id, sender, focus, session_id), steps in groupby(rows, lambda row: row[:4]):
        attempt, began_at, receiver = 0, None, None
        taken = ((to_actor, Change(*change)) for _, _, _, _, to_actor, *change in steps)
        for to_actor, step in without_undone(taken, lambda one: one[1].action):
            tool = f"handoff:{to_actor}"
            origin = f"{handoff_id}:{attempt}:{step.action}"
            event = Event(origin, step.at, "", _who(step), focus or "")
            event = event._replace(session_id=session_id, handoff_id=handoff_id)
            if step.action == ChangeAction.ACCEPT:
                attempt, began_at = attempt + 1, step.at
            elif step.action == ChangeAction.DISPATCH:
                yield event._replace(kind=EventKind.SHIP_INTENT.value, intent="handoff")
            elif step.action == ChangeAction.SUCCEEDED:
                receiver = _who(step)
                yield event._replace(kind=EventKind.SHIP.value, began_at=began_at)
            elif step.action == ChangeAction.FAILED:
                yield event._replace(kind=EventKind.ABORT.value, tool=tool)
            # An agent may judge what it sent. Only the operator judges for another sender.
            elif step.action in _VERDICTS and (step.person or step.actor_id != sender):
                if step.action == ChangeAction.APPROVED and _who(step) in (receiver, to_actor):
                    event = event._replace(message=f"{event.message} (self-approved)".lstrip())
                yield event._replace(kind=_VERDICTS[step.action].value, tool=tool)


def _runs(tx: Transaction, made: Sequence[Change]) -> Iterator[Event]:
    """Failed and aborted runs, by their rows: an imported run is logged only as started."""
    for run in load_runs(tx, _runs_among(), nums=listed({change.num for change in made})):
        # An attempt that was returned as failed cites its result, and its handoff tells of it.
        is_told = run.handoff_id and run.reflection_ids
        if run.status in (RunStatus.FAILED, RunStatus.ABORTED) and not is_told:
            tool = f"handoff:{run.actor_id}" if run.handoff_id else f"run:{run.task_type or ''}"
            yield Event(
                f"run:{run.run_id}",
                run.finished_at or run.started_at,
                EventKind.ABORT.value,
                run.actor_id,
                tool=tool.removesuffix(":"),
                session_id=run.session_id,
                handoff_id=run.handoff_id,
            )


@prepared
def _runs_among() -> ClauseElement:
    return select(runs).where(among(runs.c.num, "nums"))


def _requests(tx: Transaction, made: Sequence[Change]) -> Iterator[Event]:
    """The operator's answers to requests to publish."""
    ids = _ids(tx, facts, made)
    for change in made:
        origin = f"publish:{ids.get(change.num)}:{change.action}:{change.at}"
        kind = _DECISIONS[change.action].value
        yield Event(origin, change.at, kind, _who(change), tool="pending")


Adapter = Callable[[Transaction, Sequence[Change]], Iterator[Event]]

_ADAPTERS: dict[str, tuple[tuple[str, ...], Adapter]] = {
    ChangeKind.SESSION: ((ChangeAction.START,), _workflows),
    ChangeKind.HANDOFF: (
        (ChangeAction.DISPATCH, ChangeAction.SUCCEEDED, ChangeAction.FAILED, *_VERDICTS),
        _handoffs,
    ),
    ChangeKind.RUN: ((ChangeAction.START, ChangeAction.FAILED, ChangeAction.ABORTED), _runs),
    ChangeKind.PUBLISH: (tuple(_DECISIONS), _requests),
}


@prepared
def _relevant_changes() -> ClauseElement:
    wanted = [
        and_(changes.c.kind == kind, or_(*(changes.c.action == action for action in actions)))
        for kind, (actions, _) in _ADAPTERS.items()
    ]
    return (
        select(*changes.c[Change._fields])
        .where(changes.c.seq > bindparam("seq"), changes.c.source_id == bindparam("source"))
        .where(or_(changes.c.kind == ChangeKind.SOURCE, *wanted))
        .order_by(changes.c.seq)
        .limit(BATCH)
    )


def changes_after(tx: Transaction, source_id: str, seq: int) -> list[Change]:
    """The next batch of the changes that bear on a source's digests."""
    return [Change(*row) for row in tx.rows(_relevant_changes(), source=source_id, seq=seq)]


def events_of(tx: Transaction, made: Sequence[Change]) -> list[Event]:
    found: list[Event] = []
    for kind, (_, adapt) in _ADAPTERS.items():
        if of_kind := [change for change in made if change.kind == kind]:
            found += adapt(tx, of_kind)
    return sorted(found, key=lambda event: event.at)
