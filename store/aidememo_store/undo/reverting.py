"""Puts back what some changes did to one fact."""

from typing import Any

from sqlalchemy import select

from aidememo_store.caller import Caller
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.revising import revise, revisions_of, state_of, writings_of
from aidememo_store.facts.values import Fact
from aidememo_store.learning.tally import take_back_reset
from aidememo_store.sessions.tables import sessions

# The change is named after what it does: by column, when that is set and when it is cleared.
_ACTIONS = {
    "deleted_at": ("delete", "restore"),
    "source_id": ("move", "move"),
    "superseded_at": ("supersede", "reinstate"),
    "archived_at": ("archive", "unarchive"),
    "pinned": ("pin", "unpin"),
}


def take_back(tx: Transaction, caller: Caller, fact: Fact, seqs: list[int]) -> Fact:
    """In one new change, however many it takes back."""
    revisions = {one.seq: one for one in revisions_of(tx, [fact.num])[fact.num]}
    present: dict[str, Any] = state_of(fact) | {"writings": writings_of(tx, fact.num)}
    state = dict(present)
    for seq in reversed(seqs):
        if seq == fact.num:
            state["deleted_at"] = state["deleted_at"] or tx.now
        elif seq in revisions:
            state |= {name: revisions[seq].before[name] for name in revisions[seq].after}
        else:
            state["writings"] = [writing for writing in state["writings"] if writing[0] != seq]
    wanted = {name: value for name, value in state.items() if value != present[name]}
    if not wanted:
        return fact
    if {"writings", "source_id"}.intersection(wanted):
        # Keep repeats made since, and let no fact stay on a session of another source.
        since = [writing for writing in present["writings"] if writing[0] > seqs[-1]]
        writings = list({w[0]: w for w in [*state["writings"], *since]}.values())
        foreign = _sessions_outside(tx, state["source_id"], [w[1] for w in writings if w[1]])
        wanted["writings"] = [[n, None if s in foreign else s, at] for n, s, at in writings]
    if "content" in wanted:
        # Amending a capsule resets its votes in the very next change.
        take_back_reset(tx, caller, fact, [seq + 1 for seq in seqs if seq in revisions])
    return revise(tx, caller, fact, _action(wanted), **wanted)


def _sessions_outside(tx: Transaction, source_id: str | None, nums: list[int]) -> list[int]:
    elsewhere = sessions.c.source_id != (source_id or "")
    statement = select(sessions.c.num).where(among(sessions.c.num, "nums"), elsewhere)
    return tx.column(statement, nums=listed(nums))


def _action(wanted: dict[str, Any]) -> str:
    for column, (when_set, when_cleared) in _ACTIONS.items():
        if column in wanted:
            return when_set if wanted[column] else when_cleared
    return "retract" if set(wanted) == {"writings"} else "revert"
