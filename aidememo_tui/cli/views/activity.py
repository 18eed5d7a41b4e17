"""The feed, and the agents in it."""

from collections.abc import Sequence

from aidememo_mcp.connection import Connection
from aidememo_mcp.tool import Json
from aidememo_store.activity.calls.values import Entry, RecordedCall, SeenAgent
from aidememo_store.base.text import one_line
from aidememo_tui.cli.output import Column, on_terminal, print_table, say
from aidememo_tui.cli.views.cells import time_writer

_FEED = (
    Column("When", "muted"),
    Column("Actor"),
    Column("Source", "muted", from_width=110),
    Column("Did"),
    Column("About", wraps=True),
    Column("Outcome", "muted"),
)
_AGENTS = (
    *(Column(heading) for heading in ("Actor", "Via", "Source", "Last call")),
    Column("When", "muted"),
    Column("Calls", right=True),
    Column("Errors", right=True),
)
_ABOUT_LENGTH = 120


def entry_shape(memory: Connection, entry: Entry) -> Json:
    shape = {"at": entry.at, "source_id": entry.source_id or None, "actor_id": entry.actor_id}
    keys: tuple[str, ...] = "person", "kind", "action", "subject_id"
    if isinstance(entry, RecordedCall):
        keys = "transport", "tool", "summary", "error"
    return {
        "event": "call" if isinstance(entry, RecordedCall) else "write",
        **shape,
        **{key: getattr(entry, key) for key in keys},
        "fact_ids": [fact.id for fact in memory.store.activity.calls.told(memory.caller, entry)],
    }


def agent_shape(agent: SeenAgent) -> Json:
    last = agent.last
    return {
        "actor_id": last.actor_id,
        "source_id": last.source_id or None,
        "transport": last.transport,
        "last_tool": last.tool,
        "last_call_at": last.at,
        "calls": agent.calls,
        "errors": agent.errors,
    }


def print_feed(entries: Sequence[Entry], when_empty: str = "") -> None:
    print_table(_FEED, _cells(entries), when_empty)


def print_lines(entries: Sequence[Entry]) -> None:
    """Print entries of a feed that goes on, whose columns cannot be measured first."""
    if not on_terminal():
        print_feed(entries)
        return
    for when, who, _, verb, about, outcome in _cells(entries):
        say(f"{when}  {who:12} {verb:17} {about}" + (outcome and f"  ({outcome})"))


def print_agents(agents: Sequence[SeenAgent]) -> None:
    when = time_writer()
    rows = [
        (c.who, c.transport, c.source_id, c.tool, when(c.at), str(calls), str(errors))
        for c, calls, errors in agents
    ]
    print_table(_AGENTS, rows, "No agent has made a call yet.")


def _cells(entries: Sequence[Entry]) -> list[tuple[str, ...]]:
    when = time_writer()
    return [
        (when(e.at), e.who, e.source_id, e.verb, one_line(e.about, _ABOUT_LENGTH), e.outcome)
        for e in entries
    ]
