"""Events, digests, patterns and their status."""

from collections.abc import Sequence

from aidememo_mcp.tool import Json
from aidememo_store.activity.digests.values import COUNTERS, Event
from aidememo_store.base.text import one_line, plural
from aidememo_tui.cli.output import Column, Styled, print_fields, print_table
from aidememo_tui.cli.views.cells import time_writer

_HEADINGS = "Ships", "Files", "Approved", "Rejected", "Aborts", "Started"
_COUNTS = tuple(Column(heading, right=True) for heading in _HEADINGS)
_EVENTS = Column("When", "muted"), Column("Kind"), Column("Actor"), Column("About", wraps=True)
_PATTERNS = Column("ID", "muted"), Column("State"), Column("Last seen", "muted")
_LINE = 120
_NOTHING = "No activity. 'aidememo activity workspace add' counts a repository's commits."


def _counts(digest: Json) -> list[str]:
    return [str(digest[name]) for name in COUNTERS]


def print_events(events: Sequence[Event]) -> None:
    when = time_writer()
    rows = [(when(e.at), e.kind, e.actor_id or "", one_line(e.about, _LINE)) for e in events]
    print_table(_EVENTS, rows, _NOTHING)


def print_days(days: Sequence[Json]) -> None:
    columns = Column("Date"), *_COUNTS, Column("First ship", "muted", wraps=True, from_width=100)
    rows = [
        (day["date"], *_counts(day), one_line("".join(day["highlights"][:1]), _LINE))
        for day in days
    ]
    print_table(columns, rows, _NOTHING.replace("activity.", "activity on these days.", 1))


def print_rollups(rollups: Sequence[Json]) -> None:
    columns = Column("Period"), Column("Days", right=True), *_COUNTS
    rows = [(one["key"], str(one["days"]), *_counts(one)) for one in rollups]
    print_table(columns, rows, "No month is final yet: that takes 30 days from its end.")


def print_summary(rollup: Json) -> None:
    tools = (
        f"{one_line(tool)}: {rollup['tools_approved'][tool]:,} of {uses:,} approved"
        for tool, uses in rollup["tools_used"].items()
    )
    print_fields(
        {
            "Period": Styled(rollup["key"] + ("" if rollup["final"] else " (so far)"), "heading"),
            "Active days": str(rollup["days"]),
            **dict(zip(_HEADINGS, _counts(rollup), strict=True)),
            "Tools": "\n".join(tools),
            "Highlights": "\n".join(rollup["highlights"]),
        }
    )


def print_patterns(patterns: Sequence[Json]) -> None:
    rows = [(one["id"], one["status"], one["last_seen"], one["text"]) for one in patterns]
    empty = "No patterns. One takes 3 approvals, a file shipped on 3 days, or a message on 2."
    print_table((*_PATTERNS, Column("Pattern", wraps=True)), rows, empty)


def contents(status: Json) -> str:
    spans = ", ".join(plural(status[f"{span}s"], span) for span in ("day", "month", "year"))
    states = ", ".join(f"{count:,} {state}" for state, count in status["patterns"].items())
    return f"{spans}; patterns: {states}"


def print_status(status: Json) -> None:
    at = status["last_refresh"]
    print_fields(
        {
            "State": Styled(status["state"], "heading"),
            "Holds": contents(status),
            "Last refresh": time_writer()(at) if at else "never",
            "Last error": status["last_error"],
        }
    )
