"""A return fails closed: only the receiver's own, fresh finding on that session is evidence."""

from collections.abc import Collection
from operator import itemgetter

from sqlalchemy import select

from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.text import quoted
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.reading import load_occurrences
from aidememo_store.memory.facts.values import Fact
from aidememo_store.work.handoffs.tables import handoff_events
from aidememo_store.work.handoffs.undone_steps import without_undone
from aidememo_store.work.handoffs.values import Handoff, HandoffStatus


def objection(
    tx: Transaction,
    handoff: Handoff,
    fact: Fact,
    also_as: Collection[str | None] = (),
    start: str = "the handoff was sent",
) -> str | None:
    """Why the fact cannot be this handoff's result, if it cannot. `also_as` holds the receiver's
    other names."""
    here = [o for o in load_occurrences(tx, [fact.num]) if o.session_id == handoff.session_id]
    if not here:
        return f"is not on the handoff's session {handoff.session_id}"
    if fact.source_id != handoff.source_id:
        return "is in another source than the handoff"
    theirs = [
        occurrence for occurrence in here if occurrence.actor_id in (handoff.to_actor, *also_as)
    ]
    if not theirs:
        return f"was not written by the receiver {quoted(handoff.to_actor)}"
    if theirs[-1].num < handoff.num:
        return f"was written before {start}"
    if handoff.verdict and theirs[-1].num < handoff.offer_num:
        return "was written before the work was sent back"
    if not fact.current:
        return "is superseded"
    if fact.archived_at is not None:
        return "is archived"
    return None


def may_return_late(tx: Transaction, handoff: Handoff) -> bool:
    """Whether it waits because it was taken from a worker of this actor, who may not know."""
    if handoff.status != HandoffStatus.PENDING or not handoff.attempt_count:
        return False
    steps = select(changes.c.action, handoff_events.c.to_actor).where(
        handoff_events.c.handoff_num == handoff.num, changes.c.seq == handoff_events.c.num
    )
    rows = without_undone(tx.rows(steps.order_by(changes.c.seq)), itemgetter(0))
    accepted, answered = (
        sum(action in actions and to_actor == handoff.to_actor for action, to_actor in rows)
        for actions in ([ChangeAction.ACCEPT], [ChangeAction.SUCCEEDED, ChangeAction.FAILED])
    )
    return accepted > answered
