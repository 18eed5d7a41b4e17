"""Lists and resolves conflicts: handoffs on which two stores took different steps.

One store's steps hold. The other's stay on the canvas as overruled, and wait in Review.
"""

from collections import defaultdict
from dataclasses import replace

from sqlalchemy import select, update

from aidememo_store.base.caller import Caller, View
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import InvalidInput
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.work.handoffs.reading import load_handoffs, select_handoffs
from aidememo_store.work.handoffs.tables import handoff_events, handoffs, is_unreviewed
from aidememo_store.work.handoffs.values import Handoff, OverruledStep


def in_conflict(tx: Transaction, view: View) -> list[tuple[Handoff, list[OverruledStep]]]:
    """The handoffs in conflict, each with its unreviewed overruled steps, oldest first."""
    event, steps = handoff_events.c, defaultdict(list)
    overruled = (
        select(event.handoff_num, *changes.c["action", "actor_id", "person", "at"], event.to_actor)
        .join_from(handoff_events, changes, changes.c.seq == event.num)
        .where(is_unreviewed)
    )
    for num, *step in tx.rows(overruled.order_by(changes.c.at, event.num)):
        steps[num].append(OverruledStep(*step))
    if not steps:
        return []
    chosen = select_handoffs().where(among(handoffs.c.num, "nums"), visible(handoffs, view))
    found = load_handoffs(tx, chosen.order_by(handoffs.c.num), nums=listed(steps))
    return [(handoff, steps[handoff.num]) for handoff in found]


def resolve(tx: Transaction, caller: Caller, handoff: Handoff) -> None:
    """End a conflict by keeping the handoff as it stands. This syncs like any step."""
    waiting = handoff_events.c.handoff_num == handoff.num, is_unreviewed
    if not tx.first(select(handoff_events.c.num).where(*waiting)):
        raise InvalidInput(f"{handoff.id} is not in conflict")
    tx.log(
        replace(caller, source_id=handoff.source_id),
        ChangeKind.HANDOFF,
        ChangeAction.RESOLVE,
        handoff.num,
    )
    tx.run(update(handoff_events).where(*waiting).values(reviewed=True))
