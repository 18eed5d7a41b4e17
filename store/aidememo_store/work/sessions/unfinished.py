"""The sessions whose work is not over: not closed, not completed, and not long forgotten."""

from sqlalchemy import ClauseElement, String, bindparam, func, select

from aidememo_store.base.caller import View
from aidememo_store.base.times import DAY
from aidememo_store.db.statements import prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.memory.sessions.values import Session
from aidememo_store.work.sessions.loading import load_sessions
from aidememo_store.work.tracking.checkpoint_rows import load_checkpoint
from aidememo_store.work.tracking.tables import checkpoints
from aidememo_store.work.tracking.values import Checkpoint, ProgressStatus

OPEN_FOR = 30 * DAY
_FACTS_READ, _WITHOUT_A_CHECKPOINT = 50, 8


@prepared
def _checkpointed(view: View) -> ClauseElement:
    """The sessions whose latest checkpoint is recent and not completed, the latest first."""
    recent = visible(checkpoints, view), checkpoints.c.at > bindparam("since")
    latest = select(func.max(checkpoints.c.id)).where(*recent).group_by(checkpoints.c.session_id)
    return (
        select(sessions.c.num)
        .join(checkpoints, checkpoints.c.session_id == sessions.c.id)
        .where(checkpoints.c.id.in_(latest.correlate(None)), visible(sessions, view, by_key=True))
        .where(checkpoints.c.status != ProgressStatus.COMPLETED.value)
        .order_by(checkpoints.c.id.desc())
        .limit(bindparam("limit", 0))
    )


@prepared
def _written_to(view: View) -> ClauseElement:
    """The sessions of the newest facts, which spares a look at every session."""
    newest = select(facts.c.session_num).where(visible(facts, view.own))
    return newest.order_by(facts.c.time.desc(), facts.c.num.desc()).limit(_FACTS_READ)


@prepared
def _newest(view: View, titled: bool) -> ClauseElement:
    found = select(sessions.c.num).where(visible(sessions, view))
    if titled:
        title = func.lower(bindparam("title", type_=String))
        found = found.where(func.lower(sessions.c.title) == title)
    return found.order_by(sessions.c.num.desc()).limit(_WITHOUT_A_CHECKPOINT)


def unfinished(tx: Transaction, view: View, limit: int) -> list[tuple[Session, Checkpoint]]:
    """The latest, each with its checkpoint, which may be blank."""
    nums = tx.column(_checkpointed(view), since=tx.now - OPEN_FOR, limit=limit)
    if started := tx.column(_newest(view, False)):
        written_to = list(dict.fromkeys(filter(None, tx.column(_written_to(view)))))
        nums += [*written_to[:_WITHOUT_A_CHECKPOINT], *started]
    return _still_open(tx, view, list(dict.fromkeys(nums)))


def unfinished_titled(tx: Transaction, view: View, title: str) -> list[Session]:
    return [one for one, _ in _still_open(tx, view, tx.column(_newest(view, True), title=title))]


def _still_open(tx: Transaction, view: View, nums: list[int]) -> list[tuple[Session, Checkpoint]]:
    def last_worked_on(one: tuple[Session, Checkpoint]) -> int:
        return max(one[0].active_at, one[1].updated_at or 0)

    loaded = load_sessions(tx, view, nums) if nums else ()
    found = ((one, load_checkpoint(tx, one.id)) for one in loaded if not one.closed)
    found = (one for one in found if one[1].status is not ProgressStatus.COMPLETED)
    recent = (one for one in found if last_worked_on(one) > tx.now - OPEN_FOR)
    return sorted(recent, key=last_worked_on, reverse=True)
