"""`aidememo handoff`: the commands of a sender or the operator."""

import sys
from collections.abc import Sequence
from typing import Annotated

from cyclopts import Parameter

from aidememo_mcp import shapes
from aidememo_store.base.settings import Settings
from aidememo_store.base.times import system_clock
from aidememo_store.work.handoffs.steps import HandoffSteps
from aidememo_store.work.handoffs.urgency import parse_new_due
from aidememo_store.work.handoffs.values import HandoffStep
from aidememo_tui.cli.commands.handoff_options import DEFAULTS, HandoffFlags
from aidememo_tui.cli.output import notify, print_json, require_answer
from aidememo_tui.cli.views import handoffs as view

HandoffId = Annotated[str, Parameter(name="ID", help="Whole, short, or a unique prefix.")]
HandoffIds = Annotated[list[str], Parameter(name="ID", help="One or more: all change, or none.")]
_REASON = Parameter(help="Recorded as a fact on the session.")
Reason = Annotated[str, _REASON]
OptionalReason = Annotated[str | None, _REASON]
ResultRevision = Annotated[
    int | None, Parameter(help="The revision that you read, of a result that has changed.")
]


def approve(
    handoff_id: HandoffId,
    /,
    *,
    reason: OptionalReason = None,
    result_revision: ResultRevision = None,
    options: HandoffFlags = DEFAULTS,
) -> None:
    """Say that a returned result meets its definition of done."""
    take_step(
        options,
        "Approved",
        handoff_id,
        HandoffStep("approve", reason, result_revision=result_revision),
    )


def reject(
    handoff_id: HandoffId,
    /,
    *,
    reason: Reason,
    send_back: Annotated[bool, Parameter(help="Put it in its receiver's inbox again.")] = False,
    result_revision: ResultRevision = None,
    options: HandoffFlags = DEFAULTS,
) -> None:
    """Say that a returned result falls short, and why."""
    step = HandoffStep("reject", reason, send_back=send_back, result_revision=result_revision)
    take_step(options, "Rejected", handoff_id, step)


def send_back(handoff_id: HandoffId, /, *, options: HandoffFlags = DEFAULTS) -> None:
    """Put rejected work in its receiver's inbox again."""
    take_step(options, "Sent back", handoff_id, HandoffStep("send-back"))


def answer(handoff_id: HandoffId, text: Reason, /, *, options: HandoffFlags = DEFAULTS) -> None:
    """Answer the receiver's question."""
    take_step(options, "Answered", handoff_id, HandoffStep("answer", text))


def cancel(
    handoff_ids: HandoffIds, /, *, reason: OptionalReason = None, options: HandoffFlags = DEFAULTS
) -> None:
    """Call work off."""
    take_step(options, "Cancelled", handoff_ids, HandoffStep("cancel", reason))


def release(
    handoff_ids: HandoffIds, /, *, reason: OptionalReason = None, options: HandoffFlags = DEFAULTS
) -> None:
    """End a dead worker's claim, so that the work can be accepted again."""
    take_step(options, "Released", handoff_ids, HandoffStep("release", reason))


def reassign(
    handoff_ids: HandoffIds,
    /,
    *,
    to: Annotated[str, Parameter(help="The new recipient.")],
    reason: OptionalReason = None,
    options: HandoffFlags = DEFAULTS,
) -> None:
    """Address work to someone else, ending any claim."""
    take_step(options, "Reassigned", handoff_ids, HandoffStep("reassign", reason, to_actor=to))


def prioritize(
    handoff_ids: HandoffIds,
    /,
    *,
    priority: Annotated[str | None, Parameter(help="urgent, high, normal or low.")] = None,
    due: Annotated[str | None, Parameter(help="2h, 17:30, a date, RFC 3339, or none.")] = None,
    options: HandoffFlags = DEFAULTS,
) -> None:
    """Change the priority or the due time of open work. Its receiver may do this too."""
    due_at = parse_new_due(due, system_clock()(), Settings.load().zone())
    step = HandoffStep("prioritize", priority=priority, due_at=due_at)
    take_step(options, "Prioritized", handoff_ids, step)


def confirm_delivery(options: HandoffFlags, warnings: Sequence[str]) -> None:
    """A person at a terminal is asked first. A script gets the warning with the result."""
    if warnings and not options.json and sys.stdin and sys.stdin.isatty():
        notify(warnings)
        require_answer("Leave it waiting there all the same? [y/N]", "y", "yes")


def take_step(options: HandoffFlags, done: str, named: str | list[str], step: HandoffStep) -> None:
    """Take a step and print its handoffs. A command that takes several ids prints a JSON list."""
    ids = [named] if isinstance(named, str) else named
    with options.connect() as memory:
        if step.to_actor and not memory.team:
            handoffs, caller = memory.store.handoffs, memory.caller
            sources = [handoffs.get(caller, handoff_id).source_id for handoff_id in ids]
            confirm_delivery(options, handoffs.delivery_warnings(caller, step.to_actor, sources))
        steps: HandoffSteps = memory.team or memory.store.work.steps
        taken = steps.take(memory.caller, ids, step)
    notify(taken.notices)
    if options.json and ids is named:
        print_json({"assignments": list(map(shapes.assignment, taken.handoffs))})
        return
    present = print_json if options.json else view.confirmation(f"{done} handoff", "status", "to")
    for handoff in taken.handoffs:
        notify(handoff.warnings)
        present(shapes.assignment(handoff))


COMMANDS = approve, reject, send_back, answer, cancel, release, reassign, prioritize
