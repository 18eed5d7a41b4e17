"""`aidememo activity`: patterns, and a person's verdicts on them."""

from typing import Annotated, Literal

from cyclopts import Parameter

from aidememo_mcp.tools import activity_shapes as shapes
from aidememo_store.activity.digests.values import PatternState
from aidememo_store.base.text import one_line
from aidememo_tui.cli.calls import call_tool
from aidememo_tui.cli.options import DEFAULTS, Limit, Options
from aidememo_tui.cli.output import notify, print_json
from aidememo_tui.cli.views import digests as views


def patterns(
    *,
    status: Annotated[PatternState | None, Parameter(help="Only those in this state.")] = None,
    limit: Limit = 30,
    options: Options = DEFAULTS,
) -> None:
    """List the patterns, strongest first. Agents are told the active ones."""
    with options.connect() as memory:
        reply = call_tool(memory, "activity", action="patterns", status=status, limit=limit)
        if options.json:
            return print_json(reply)
        views.print_patterns(reply["patterns"])
        if more := reply["total"] - len(reply["patterns"]):
            notify([f"{more:,} more; raise --limit."])
    return None


def verdict(
    pattern_id: str, answer: Literal["accept", "reject"], /, *, options: Options = DEFAULTS
) -> None:
    """Accept or reject a pattern. It needs --operator.

    Args:
        pattern_id: As 'activity patterns' lists it.
        answer: The third rejection demotes it, and an acceptance brings it back.
    """
    with options.connect() as memory:
        pattern = memory.store.activity.digests.give_feedback(
            memory.caller, pattern_id, answer == "accept"
        )
    options.report(shapes.pattern(pattern), one_line(pattern.text), pattern.standing)


COMMANDS = patterns, verdict
