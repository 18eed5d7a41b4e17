"""`aidememo activity`: events, their digests by day, month and year, and their patterns.

Each prints while the store is open, because closing it gives a refresh time to finish.
"""

from typing import Annotated, Literal

from cyclopts import Parameter

from aidememo_mcp.tools import activity_shapes as shapes
from aidememo_store.activity.digests.values import EventReport, PatternState, Span
from aidememo_store.base.text import one_line, plural
from aidememo_tui.cli.calls import call_tool
from aidememo_tui.cli.options import DEFAULTS, Limit, Options
from aidememo_tui.cli.output import notify, print_json
from aidememo_tui.cli.progress import progress_bar
from aidememo_tui.cli.views import digests as views

Since = Annotated[str | None, Parameter(help="First local date, or a duration such as 30d.")]
Until = Annotated[str | None, Parameter(help="Last local date.")]


def record(
    kind: str,
    message: Annotated[str | None, Parameter(alias="--summary")] = None,
    *,
    tool: str | None = None,
    files: Annotated[list[str] | None, Parameter(name="--file")] = None,
    files_count: int | None = None,
    intent: str | None = None,
    at: str | None = None,
    key: str | None = None,
    options: Options = DEFAULTS,
) -> None:
    """Add an event, as a hook does when a person answers a request for permission.

    Args:
        kind: ship, ship_intent, approval, rejection or abort.
        message: What it was.
        tool: What was approved, rejected or aborted.
        files: A file that was shipped. Repeat it for more.
        files_count: How many files were shipped, if not all are named.
        intent: The kind of work that is intended.
        at: When it happened. Default: now.
        key: A second event with this key adds nothing.
    """
    report = EventReport(kind, message, tool, files or (), files_count, intent, at, key)
    with options.connect() as memory:
        done = memory.store.activity.digests.record(memory.caller, report, from_hook=True)
        notify(done.notices)
        options.report(
            shapes.recorded(done),
            f"Recorded: {done.event.kind}" if done.is_new else "That key is already recorded.",
        )


def events(
    *,
    since: Since = None,
    until: Until = None,
    kind: Annotated[str | None, Parameter(help="Only this kind, such as ship.")] = None,
    limit: Limit = 50,
    options: Options = DEFAULTS,
) -> None:
    """List commits, workflow starts, outcomes and people's verdicts, newest last."""
    with options.connect() as memory:
        history = memory.store.activity.digests.history(memory.caller)
        found = history.events(since, until, kind, limit)
        notify(history.notices)
        options.show_each(found, shapes.event, views.print_events)


def days(*, since: Since = None, until: Until = None, options: Options = DEFAULTS) -> None:
    """Show a digest of each day, newest first. Default: the last two weeks."""
    with options.connect() as memory:
        reply = call_tool(memory, "activity", action="days", since=since, until=until)
        options.show(reply, dict, lambda _: views.print_days(reply["days"]))


def summary(
    period: Span = "month", key: str | None = None, /, *, options: Options = DEFAULTS
) -> None:
    """Sum up a month or a year.

    Args:
        period: Which of the two.
        key: Such as 2026-05 or 2026. Default: the newest that is final.
    """
    with options.connect() as memory:
        reply = call_tool(memory, "activity", action="summary", period=period, key=key)
        options.show(reply, dict, views.print_summary)


def rollup(*, options: Options = DEFAULTS) -> None:
    """List the months and years that are final."""
    with options.connect() as memory:
        history = memory.store.activity.digests.history(memory.caller)
        months = list(map(shapes.rollup, history.rollups("month")))
        years = list(map(shapes.rollup, history.rollups("year")))
        notify(history.notices)
        if options.json:
            print_json({"months": months, "years": years})
        else:
            views.print_rollups(months + years)


def refresh(*, options: Options = DEFAULTS) -> None:
    """Read all that is new, however long that takes. Reads and agents' contexts do this too."""
    with options.connect() as memory, progress_bar() as progress:
        done = memory.store.activity.digests.refresh(memory.caller, progress)
    read = f"Read {plural(done.events, 'new event')} and digested {plural(done.days, 'day')}."
    counts = {"events": done.events, "days": done.days}
    options.report(counts, read if done.events or done.days else "Nothing is new.")


def status(*, options: Options = DEFAULTS) -> None:
    """Count digests and patterns, and show the last refresh and error. It changes nothing."""
    with options.connect() as memory:
        options.show(call_tool(memory, "activity", action="status"), dict, views.print_status)


def patterns(
    *,
    status: Annotated[PatternState | None, Parameter(help="Only those in this state.")] = None,
    limit: Limit = 30,
    options: Options = DEFAULTS,
) -> None:
    """List the patterns, strongest first. Agents are told the active ones."""
    with options.connect() as memory:
        reply = call_tool(memory, "activity", action="patterns", status=status, limit=limit)
        options.show(reply, dict, lambda _: views.print_patterns(reply["patterns"]))
        if not options.json and (more := reply["total"] - len(reply["patterns"])):
            notify([f"{more:,} more; raise --limit."])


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


COMMANDS = record, events, days, summary, rollup, refresh, status, patterns, verdict
