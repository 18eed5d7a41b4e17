"""The handoff state machine. Each step returns the columns to change: none for a no-op."""

from enum import Enum, auto
from typing import Any, NamedTuple

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Conflict, InvalidInput
from aidememo_store.base.text import quoted
from aidememo_store.base.times import rfc3339
from aidememo_store.work.handoffs.urgency import NO_DUE, Priority
from aidememo_store.work.handoffs.values import (
    Handoff,
    HandoffStatus,
    HandoffStep,
    Outcome,
    ResultChange,
    Verdict,
)

Columns = dict[str, Any]

_RESULT = "result_fact_id", "outcome", "returned_at"
_VERDICT = "verdict", "verdict_fact_id", "judged_by", "judged_at"
_CLAIM = "claim_id", "held_by", "accepted_at", "last_heartbeat_at"


CONNECTION_CLAIM = "connection-"
"""Starts a claim that a connection made by itself. It ends with `-PID@HOST`."""


class ClaimHolder(Enum):
    """What this machine knows of the connection behind a claim."""

    RUNNING = auto()
    GONE = auto()
    UNKNOWN = auto()
    """It is on another machine, or no connection made the claim."""


class StepRequest(NamedTuple):
    """A step, with all that the machine needs to know beside the handoff."""

    step: HandoffStep
    caller: Caller
    now: int
    holder: ClaimHolder


def is_connection_claim(claim_id: str | None) -> bool:
    return claim_id is not None and claim_id.startswith(CONNECTION_CLAIM)


def accept(handoff: Handoff, request: StepRequest) -> Columns:
    """Take a pending handoff. A new claim may also take one that failed, and a connection one
    whose connection is gone. Accepting again changes nothing."""
    claim_id, holder = request.step.claim_id, request.holder
    if handoff.status == HandoffStatus.COMPLETED:
        raise _closed(handoff)
    if handoff.status == HandoffStatus.ACCEPTED:
        if claim_id == handoff.claim_id:
            return {}
        failed, by_connection = handoff.outcome == Outcome.FAILED, is_connection_claim(claim_id)
        is_left = is_connection_claim(handoff.claim_id) and (failed or holder is ClaimHolder.GONE)
        if claim_id is None and is_left:
            return {}
        # Whoever accepted without a claim may still be at work, and must be able to return it.
        if by_connection and handoff.claim_id is None and not failed:
            return {}
        if not ((failed and claim_id) or (by_connection and is_left)):
            raise held(handoff, holder)
    return {
        "status": HandoffStatus.ACCEPTED.value,
        "accepted_at": request.now,
        "claim_id": claim_id,
        "held_by": request.caller.person,
        "attempt_count": handoff.attempt_count + 1,
        **dict.fromkeys(_RESULT),
    }


def accept_notices(before: Handoff, after: Handoff, claim_id: str | None) -> list[str]:
    """What a worker that accepted with this claim should know of those before it."""
    if before.status == HandoffStatus.PENDING:
        given = f"An earlier worker had this handoff. Return it with the claim_id {after.claim_id}."
        return [given] if after.claim_id != claim_id else []
    when = rfc3339(before.accepted_at or before.created_at)
    if after.revision == before.revision:
        return [f"It was already accepted at {when}. If not by you, another worker may be on it."]
    if before.outcome == Outcome.FAILED:
        return []
    return [f"Taken over from a connection that accepted it at {when} and has ended."]


def heartbeat(handoff: Handoff, request: StepRequest) -> Columns:
    _require_worker(handoff, request)
    return {"last_heartbeat_at": request.now, "heartbeat_count": handoff.heartbeat_count + 1}


def give_back(handoff: Handoff, request: StepRequest) -> Columns:
    """Return a handoff. A failure leaves it accepted: nothing retries or closes it unasked."""
    outcome, fact_id = Outcome.parse(request.step.outcome or ""), request.step.result_fact_id
    is_repeat = (outcome, fact_id) == (handoff.outcome, handoff.result_fact_id)
    if is_repeat and handoff.status == HandoffStatus.COMPLETED:
        return {}
    _require_worker(handoff, request)
    result = {"outcome": outcome.value, "returned_at": request.now}
    if outcome == Outcome.FAILED:
        return result
    return result | dict.fromkeys(_VERDICT) | _ended(None, request)


def complete(handoff: Handoff, request: StepRequest) -> Columns:
    """Close a handoff without evidence."""
    if handoff.status == HandoffStatus.COMPLETED:
        return {}
    _require_worker(handoff, request)
    return _ended(None, request)


def decline(handoff: Handoff, request: StepRequest) -> Columns:
    """Turn the work down, before or after accepting it. The outcome is a failure, so that an
    agent that knows only outcomes does not take it for done."""
    if handoff.status != HandoffStatus.PENDING:
        _require_worker(handoff, request)
    failure = {"outcome": Outcome.FAILED.value, "returned_at": request.now}
    ending = _ended("declined", request) | {"held_by": request.caller.person}
    return ending | failure | _remarked(request)


def ask(handoff: Handoff, request: StepRequest) -> Columns:
    """Put a question to the sender. The handoff stays where it is."""
    if handoff.status == HandoffStatus.COMPLETED:
        raise _closed(handoff)
    return _remarked(request)


def answer(handoff: Handoff, request: StepRequest) -> Columns:
    if not handoff.has_question:
        raise InvalidInput(f"{handoff.id} has no open question")
    return _remarked(request)


def judge(handoff: Handoff, request: StepRequest) -> Columns:
    """Say whether the result meets `done_when`. A verdict can be changed."""
    verdict = Verdict.APPROVED if request.step.action == "approve" else Verdict.REJECTED
    if handoff.outcome != Outcome.SUCCEEDED:
        raise InvalidInput(f"{handoff.id} is {handoff.state}; only a returned result is judged")
    if request.step.result_fact_id not in (None, handoff.result_fact_id):
        raise InvalidInput(f"{handoff.id} has been returned again; read its new result")
    if handoff.result_change == ResultChange.REMOVED and verdict == Verdict.APPROVED:
        raise Conflict(f"the result of {handoff.id} has been removed, so it cannot be approved")
    return {"verdict": verdict.value, "judged_by": request.caller.who, "judged_at": request.now}


def send_back(handoff: Handoff, request: StepRequest) -> Columns:
    """Put rejected work in its receiver's inbox again. It then needs new evidence."""
    if handoff.state != Verdict.REJECTED:
        raise InvalidInput(f"{handoff.id} is {handoff.state}; only rejected work is sent back")
    return _offered(request) | dict.fromkeys(("remark", "remark_fact_id", "remarked_at"))


def cancel(handoff: Handoff, request: StepRequest) -> Columns:
    if handoff.status == HandoffStatus.COMPLETED and handoff.state != "declined":
        raise _closed(handoff)
    return _ended("cancelled", request) | _remarked(request)


def release(handoff: Handoff, request: StepRequest) -> Columns:
    """End a worker's claim, so that another can accept. The receiver's own actor may not end that
    of a worker that runs, nor of one that it lost the handoff to."""
    caller, claim_id, holder = request.caller, request.step.claim_id, request.holder
    is_rival = holder is ClaimHolder.RUNNING or (
        claim_id is not None and holder is ClaimHolder.UNKNOWN
    )
    is_anothers = handoff.state == HandoffStatus.ACCEPTED and claim_id != handoff.claim_id
    if is_rival and is_anothers and caller.actor_id == handoff.to_actor and not caller.operator:
        raise held(handoff, holder)
    if handoff.status != HandoffStatus.ACCEPTED:
        raise InvalidInput(f"{handoff.id} is {handoff.state}, so there is no claim to release")
    return _offered(request) | _remarked(request)


def reassign(handoff: Handoff, request: StepRequest) -> Columns:
    """Address a handoff to someone else, which ends any claim and revives work left undone."""
    to_actor, offer = request.step.to_actor, _offered(request) | _remarked(request)
    if handoff.state in ("returned", "approved", "completed"):
        raise _closed(handoff)
    if to_actor != handoff.to_actor:
        return offer | {"to_actor": to_actor, "to_agent": None, "to_profile": None}
    if handoff.status == HandoffStatus.PENDING:
        raise InvalidInput(f"{handoff.id} is already waiting for {quoted(handoff.to_actor)}")
    return offer


def prioritize(handoff: Handoff, request: StepRequest) -> Columns:
    """Change the priority of open work, its due time, or both."""
    step, wanted = request.step, Columns()
    if handoff.status == HandoffStatus.COMPLETED:
        raise _closed(handoff)
    if step.priority:
        wanted["priority"] = Priority.parse(step.priority).value
    if step.due_at is not None:
        if step.due_at != NO_DUE and step.due_at <= request.now:
            raise InvalidInput("the due time has already passed")
        wanted["due_at"] = None if step.due_at == NO_DUE else step.due_at
    if not wanted:
        raise InvalidInput("give a priority, a due time, or both")
    return {name: value for name, value in wanted.items() if value != getattr(handoff, name)}


def require_held(handoff: Handoff, claim_id: str | None) -> None:
    """Refuse a handoff that is not accepted, or not under this claim if one is given."""
    was_taken_away = handoff.offer_num != handoff.num and handoff.attempt_count > 0
    if handoff.status == HandoffStatus.PENDING:
        if was_taken_away:
            raise lost(handoff)
        raise InvalidInput(f"{handoff.id} is still pending; accept it first")
    if handoff.status == HandoffStatus.COMPLETED:
        raise _closed(handoff)
    if claim_id is not None and claim_id != handoff.claim_id:
        raise held(handoff)
    # A caller without a claim may now be the earlier worker, come back late.
    if was_taken_away and handoff.attempt_count > 1 and handoff.claim_id and claim_id is None:
        raise InvalidInput(
            f"{handoff.id} was released and accepted again; give the claim_id that holds it now"
        )


def _require_worker(handoff: Handoff, request: StepRequest) -> None:
    """As `require_held`. Until a connection ends or fails, only its claim acts on the handoff."""
    claim_id, holder = request.step.claim_id, request.holder
    is_another = is_connection_claim(handoff.claim_id) and claim_id != handoff.claim_id
    if (
        is_another
        and handoff.state == HandoffStatus.ACCEPTED
        and (claim_id or holder is not ClaimHolder.GONE)
    ):
        raise held(handoff, holder)
    require_held(handoff, claim_id)


def lost(handoff: Handoff) -> InvalidInput:
    return InvalidInput(
        f"the claim on {handoff.id} was released, and it is now {handoff.state} for "
        f"{quoted(handoff.holder)}; facts already written are kept"
    )


def _offered(request: StepRequest) -> Columns:
    cleared = dict.fromkeys((*_CLAIM, *_RESULT, "completed_at", "ended_as"))
    return {**cleared, "status": HandoffStatus.PENDING.value, "offered_at": request.now}


def _ended(undone_as: str | None, request: StepRequest) -> Columns:
    return {
        "status": HandoffStatus.COMPLETED.value,
        "completed_at": request.now,
        "ended_as": undone_as,
    }


def _remarked(request: StepRequest) -> Columns:
    """Marks a step whose text is kept as a fact on the session."""
    return {"remark": request.step.action, "remarked_at": request.now}


def _closed(handoff: Handoff) -> InvalidInput:
    return InvalidInput(f"{handoff.id} is already {handoff.ended_as or 'completed'}")


def held(handoff: Handoff, holder: ClaimHolder = ClaimHolder.UNKNOWN) -> InvalidInput:
    by, claim_id = f"{handoff.id} is already claimed by {quoted(handoff.holder)}", handoff.claim_id
    if not (claim_id and is_connection_claim(claim_id)):
        return InvalidInput(f"{by} under claim {quoted(claim_id)}" if claim_id else by)
    process, when = claim_id.split("-", 2)[-1], rfc3339(handoff.accepted_at or handoff.created_at)
    advice = {
        ClaimHolder.RUNNING: "It still runs. If you are that worker, give the claim_id that it got",
        ClaimHolder.GONE: "It has ended, so accept without a claim_id to take over",
        ClaimHolder.UNKNOWN: "If it has ended, the sender or the operator can release its claim",
    }
    return InvalidInput(
        f"{by} in another connection: process {quoted(process)}, which accepted it at {when}. "
        + advice[holder]
    )
