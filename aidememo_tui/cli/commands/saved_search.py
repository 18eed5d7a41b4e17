"""`aidememo saved-search`."""

from dataclasses import replace

from cyclopts import App

from aidememo_mcp.connection import Connection
from aidememo_store.base.caller import Caller
from aidememo_store.search.query_line import parse_query_line
from aidememo_tui.cli.options import DEFAULTS, Limit, Options, examples
from aidememo_tui.cli.output import Column, notify
from aidememo_tui.cli.views.facts import report_facts

app = App(
    name="saved-search",
    help_epilogue=examples(
        "saved-search add outages 'tag:incident since:30d'", "saved-search run outages"
    ),
)


def _owner(memory: Connection) -> Caller:
    """Return the person whose searches these are, as the workbench does."""
    return replace(memory.caller, actor_id=memory.store.settings.person(memory.caller.actor_id))


def _confirm(options: Options, verb: str, name: str, line: str) -> None:
    options.report({"name": name, "line": line}, f"{verb} {name}: {line}")


@app.command
def add(name: str, line: str, /, *, options: Options = DEFAULTS) -> None:
    """Keep a query line, written as in the workbench."""
    with options.connect() as memory:
        memory.store.search.saved.save(_owner(memory), name, line)
        _confirm(options, "Saved", name, memory.store.search.saved.line(_owner(memory), name))


@app.command
def remove(name: str, /, *, options: Options = DEFAULTS) -> None:
    """Forget one."""
    with options.connect() as memory:
        _confirm(options, "Removed", name, memory.store.search.saved.remove(_owner(memory), name))


@app.command(name="list")
def list_(*, options: Options = DEFAULTS) -> None:
    """Show yours."""
    with options.connect() as memory:
        saved = memory.store.search.saved.all(_owner(memory))
    columns = Column("Name"), Column("Query", wraps=True)
    options.report_table(saved, columns, list(saved.items()), "None yet.")


@app.command
def run(name: str, /, *, limit: Limit = 20, options: Options = DEFAULTS) -> None:
    """Show the facts that one finds now."""
    with options.connect() as memory:
        store, caller = memory.store, memory.caller
        words, where, _, source_id, _ = parse_query_line(
            store.search.saved.line(_owner(memory), name)
        )
        caller = store.searching(caller, source_id)
        if words:
            found = store.search.find(caller, words, where, limit=limit)
            notify(found.notices)
            facts = [hit.fact for hit in found.hits]
        else:
            facts = store.facts.newest(caller, where, limit)
        memory.record("saved_search", name, [fact.id for fact in facts])
    report_facts(options, facts, "No fact matches.")
