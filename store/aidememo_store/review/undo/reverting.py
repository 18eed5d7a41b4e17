"""Puts back what some changes did to one fact."""

from collections.abc import Sequence

from sqlalchemy import select

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.revising import (
    Revision,
    State,
    revise,
    revisions_of,
    state_of,
    writings_of,
)
from aidememo_store.memory.facts.values import Fact
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.work.learning.tally import take_back_reset

# The change is named after what it does: by column, when that is set and when it is cleared.
_ACTIONS = {
    "deleted_at": (ChangeAction.DELETE, ChangeAction.RESTORE),
    "source_id": (ChangeAction.MOVE, ChangeAction.MOVE),
    "superseded_at": (ChangeAction.SUPERSEDE, ChangeAction.REINSTATE),
    "archived_at": (ChangeAction.ARCHIVE, ChangeAction.UNARCHIVE),
    "pinned": (ChangeAction.PIN, ChangeAction.UNPIN),
}


def take_back(tx: Transaction, caller: Caller, fact: Fact, seqs: list[int]) -> Fact:
    """Undo these changes to a fact in one new change, and return the fact as it then is."""
    revisions = {one.seq: one for one in revisions_of(tx, [fact.num])[fact.num]}
    state = whole_state(tx, fact)
    for seq in reversed(seqs):
        if seq == fact.num:
            state["deleted_at"] = state["deleted_at"] or tx.now
        elif seq in revisions:
            state |= {name: revisions[seq].before[name] for name in revisions[seq].after}
        else:
            state["writings"] = [writing for writing in state["writings"] if writing[0] != seq]
    since = [writing for writing in writings_of(tx, fact.num) if writing[0] > seqs[-1]]
    state["writings"] = list({w[0]: w for w in [*state["writings"], *since]}.values())
    return put_back(tx, caller, fact, state, [revisions[seq] for seq in seqs if seq in revisions])


def whole_state(tx: Transaction, fact: Fact) -> State:
    return state_of(fact) | {"writings": writings_of(tx, fact.num)}


def put_back(
    tx: Transaction, caller: Caller, fact: Fact, state: State, undone: Sequence[Revision]
) -> Fact:
    """Give a fact the `whole_state` that it has without those revisions."""
    present = whole_state(tx, fact)
    wanted = {name: value for name, value in state.items() if value != present[name]}
    if not wanted:
        return fact
    if {"writings", "source_id"}.intersection(wanted):
        # No fact stays on a session of another source.
        writings = state["writings"]
        foreign = _sessions_outside(tx, state["source_id"], [w[1] for w in writings if w[1]])
        wanted["writings"] = [[n, None if s in foreign else s, at] for n, s, at in writings]
    if "content" in wanted:
        # Amending a capsule resets its votes in the very next change.
        take_back_reset(tx, caller, fact, [one.seq + 1 for one in undone])
    return revise(tx, caller, fact, _action(wanted), undoes=[one.id for one in undone], **wanted)


def _sessions_outside(tx: Transaction, source_id: str | None, nums: list[int]) -> list[int]:
    elsewhere = sessions.c.source_id != (source_id or "")
    statement = select(sessions.c.num).where(among(sessions.c.num, "nums"), elsewhere)
    return tx.column(statement, nums=listed(nums)) if nums else []


def _action(wanted: State) -> ChangeAction:
    for column, (when_set, when_cleared) in _ACTIONS.items():
        if column in wanted:
            return when_set if wanted[column] else when_cleared
    return ChangeAction.RETRACT if set(wanted) == {"writings"} else ChangeAction.REVERT
