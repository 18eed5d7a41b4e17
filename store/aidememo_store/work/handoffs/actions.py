"""A handoff's steps by name, for callers that get the name from outside."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import quoted
from aidememo_store.work.handoffs.values import Handoff, Step

if TYPE_CHECKING:
    from aidememo_store.work.handoffs.service import Handoffs


def perform(
    handoffs: "Handoffs", caller: Caller, handoff_ids: Sequence[str], step: Step
) -> tuple[list[Handoff], list[str]]:
    """The handoffs afterwards, and the notices."""
    match step.action:
        case "cancel":
            return handoffs.cancel(caller, handoff_ids, step.text), []
        case "release":
            return handoffs.release(caller, handoff_ids, step.text, step.claim_id), []
        case "reassign":
            return handoffs.reassign(caller, handoff_ids, step.to_actor or "", step.text)
    if len(handoff_ids) != 1:
        raise InvalidInput(f"{step.action} takes one handoff")
    handoff = _on_one(handoffs, caller, handoff_ids[0], step)
    return [handoff], handoffs.return_notices(handoff) if step.action == "return" else []


def _on_one(handoffs: "Handoffs", caller: Caller, handoff_id: str, step: Step) -> Handoff:
    text, claim_id, fact_id = step.text or "", step.claim_id, step.result_fact_id
    match step.action:
        case "accept":
            return handoffs.accept(caller, handoff_id, claim_id)
        case "heartbeat":
            return handoffs.heartbeat(caller, handoff_id, claim_id)
        case "complete":
            return handoffs.complete(caller, handoff_id, claim_id)
        case "return":
            if fact_id is None:
                raise InvalidInput("return needs a result")
            outcome, used = step.outcome or "", step.facts_used
            return handoffs.give_back(caller, handoff_id, fact_id, outcome, claim_id, used)
        case "decline":
            return handoffs.decline(caller, handoff_id, text, claim_id)
        case "ask":
            return handoffs.ask(caller, handoff_id, text)
        case "answer":
            return handoffs.answer(caller, handoff_id, text)
        case "send-back":
            return handoffs.send_back(caller, handoff_id)
        case "approve" | "reject":
            approved, again = step.action == "approve", step.send_back
            return handoffs.judge(
                caller,
                handoff_id,
                approved,
                text,
                send_back=again,
                result_fact_id=fact_id,
                result_revision=step.result_revision,
            )
    raise InvalidInput(f"{quoted(step.action)} is not a step of a handoff")
