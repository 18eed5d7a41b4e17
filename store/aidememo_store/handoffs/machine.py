"""The handoff state machine. Each event returns the columns to change: none for a no-op."""

from typing import Any

from aidememo_store.errors import InvalidInput
from aidememo_store.handoffs.values import Card, Handoff, Lane, Outcome, Status
from aidememo_store.text import quoted

Columns = dict[str, Any]


def accept(handoff: Handoff, claim_id: str | None, person: str | None, now: int) -> Columns:
    if handoff.status == Status.COMPLETED:
        raise InvalidInput(f"{handoff.id} is already completed")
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
        "result_fact_id": None,
        "outcome": None,
        "returned_at": None,
    }


def heartbeat(handoff: Handoff, claim_id: str | None, now: int) -> Columns:
    require_held(handoff, claim_id)
    return {"last_heartbeat_at": now, "heartbeat_count": handoff.heartbeat_count + 1}


def give_back(handoff: Handoff, outcome: Outcome, fact_id: str, now: int) -> Columns:
    """A failure leaves the handoff accepted: nothing retries or closes it unasked."""
    result = {"result_fact_id": fact_id, "outcome": outcome.value, "returned_at": now}
    if outcome == Outcome.FAILED:
        return result
    return {**result, "status": Status.COMPLETED.value, "completed_at": now}


def complete(handoff: Handoff, claim_id: str | None, now: int) -> Columns:
    if handoff.status == Status.COMPLETED:
        return {}
    require_held(handoff, claim_id)
    return {"status": Status.COMPLETED.value, "completed_at": now}


def require_held(handoff: Handoff, claim_id: str | None) -> None:
    """The handoff is accepted, and under this claim if one is given."""
    if handoff.status == Status.PENDING:
        raise InvalidInput(f"{handoff.id} is still pending; accept it first")
    if handoff.status == Status.COMPLETED:
        raise InvalidInput(f"{handoff.id} is already completed")
    if claim_id is not None and claim_id != handoff.claim_id:
        raise _held(handoff)


def _held(handoff: Handoff) -> InvalidInput:
    holder = quoted(handoff.held_by or handoff.to_actor)
    claim = f" under claim {quoted(handoff.claim_id)}" if handoff.claim_id else ""
    return InvalidInput(f"{handoff.id} is already claimed by {holder}{claim}")


def card(handoff: Handoff, now: int, stale_after: int) -> Card:
    age = max(now - handoff.last_activity_at, 0)
    stale = handoff.status != Status.COMPLETED and age >= stale_after
    if handoff.status == Status.COMPLETED:
        lane, step = Lane.RETURNED, "validate_result"
    elif handoff.outcome == Outcome.FAILED:
        lane, step = Lane.ATTENTION, "orchestrator_retry_or_close"
    elif handoff.status == Status.PENDING:
        lane, step = (Lane.ATTENTION, "inspect_or_run") if stale else (Lane.READY, "accept_or_run")
    elif stale:
        lane, step = Lane.ATTENTION, "check_worker_liveness"
    else:
        lane, step = Lane.IN_PROGRESS, "wait_for_result"
    return Card(handoff, lane, stale, age, step)
