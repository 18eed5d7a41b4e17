"""The handoff state machine. Each event returns the columns to change: none for a no-op."""

from enum import Enum, auto
from typing import Any

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import quoted
from aidememo_store.base.times import rfc3339
from aidememo_store.work.handoffs.values import Card, Handoff, Lane, Outcome, Status, Verdict

Columns = dict[str, Any]

_RESULT = "result_fact_id", "outcome", "returned_at"
_VERDICT = "verdict", "verdict_fact_id", "judged_by", "judged_at"
_CLAIM = "claim_id", "held_by", "accepted_at", "last_heartbeat_at"


CONNECTION_CLAIM = "connection-"
"""Starts a claim that a connection made by itself. It ends with `-PID@HOST`."""


class Holder(Enum):
    """What this machine knows of the connection behind a claim."""

    RUNNING = auto()
    GONE = auto()
    UNKNOWN = auto()
    """It is on another machine, or no connection made the claim."""


def is_connection_claim(claim_id: str | None) -> bool:
    return claim_id is not None and claim_id.startswith(CONNECTION_CLAIM)


def accept(
    handoff: Handoff, claim_id: str | None, person: str | None, now: int, holder: Holder
) -> Columns:
    """Take a pending handoff. A new claim may also take one that failed, and a connection one
    whose connection is gone. Accepting again changes nothing."""
    if handoff.status == Status.COMPLETED:
        raise _closed(handoff)
    if handoff.status == Status.ACCEPTED:
        if claim_id == handoff.claim_id:
            return {}
        failed, by_connection = handoff.outcome == Outcome.FAILED, is_connection_claim(claim_id)
        is_left = is_connection_claim(handoff.claim_id) and (failed or holder is Holder.GONE)
        if claim_id is None and is_left:
            return {}
        # Whoever accepted without a claim may still be at work, and must be able to return it.
        if by_connection and handoff.claim_id is None and not failed:
            return {}
        if not ((failed and claim_id) or (by_connection and is_left)):
            raise held(handoff, holder)
    return {
        "status": Status.ACCEPTED.value,
        "accepted_at": now,
        "claim_id": claim_id,
        "held_by": person,
        "attempt_count": handoff.attempt_count + 1,
        **dict.fromkeys(_RESULT),
    }


def accept_notices(before: Handoff, after: Handoff, claim_id: str | None) -> list[str]:
    """What a worker that accepted with this claim should know of those before it."""
    if before.status == Status.PENDING:
        given = f"An earlier worker had this handoff. Return it with the claim_id {after.claim_id}."
        return [given] if after.claim_id != claim_id else []
    when = rfc3339(before.accepted_at or before.created_at)
    if after.revision == before.revision:
        return [f"It was already accepted at {when}. If not by you, another worker may be on it."]
    if before.outcome == Outcome.FAILED:
        return []
    return [f"Taken over from a connection that accepted it at {when} and has ended."]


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
        raise held(handoff)
    # A caller without a claim may now be the earlier worker, come back late.
    if was_taken_away and handoff.attempt_count > 1 and handoff.claim_id and claim_id is None:
        raise InvalidInput(
            f"{handoff.id} was released and accepted again; give the claim_id that holds it now"
        )


def require_claimant(handoff: Handoff, claim_id: str | None, holder: Holder) -> None:
    """Until a connection ends or fails, only its claim acts on the handoff that it accepted."""
    is_another = is_connection_claim(handoff.claim_id) and claim_id != handoff.claim_id
    if is_another and handoff.state == Status.ACCEPTED and (claim_id or holder is not Holder.GONE):
        raise held(handoff, holder)


def require_no_rival(handoff: Handoff, claim_id: str | None, holder: Holder) -> None:
    """The receiver's own actor may not release the claim of a worker that runs, nor of one that
    it lost the handoff to."""
    is_rival = holder is Holder.RUNNING or (claim_id is not None and holder is Holder.UNKNOWN)
    if is_rival and handoff.state == Status.ACCEPTED and claim_id != handoff.claim_id:
        raise held(handoff, holder)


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


def held(handoff: Handoff, holder: Holder = Holder.UNKNOWN) -> InvalidInput:
    by, claim_id = f"{handoff.id} is already claimed by {quoted(handoff.holder)}", handoff.claim_id
    if not (claim_id and is_connection_claim(claim_id)):
        return InvalidInput(f"{by} under claim {quoted(claim_id)}" if claim_id else by)
    process, when = claim_id.split("-", 2)[-1], rfc3339(handoff.accepted_at or handoff.created_at)
    advice = {
        Holder.RUNNING: "It still runs. If you are that worker, give the claim_id that it got",
        Holder.GONE: "It has ended, so accept without a claim_id to take over",
        Holder.UNKNOWN: "If it has ended, the sender or the operator can release its claim",
    }
    return InvalidInput(
        f"{by} in another connection: process {quoted(process)}, which accepted it at {when}. "
        + advice[holder]
    )


def card(handoff: Handoff, now: int, stale_after: int, undeliverable: str | None = None) -> Card:
    age, overdue = max(now - handoff.last_activity_at, 0), handoff.overdue(now)
    stale = handoff.status != Status.COMPLETED and age >= stale_after
    if handoff.state == "declined":
        lane, step = Lane.ATTENTION, "reassign_or_cancel"
    elif handoff.status == Status.COMPLETED:
        settled = {"approved": "none", "cancelled": "none", "rejected": "send_back_or_leave"}
        lane, step = Lane.RETURNED, settled.get(handoff.state, "validate_result")
    elif handoff.outcome == Outcome.FAILED:
        lane, step = Lane.ATTENTION, "orchestrator_retry_or_close"
    elif undeliverable:
        lane, step = Lane.ATTENTION, "reassign_or_cancel"
    elif handoff.has_question:
        lane, step = Lane.ATTENTION, "answer_question"
    elif stale or overdue:
        waiting = handoff.status == Status.PENDING
        lane, step = Lane.ATTENTION, "inspect_or_run" if waiting else "check_worker_liveness"
    elif handoff.status == Status.PENDING:
        lane, step = Lane.READY, "accept_or_run"
    else:
        lane, step = Lane.IN_PROGRESS, "wait_for_result"
    return Card(handoff, lane, stale, age, step, overdue, undeliverable)
