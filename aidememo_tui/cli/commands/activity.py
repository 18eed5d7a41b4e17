"""`aidememo activity`."""

import sys
import time
from collections.abc import Sequence
from functools import partial
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_mcp.connection import Connection
from aidememo_store.activity.calls.values import Entry
from aidememo_tui.cli.commands import activity_digests, activity_workspaces
from aidememo_tui.cli.options import DEFAULTS, Limit, Options, examples
from aidememo_tui.cli.output import as_json_text
from aidememo_tui.cli.views import activity as views

app = App(
    name="activity",
    help_epilogue=examples(
        "activity feed --follow --actor codex", "activity told 7GQ2MX", "activity days --since 30d"
    ),
)
for command in (*activity_digests.COMMANDS, activity_workspaces.app):
    app.command(command)
app.command(activity_digests.verdict, name="feedback", show=False)

_POLL_SECONDS = 0.25
_MOST_AT_ONCE = 100_000


@app.default
@app.command
def feed(
    *,
    actor: Annotated[str | None, Parameter(help="Only what this actor did.")] = None,
    follow: Annotated[bool, Parameter(alias="-f", help="Go on. --json prints lines.")] = False,
    limit: Limit = 30,
    options: Options = DEFAULTS,
) -> None:
    """List writes and agents' calls, newest last."""
    with options.connect() as memory:
        if follow:
            return _follow(memory, actor, limit, options.json)
        entries = memory.store.activity.calls.feed(memory.caller, limit, actor_id=actor)
        return _print(memory, entries, options, "Nothing has happened yet.")


@app.command
def told(fact_id: str, /, *, limit: Limit = 20, options: Options = DEFAULTS) -> None:
    """List the calls that returned a fact, newest first.

    Args:
        fact_id: The fact's id, or its last six characters.
    """
    with options.connect() as memory:
        calls = memory.store.activity.calls.recipients(memory.caller, fact_id, limit)
        _print(memory, calls, options, "No call on record returned this fact.")


@app.command
def agents(*, limit: Limit = 50, options: Options = DEFAULTS) -> None:
    """List the agents that have called lately, and how."""
    with options.connect() as memory:
        recent = memory.store.activity.calls.agents(memory.caller, limit)
    options.show_each(recent, views.agent_shape, views.print_agents)


def _print(memory: Connection, entries: Sequence[Entry], options: Options, empty: str) -> None:
    print_text = partial(views.print_feed, when_empty=empty)
    options.show_each(entries, partial(views.entry_shape, memory), print_text)


def _follow(memory: Connection, actor_id: str | None, limit: int, as_json: bool) -> None:
    store, caller = memory.store, memory.caller
    seen = store.activity.calls.head()
    entries = store.activity.calls.feed(caller, limit, actor_id=actor_id, until=seen)
    while True:
        if as_json:
            for entry in entries:
                print(as_json_text(views.entry_shape(memory, entry)))
        else:
            views.print_lines(entries)
        sys.stdout.flush()
        while (head := store.activity.calls.head()) == seen:
            time.sleep(_POLL_SECONDS)
        entries = store.activity.calls.feed(
            caller, _MOST_AT_ONCE, actor_id=actor_id, after=seen, until=head
        )
        seen = head
