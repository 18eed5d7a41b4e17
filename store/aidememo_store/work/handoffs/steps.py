"""The steps of a handoff: who may take each, and the interface through which all are taken.

A new step needs a function in `machine` and a line in `RULES`. That gives it a local
implementation, an HTTP route, a remote client, and an answer from `why_not`.
"""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple, Protocol

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, StoreError
from aidememo_store.base.text import quoted
from aidememo_store.work.handoffs import machine
from aidememo_store.work.handoffs.machine import Columns, StepRequest
from aidememo_store.work.handoffs.values import Handoff, HandoffStep, Outcome, StepResult


class HandoffSteps(Protocol):
    """Takes steps on handoffs: `LocalSteps` in a store, `TeamClient` on a team's server."""

    def take(self, caller: Caller, handoff_ids: Sequence[str], step: HandoffStep) -> StepResult:
        """Take the step on all of these handoffs, or on none."""

    def why_not(self, caller: Caller, handoff: Handoff, action: str) -> str:
        """Why `take` would refuse this action or change nothing; empty if it is allowed.
        It asks no database or server, so a screen can call it while drawing."""


class StepTaker(Enum):
    """Who may take a step."""

    WORKER = auto()
    """The actor that the handoff is addressed to."""
    RECEIVER = auto()
    """That actor, or a person acting for it."""
    SENDER = auto()
    """The actor that sent it, or the operator."""
    SENDER_OR_RECEIVERS_TOKEN = auto()
    """No token is the operator, so a team's receiver has no other way to replace its worker."""
    EITHER_END = auto()
    """The sender, the receiver or the operator."""


class StepRule(NamedTuple):
    taker: StepTaker
    change: Callable[[Handoff, StepRequest], Columns]
    needs: Mapping[str, str] = {}
    """The fields of the step that must not be blank, each with its error."""
    takes_many: bool = False


RULES = {
    "accept": StepRule(StepTaker.RECEIVER, machine.accept),
    "heartbeat": StepRule(StepTaker.WORKER, machine.heartbeat),
    "complete": StepRule(StepTaker.WORKER, machine.complete),
    "return": StepRule(
        StepTaker.RECEIVER, machine.give_back, {"outcome": "a return needs an outcome"}
    ),
    "decline": StepRule(StepTaker.RECEIVER, machine.decline, {"text": "declining needs a reason"}),
    "ask": StepRule(StepTaker.RECEIVER, machine.ask, {"text": "the question is blank"}),
    "answer": StepRule(StepTaker.SENDER, machine.answer, {"text": "the answer is blank"}),
    "approve": StepRule(StepTaker.SENDER, machine.judge),
    "reject": StepRule(StepTaker.SENDER, machine.judge, {"text": "a rejection needs a reason"}),
    "send-back": StepRule(StepTaker.SENDER, machine.send_back),
    "cancel": StepRule(StepTaker.SENDER, machine.cancel, takes_many=True),
    "release": StepRule(StepTaker.SENDER_OR_RECEIVERS_TOKEN, machine.release, takes_many=True),
    "reassign": StepRule(
        StepTaker.SENDER,
        machine.reassign,
        {"to_actor": "reassigning needs a recipient (to_actor)"},
        takes_many=True,
    ),
    "prioritize": StepRule(StepTaker.EITHER_END, machine.prioritize, takes_many=True),
}


def check_step(step: HandoffStep, handoff_count: int) -> None:
    """Refuse a step that is unknown or incomplete, whatever its handoffs' states."""
    if (rule := RULES.get(step.action)) is None:
        raise InvalidInput(f"{quoted(step.action)} is not a step of a handoff")
    if handoff_count != 1 and not rule.takes_many:
        raise InvalidInput(f"{step.action} takes one handoff")
    for name, error in rule.needs.items():
        if not (getattr(step, name) or "").strip():
            raise InvalidInput(error)


def plan(handoff: Handoff, request: StepRequest) -> Columns:
    """The columns that a step changes. Raises if the caller's role or the state forbids it."""
    require_taker(handoff, request.caller, request.step.action)
    return RULES[request.step.action].change(handoff, request)


def trial_step(action: str) -> HandoffStep:
    """A step with enough filled in to ask `refusal` about it at time 0."""
    return HandoffStep(action, outcome=Outcome.SUCCEEDED, due_at=1)


def refusal(handoff: Handoff, request: StepRequest) -> str:
    """Why `plan` refuses a step or changes nothing; empty if the step is allowed."""
    try:
        return "" if plan(handoff, request) else f"{handoff.id} is already {handoff.state}"
    except StoreError as error:
        return str(error)


def require_taker(handoff: Handoff, caller: Caller, action: str) -> None:
    """Refuse a caller who is at the wrong end of the handoff for this action."""
    actor, taker = caller.require_actor("acting on a handoff"), RULES[action].taker
    if taker in (StepTaker.WORKER, StepTaker.RECEIVER):
        if actor != handoff.to_actor:
            raise InvalidInput(
                f"{handoff.id} is addressed to {quoted(handoff.to_actor)}, not {quoted(actor)}"
            )
    elif taker is StepTaker.EITHER_END and actor == handoff.to_actor:
        return
    elif actor != handoff.from_actor:
        sender = quoted(handoff.from_actor)
        if not caller.bound:
            caller.require_operator(f"overseeing a handoff that {sender} sent")
        elif taker is StepTaker.SENDER or actor != handoff.to_actor:
            raise InvalidInput(f"this step is for the sender, {sender}")
