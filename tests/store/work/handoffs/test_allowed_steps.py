"""`why_not` says of each step what taking it does."""

import random
from dataclasses import replace

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import StoreError
from aidememo_store.memory.facts.values import Draft
from aidememo_store.work.handoffs.steps import RULES
from aidememo_store.work.handoffs.values import Brief, HandoffStep

ROLES = {
    "sender": Caller("shop", "codex"),
    "sender's token": Caller("shop", "codex", bound=True),
    "receiver": Caller("shop", "oncall"),
    "receiver's token": Caller("shop", "oncall", bound=True),
    "stranger": Caller("shop", "mallory"),
    "alice": Caller(None, "alice", operator=True),
    "bob": Caller(None, "bob", operator=True),
}
RETURNED = ["accept", "return"]
PATHS = {
    "pending": [],
    "accepted": ["accept"],
    "failed": ["accept", "fail"],
    "returned": RETURNED,
    "approved": [*RETURNED, "approve"],
    "rejected": [*RETURNED, "reject"],
    "completed": ["accept", "complete"],
    "declined": ["decline"],
    "cancelled": ["accept", "cancel"],
}


class RollBack(Exception):
    pass


def filled_in(action, dice):
    text = f"Remark {dice.random()}"
    if action in ("return", "fail"):
        outcome = "failed" if action == "fail" else "succeeded"
        return HandoffStep("return", outcome=outcome, result=Draft(text))
    if action == "prioritize":
        return HandoffStep(action, due_at=4 * 10**12 + dice.randrange(10**9))
    return HandoffStep(action, text, to_actor="claude" if action == "reassign" else None)


def changes_it(store, caller, handoff, step):
    try:
        with store._db.write():
            after = store.work.steps.take(caller, [handoff.id], step).handoff
            raise RollBack
    except StoreError:
        return False
    except RollBack:
        return after.revision != handoff.revision


@pytest.mark.parametrize("worker", ["receiver", "alice"])
@pytest.mark.parametrize("state", PATHS)
def test_a_step_is_allowed_exactly_when_taking_it_changes_the_handoff(
    store, agent, session_id, state, worker
):
    dice, steps = random.Random(f"{state} {worker}"), store.work.steps
    handoff = store.handoffs.dispatch(agent, Brief(session_id, "oncall")).handoff
    for action in [*dice.choice([[], ["ask"], ["accept", "release"]]), *PATHS[state]]:
        step = filled_in(action, dice)
        role = "sender" if action in ("approve", "reject", "cancel", "release") else worker
        role = "receiver" if action == "complete" else role
        step = replace(step, claim_id=handoff.claim_id) if role == "receiver" else step
        handoff = steps.take(ROLES[role], [handoff.id], step).handoff
    assert handoff.state == state

    pairs = [(role, action) for role in ROLES for action in RULES]
    allowed = {(r, a) for r, a in pairs if not steps.why_not(ROLES[r], handoff, a)}
    taken = {(r, a) for r, a in pairs if changes_it(store, ROLES[r], handoff, filled_in(a, dice))}
    assert allowed == taken
    assert bool(allowed) == (state != "completed")
    assert not any(role == "stranger" for role, _ in allowed)
