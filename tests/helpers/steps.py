"""Each step of a handoff as one short call. `store` may be a replica of a team's server."""

from aidememo_store.work.handoffs.values import HandoffStep


def take(store, caller, handoff_ids, action, text=None, **parts):
    steps = store if hasattr(store, "take") else store.work.steps
    ids = [handoff_ids] if isinstance(handoff_ids, str) else handoff_ids
    return steps.take(caller, ids, HandoffStep(action, text, **parts))


def accept(store, caller, handoff_id, claim_id=None):
    return take(store, caller, handoff_id, "accept", claim_id=claim_id).handoff


def heartbeat(store, caller, handoff_id, claim_id=None):
    return take(store, caller, handoff_id, "heartbeat", claim_id=claim_id).handoff


def complete(store, caller, handoff_id, claim_id=None):
    return take(store, caller, handoff_id, "complete", claim_id=claim_id).handoff


def give_back(store, caller, handoff_id, result, outcome, claim_id=None, facts_used=(), **parts):
    """`result` is a fact's id or a draft."""
    parts["result_fact_id" if isinstance(result, str) else "result"] = result
    parts |= {"outcome": outcome, "claim_id": claim_id, "facts_used": facts_used}
    return take(store, caller, handoff_id, "return", **parts).handoff


def decline(store, caller, handoff_id, reason, claim_id=None):
    return take(store, caller, handoff_id, "decline", reason, claim_id=claim_id).handoff


def ask(store, caller, handoff_id, question):
    return take(store, caller, handoff_id, "ask", question).handoff


def answer(store, caller, handoff_id, text):
    return take(store, caller, handoff_id, "answer", text).handoff


def judge(store, caller, handoff_id, approved, reason=None, **parts):
    action = "approve" if approved else "reject"
    return take(store, caller, handoff_id, action, reason, **parts).handoff


def send_back(store, caller, handoff_id):
    return take(store, caller, handoff_id, "send-back").handoff


def cancel(store, caller, handoff_ids, reason=None):
    return take(store, caller, handoff_ids, "cancel", reason).handoffs


def release(store, caller, handoff_ids, reason=None):
    return take(store, caller, handoff_ids, "release", reason).handoffs


def reassign(store, caller, handoff_ids, to_actor, reason=None):
    return take(store, caller, handoff_ids, "reassign", reason, to_actor=to_actor)
