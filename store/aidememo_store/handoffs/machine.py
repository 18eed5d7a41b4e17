"""The handoff state machine. Each event returns the columns to change: none for a no-op."""

from typing import Any

from aidememo_store.errors import InvalidInput
from aidememo_store.handoffs.values import Card, Handoff, Lane, Outcome, Status, Verdict
from aidememo_store.text import quoted

Columns = dict[str, Any]

_RESULT = "result_fact_id", "outcome", "returned_at"
_VERDICT = "verdict", "verdict_fact_id", "judged_by", "judged_at"
_CLAIM = "claim_id", "held_by", "accepted_at", "last_heartbeat_at"


def accept(handoff: Handoff, claim_id: str | None, person: str | None, now: int) -> Columns:
    if handoff.status == Status.COMPLETED:
        raise _closed(handoff)
    if handoff.status == Status.ACCEPTED:
        if claim_id == handoff.claim_id:
            return {}
        if handoff.outcome != Outcome.FAILED or claim_id is None:
            raise _held(handoff)
    return {
        "status": Status.ACCEPTED.value,
        "accepted_at": now,
        "claim_id": claim_id,
        "held_by": person,
        "attempt_count": handoff.attempt_count + 1,
        **dict.fromkeys(_RESULT),
    }


def heartbeat(handoff: Handoff, claim_id: str | None, now: int) -> Columns:
    require_held(handoff, claim_id)
    return {"last_heartbeat_at": now, "heartbeat_count": handoff.heartbeat_count + 1}


def give_back(handoff: Handoff, outcome: Outcome, fact_id: str, now: int) -> Columns:
    """A failure leaves the handoff accepted: nothing retries or closes it unasked."""
    result = {"result_fact_id": fact_id, "outcome": outcome.value, "returned_at": now}
    if outcome == Outcome.FAILED:
        return result
    return {
        **result,
        **dict.fromkeys(_VERDICT),
        "status": Status.COMPLETED.value,
        "completed_at": now,
    }


def complete(handoff: Handoff, claim_id: str | None, now: int) -> Columns:
    if handoff.status == Status.COMPLETED:
        return {}
    require_held(handoff, claim_id)
    return {"status": Status.COMPLETED.value, "completed_at": now}


def decline(handoff: Handoff, claim_id: str | None, person: str | None, now: int) -> Columns:
    """It reads as a failure to agents that know only the outcome, so none takes it for done."""
    require_open(handoff, claim_id)
    ending = _ended("declined", now) | {"held_by": person}
    return ending | {"outcome": Outcome.FAILED.value, "returned_at": now}


def answer(handoff: Handoff) -> Columns:
    if not handoff.has_question:
        raise InvalidInput(f"{handoff.id} has no open question")
    return {}


def judge(handoff: Handoff, verdict: Verdict, judge: str | None, now: int) -> Columns:
    if handoff.outcome != Outcome.SUCCEEDED:
        raise InvalidInput(f"{handoff.id} is {handoff.state}; only a returned result is judged")
    return {"verdict": verdict.value, "judged_by": judge, "judged_at": now}


def send_back(handoff: Handoff, now: int) -> Columns:
    if handoff.state != Verdict.REJECTED:
        raise InvalidInput(f"{handoff.id} is {handoff.state}; only rejected work is sent back")
    return _offered(now) | remarked(None, None, None)


def cancel(handoff: Handoff, now: int) -> Columns:
    if handoff.status == Status.COMPLETED and handoff.state != "declined":
        raise _closed(handoff)
    return _ended("cancelled", now)


def release(handoff: Handoff, now: int) -> Columns:
    if handoff.status != Status.ACCEPTED:
        raise InvalidInput(f"{handoff.id} is {handoff.state}, so there is no claim to release")
    return _offered(now)


def reassign(handoff: Handoff, to_actor: str, now: int) -> Columns:
    """Work that ended undone can be revived this way."""
    if handoff.state in ("returned", "approved", "completed"):
        raise _closed(handoff)
    if to_actor != handoff.to_actor:
        return _offered(now) | {"to_actor": to_actor, "to_agent": None, "to_profile": None}
    if handoff.status == Status.PENDING:
        raise InvalidInput(f"{handoff.id} is already waiting for {quoted(to_actor)}")
    return _offered(now)


def remarked(action: str | None, fact_id: str | None, now: int | None) -> Columns:
    return {"remark": action, "remark_fact_id": fact_id, "remarked_at": now}


def require_open(handoff: Handoff, claim_id: str | None) -> None:
    """The handoff is pending, or held under this claim."""
    if handoff.status != Status.PENDING:
        require_held(handoff, claim_id)


def require_held(handoff: Handoff, claim_id: str | None) -> None:
    """The handoff is accepted, and under this claim if one is given."""
    was_taken_away = handoff.offer_num != handoff.num and handoff.attempt_count > 0
    if handoff.status == Status.PENDING:
        if was_taken_away:
            raise lost(handoff)
        raise InvalidInput(f"{handoff.id} is still pending; accept it first")
    if handoff.status == Status.COMPLETED:
        raise _closed(handoff)
    if claim_id is not None and claim_id != handoff.claim_id:
        raise _held(handoff)
    # A caller without a claim may now be the earlier worker, come back late.
    if was_taken_away and handoff.attempt_count > 1 and handoff.claim_id and claim_id is None:
        raise InvalidInput(
            f"{handoff.id} was released and accepted again; give the claim_id that holds it now"
        )


def lost(handoff: Handoff) -> InvalidInput:
    return InvalidInput(
        f"the claim on {handoff.id} was released, and it is now {handoff.state} for "
        f"{quoted(handoff.holder)}; facts already written are kept"
    )


def _offered(now: int) -> Columns:
    cleared = dict.fromkeys((*_CLAIM, *_RESULT, "completed_at", "ended_as"))
    return {**cleared, "status": Status.PENDING.value, "offered_at": now}


def _ended(how: str, now: int) -> Columns:
    return {"status": Status.COMPLETED.value, "completed_at": now, "ended_as": how}


def _closed(handoff: Handoff) -> InvalidInput:
    return InvalidInput(f"{handoff.id} is already {handoff.ended_as or 'completed'}")


def _held(handoff: Handoff) -> InvalidInput:
    claim = f" under claim {quoted(handoff.claim_id)}" if handoff.claim_id else ""
    return InvalidInput(f"{handoff.id} is already claimed by {quoted(handoff.holder)}{claim}")


def card(handoff: Handoff, now: int, stale_after: int) -> Card:
    age, overdue = max(now - handoff.last_activity_at, 0), handoff.overdue(now)
    stale = handoff.status != Status.COMPLETED and age >= stale_after
    if handoff.state == "declined":
        lane, step = Lane.ATTENTION, "reassign_or_cancel"
    elif handoff.status == Status.COMPLETED:
        settled = {"approved": "none", "cancelled": "none", "rejected": "send_back_or_leave"}
        lane, step = Lane.RETURNED, settled.get(handoff.state, "validate_result")
    elif handoff.outcome == Outcome.FAILED:
        lane, step = Lane.ATTENTION, "orchestrator_retry_or_close"
    elif handoff.has_question:
        lane, step = Lane.ATTENTION, "answer_question"
    elif stale or overdue:
        waiting = handoff.status == Status.PENDING
        lane, step = Lane.ATTENTION, "inspect_or_run" if waiting else "check_worker_liveness"
    elif handoff.status == Status.PENDING:
        lane, step = Lane.READY, "accept_or_run"
    else:
        lane, step = Lane.IN_PROGRESS, "wait_for_result"
    return Card(handoff, lane, stale, age, step, overdue)
