"""The feed, and the agents in it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from aidememo_mcp.tool import Json
from aidememo_store.activity.calls.values import Entry, RecordedCall, SeenAgent
from aidememo_store.base.caller import Caller
from aidememo_store.base.text import one_line
from aidememo_tui.cli.output import Column, on_terminal, print_table, say
from aidememo_tui.cli.views.cells import time_writer

if TYPE_CHECKING:
    from aidememo_store.store import Store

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


def entry_shape(store: "Store", caller: Caller, entry: Entry) -> Json:
    shape = {"at": entry.at, "source_id": entry.source_id or None, "actor_id": entry.actor_id}
    keys: tuple[str, ...] = "person", "kind", "action", "subject_id"
    if isinstance(entry, RecordedCall):
        keys = "transport", "tool", "summary", "error"
    return {
        "event": "call" if isinstance(entry, RecordedCall) else "write",
        **shape,
        **{key: getattr(entry, key) for key in keys},
        "fact_ids": [fact.id for fact in store.activity.calls.told(caller, entry)],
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


def print_feed(store: "Store", entries: Sequence[Entry], when_empty: str = "") -> None:
    print_table(_FEED, _cells(store, entries), when_empty)


def print_lines(store: "Store", entries: Sequence[Entry]) -> None:
    """For a feed that goes on, whose columns cannot be measured first."""
    if not on_terminal():
        return print_feed(store, entries)
    for when, who, _, verb, about, outcome in _cells(store, entries):
        say(f"{when}  {who:12} {verb:17} {about}" + (outcome and f"  ({outcome})"))
    return None


def print_agents(store: "Store", agents: Sequence[SeenAgent]) -> None:
    when = time_writer(store)
    rows = [
        (c.who, c.transport, c.source_id, c.tool, when(c.at), str(calls), str(errors))
        for c, calls, errors in agents
    ]
    print_table(_AGENTS, rows, "No agent has made a call yet.")


def _cells(store: "Store", entries: Sequence[Entry]) -> list[tuple[str, ...]]:
    when = time_writer(store)
    return [
        (when(e.at), e.who, e.source_id, e.verb, one_line(e.about, _ABOUT_LENGTH), e.outcome)
        for e in entries
    ]
