"""`aidememo activity`: events, and their digests by day, month and year.

Each prints while the store is open, because closing it gives a refresh time to finish.
"""

from typing import Annotated

from cyclopts import Parameter

from aidememo_mcp.tools import activity_shapes as shapes
from aidememo_store.activity.digests.values import EventReport, Span
from aidememo_store.base.text import plural
from aidememo_tui.cli.calls import call_tool
from aidememo_tui.cli.options import DEFAULTS, Limit, Options
from aidememo_tui.cli.output import notify, print_json, say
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
        if options.json:
            print_json(list(map(shapes.event, found)))
        else:
            views.print_events(memory.store, found)


def days(*, since: Since = None, until: Until = None, options: Options = DEFAULTS) -> None:
    """Show a digest of each day, newest first. Default: the last two weeks."""
    with options.connect() as memory:
        reply = call_tool(memory, "activity", action="days", since=since, until=until)
        if options.json:
            print_json(reply)
        else:
            views.print_days(reply["days"])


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
        (print_json if options.json else views.print_summary)(reply)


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
    if options.json:
        print_json({"events": done.events, "days": done.days})
    elif done.events or done.days:
        say(f"Read {plural(done.events, 'new event')} and digested {plural(done.days, 'day')}.")
    else:
        say("Nothing is new.")


def status(*, options: Options = DEFAULTS) -> None:
    """Count digests and patterns, and show the last refresh and error. It changes nothing."""
    with options.connect() as memory:
        reply = call_tool(memory, "activity", action="status")
        if options.json:
            print_json(reply)
        else:
            views.print_status(memory.store, reply)


COMMANDS = record, events, days, summary, rollup, refresh, status
