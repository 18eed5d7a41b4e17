"""Reads and appends a session's checkpoints."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sqlalchemy import ClauseElement, ColumnElement, FromClause, Select, bindparam, or_, select

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.ids import id_at
from aidememo_store.db.statements import prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.sessions.tables import session_names, sessions
from aidememo_store.work.tracking.checkpoint_rules import without_finished
from aidememo_store.work.tracking.lists import lines, packed, stored_member, unpacked
from aidememo_store.work.tracking.tables import checkpoints
from aidememo_store.work.tracking.values import (
    Blocked,
    Checkpoint,
    CheckpointUpdate,
    ProgressChange,
    ProgressStatus,
)

_REPEATED = "status", "in_progress", "summary", "last_action", "total"
"""The fields that every row holds."""


def of_session(table: FromClause) -> ColumnElement[bool]:
    """The rows of the parameter `session`. Only its own source's count, so whoever may see the
    session may see them."""
    home = select(sessions.c.source_id).where(sessions.c.id == bindparam("session"))
    return (table.c.session_id == bindparam("session")) & (
        table.c.source_id == home.scalar_subquery()
    )


def _newest_first(*columns: str) -> Select[Any]:
    rows = checkpoints.alias()
    return select(*rows.c[columns]).where(of_session(rows)).order_by(rows.c.id.desc())


def _having(column: str) -> Select[Any]:
    found = _newest_first(column)
    return found.where(found.selected_columns[0].is_not(None))


@prepared
def _latest() -> ClauseElement:
    name = select(session_names.c.name).where(of_session(session_names))
    kept = (name, _having("next").limit(1), _having("blocked").limit(1))
    found = _newest_first("id", "at", "actor_id", *_REPEATED).limit(1)
    return found.add_columns(*(one.scalar_subquery() for one in kept))


@prepared
def _finished() -> ClauseElement:
    found = _newest_first("finished", "reopened")
    return found.where(or_(*(column.is_not(None) for column in found.selected_columns)))


@prepared
def _every_row() -> ClauseElement:
    return _newest_first("num", "finished", "reopened", "next", "blocked", *_REPEATED)


@prepared
def _history() -> ClauseElement:
    columns = "at", "actor_id", "done", "out_of", "finished", "next", "blocked", *_REPEATED
    return _newest_first(*columns).limit(bindparam("limit", 0))


def load_checkpoint(tx: Transaction, session_id: str) -> Checkpoint:
    if (row := tx.first(_latest(), session=session_id)) is None:
        return Checkpoint(session_id)
    revision, at, actor_id, status, *repeated, name, upcoming, blocked = row
    completed: dict[str, None] = {}
    for finished, reopened in reversed(tx.rows(_finished(), session=session_id)):
        _tick_off(completed, finished, reopened)
    stored = Checkpoint(
        *(session_id, name, revision, at, actor_id),
        status=stored_member(status, ProgressStatus.ACTIVE),
        completed=tuple(completed),
        next=tuple(lines(upcoming)),
        blocked=_blocked(blocked),
        **dict(zip(_REPEATED[1:], repeated, strict=True)),
    )
    return without_finished(stored)


def load_states(tx: Transaction, session_id: str) -> Iterator[tuple[int, Checkpoint]]:
    """The progress after each change, oldest first, without who made it or when."""
    state, completed = Checkpoint(session_id), dict[str, None]()
    for row in reversed(tx.rows(_every_row(), session=session_id)):
        num, finished, reopened, upcoming, blocked, status, *repeated = row
        _tick_off(completed, finished, reopened)
        state = replace(
            state,
            status=stored_member(status, ProgressStatus.ACTIVE),
            completed=tuple(completed),
            next=state.next if upcoming is None else tuple(lines(upcoming)),
            blocked=state.blocked if blocked is None else _blocked(blocked),
            **dict(zip(_REPEATED[1:], repeated, strict=True)),
        )
        yield num, without_finished(state)


def _tick_off(completed: dict[str, None], finished: str | None, reopened: str | None) -> None:
    for item in lines(reopened):
        completed.pop(item, None)
    completed.update(dict.fromkeys(lines(finished)))


def load_history(tx: Transaction, session_id: str, limit: int) -> list[CheckpointUpdate]:
    rows = tx.rows(_history(), session=session_id, limit=limit + 1)
    updates = []
    for row, earlier in zip(rows[:limit], [*rows[1:], [None] * len(_REPEATED)], strict=False):
        at, actor_id, done, out_of, finished, upcoming, blocked, *repeated = row
        differing: dict[str, Any] = {
            name: type(then)() if now is None else now
            for name, now, then in zip(_REPEATED, repeated, earlier[-len(repeated) :], strict=True)
            if now != then
        }
        changed = ProgressChange(
            completed=lines(finished),
            next=None if upcoming is None else lines(upcoming),
            blocked=None if blocked is None else _blocked(blocked),
            **differing,
        )
        updates.append(CheckpointUpdate(at, actor_id, done, out_of, changed))
    return updates


def append_checkpoint(
    tx: Transaction, writer: Caller, action: ChangeAction, old: Checkpoint, new: Checkpoint
) -> Checkpoint:
    """Store `new` as the latest state, and return it stamped. `writer` is in its source."""
    revision = id_at(tx.now, after=old.revision)
    new = replace(new, revision=revision, updated_at=tx.now, updated_by=writer.who)
    insert_checkpoint(tx, writer, action, old, new)
    return new


def insert_checkpoint(
    tx: Transaction, writer: Caller, action: ChangeAction, old: Checkpoint | None, new: Checkpoint
) -> None:
    """Store what has changed since `old`. Without it, the row holds its lists whole."""
    # Reading drops finished items, so finishing one does not store its list again.
    was_done, is_done = set(old.completed if old else ()), set(new.completed)
    reopened = sorted(was_done - is_done)
    kept = old and not reopened and without_finished(replace(old, completed=new.completed))
    tx.insert(
        checkpoints,
        num=tx.log(writer, ChangeKind.PROGRESS, action),
        id=new.revision,
        source_id=writer.source_id or "",
        session_id=new.session_id,
        actor_id=new.updated_by,
        at=new.updated_at,
        finished="\n".join(item for item in new.completed if item not in was_done) or None,
        reopened="\n".join(reopened) or None,
        next=None if kept and new.next == kept.next else "\n".join(new.next),
        blocked=None if kept and new.blocked == kept.blocked else packed(new.blocked),
        done=len(new.completed),
        out_of=new.out_of,
        status=new.status.value,
        **{name: getattr(new, name) for name in _REPEATED[1:]},
    )


def _blocked(text: str | None) -> tuple[Blocked, ...]:
    return tuple(map(Blocked._make, unpacked(text, 2)))
