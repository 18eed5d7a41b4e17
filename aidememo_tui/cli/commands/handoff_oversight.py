"""`aidememo handoff`: the commands of a sender or the operator."""

from collections.abc import Sequence
from typing import Annotated

from cyclopts import Parameter

from aidememo_mcp import shapes
from aidememo_store.handoffs.remarks import remark_notices
from aidememo_store.handoffs.values import Handoff
from aidememo_tui.cli.options import DEFAULTS, Options
from aidememo_tui.cli.output import notify, print_json
from aidememo_tui.cli.views import handoffs as view

HandoffId = Annotated[str, Parameter(name="ID", help="Whole, short, or a unique prefix.")]
HandoffIds = Annotated[list[str], Parameter(name="ID", help="One or more: all change, or none.")]
_REASON = Parameter(help="Recorded as a fact on the session.")
Reason = Annotated[str, _REASON]
OptionalReason = Annotated[str | None, _REASON]


def approve(
    handoff_id: HandoffId, /, *, reason: OptionalReason = None, options: Options = DEFAULTS
) -> None:
    """Say that a returned result meets its definition of done."""
    with options.connect() as memory:
        judged = memory.store.handoffs.judge(memory.caller, handoff_id, True, reason)
    report(options, "Approved", judged, reason)


def reject(
    handoff_id: HandoffId,
    /,
    *,
    reason: Reason,
    send_back: Annotated[bool, Parameter(help="Put it in its receiver's inbox again.")] = False,
    options: Options = DEFAULTS,
) -> None:
    """Say that a returned result falls short, and why."""
    with options.connect() as memory:
        handoffs = memory.store.handoffs
        judged = handoffs.judge(memory.caller, handoff_id, False, reason, send_back=send_back)
    report(options, "Rejected", judged, reason)


def send_back(handoff_id: HandoffId, /, *, options: Options = DEFAULTS) -> None:
    """Put rejected work in its receiver's inbox again."""
    with options.connect() as memory:
        report(options, "Sent back", memory.store.handoffs.send_back(memory.caller, handoff_id))


def answer(handoff_id: HandoffId, text: Reason, /, *, options: Options = DEFAULTS) -> None:
    """Answer the receiver's question."""
    with options.connect() as memory:
        answered = memory.store.handoffs.answer(memory.caller, handoff_id, text)
    report(options, "Answered", answered, text)


def cancel(
    handoff_ids: HandoffIds, /, *, reason: OptionalReason = None, options: Options = DEFAULTS
) -> None:
    """Call work off."""
    with options.connect() as memory:
        cancelled = memory.store.handoffs.cancel(memory.caller, handoff_ids, reason)
    _report_all(options, "Cancelled", cancelled, reason)


def release(
    handoff_ids: HandoffIds, /, *, reason: OptionalReason = None, options: Options = DEFAULTS
) -> None:
    """End a dead worker's claim, so that the work can be accepted again."""
    with options.connect() as memory:
        released = memory.store.handoffs.release(memory.caller, handoff_ids, reason)
    _report_all(options, "Released", released, reason)


def reassign(
    handoff_ids: HandoffIds,
    /,
    *,
    to: Annotated[str, Parameter(help="The new recipient.")],
    reason: OptionalReason = None,
    options: Options = DEFAULTS,
) -> None:
    """Address work to someone else, ending any claim."""
    with options.connect() as memory:
        moved, notices = memory.store.handoffs.reassign(memory.caller, handoff_ids, to, reason)
    notify(notices)
    _report_all(options, "Reassigned", moved, reason)


def report(options: Options, done: str, handoff: Handoff, said: str | None = None) -> None:
    notify(remark_notices(said))
    present = print_json if options.json else view.confirmation(f"{done} handoff", "status", "to")
    present(shapes.assignment(handoff))


def _report_all(options: Options, done: str, handoffs: Sequence[Handoff], said: str | None) -> None:
    notify(remark_notices(said))
    if options.json:
        print_json({"assignments": list(map(shapes.assignment, handoffs))})
    else:
        for handoff in handoffs:
            report(options, done, handoff)


COMMANDS = approve, reject, send_back, answer, cancel, release, reassign
