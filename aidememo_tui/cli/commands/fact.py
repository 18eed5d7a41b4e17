"""`aidememo fact`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_mcp import shapes
from aidememo_mcp.connection import Connection
from aidememo_store.errors import InvalidInput
from aidememo_store.facts.types import FactType
from aidememo_store.facts.values import Draft, Fact, FactFilter
from aidememo_store.text import plural
from aidememo_tui.cli.calls import call_tool
from aidememo_tui.cli.filters import NO_FILTERS, Filters, When
from aidememo_tui.cli.options import DEFAULTS, GLOBAL, STORE, Limit, Options, examples
from aidememo_tui.cli.output import notify, print_json, say
from aidememo_tui.cli.views.facts import print_added, print_fact, print_facts, print_history

app = App(name="fact", help_epilogue="")

FactId = Annotated[str, Parameter(name="ID", help="Whole, short, or a unique prefix.")]
FactIds = Annotated[str, Parameter(name="ID", help="The facts.")]
Commas = Annotated[str, Parameter(metavar="A,B")]


@Parameter(name="*", group=GLOBAL, allow_repeating=True)
@dataclass(frozen=True, kw_only=True)
class AddOptions(Options):
    """After `fact add`, `-s` is `--source`."""

    store: Annotated[str | None, STORE] = None


_ADD_DEFAULTS = AddOptions()


@app.command(
    help_epilogue=examples("fact add 'The timeout was DNS, not the pool' -t lesson -e Redis,DNS")
)
def add(
    content: str,
    /,
    *,
    fact_type: Annotated[
        str | None,
        Parameter(name=("--type", "-t"), help=f"{', '.join(FactType)}. Default: from its wording."),
    ] = None,
    entities: Annotated[Commas, Parameter(alias="-e")] = "",
    tags: Annotated[Commas, Parameter(alias="-g")] = "",
    source: Annotated[str | None, Parameter(alias="-s")] = None,
    confidence: Annotated[float | None, Parameter(alias="-c")] = None,
    observed_at: When = None,
    session: str | None = None,
    supersedes: str | None = None,
    options: AddOptions = _ADD_DEFAULTS,
) -> None:
    """Remember one self-contained statement.

    Args:
        content: The statement.
        entities: What it is about.
        tags: Labels to filter by.
        source: A citation, such as a ticket or a file.
        confidence: From 0 to 1.
        observed_at: When it happened.
        session: Default: AIDEMEMO_SESSION_ID.
        supersedes: Id of the fact that it replaces.
    """
    draft = Draft(
        content, fact_type, _split(entities), _split(tags), source, confidence, observed_at, session
    )
    with options.connect() as memory:
        if options.json:
            reply = call_tool(memory, "fact_add", **asdict(draft), supersedes=supersedes)
            print_json(reply)
            return
        # The tool also looks for a similar fact, which loads the search index and NumPy.
        added = memory.store.facts.add(memory.caller, draft, supersedes)
        new = added.new_entities
        notify(added.notices)
        print_added(
            added, memory.store.graph.similar(memory.caller, new) if new else {}, supersedes
        )


@app.command
def get(fact_id: FactId, /, *, options: Options = DEFAULTS) -> None:
    """Show one whole fact."""
    with options.connect() as memory:
        fact = memory.store.facts.get(memory.caller, fact_id)
        if options.json:
            print_json(shapes.fact(fact))
        else:
            print_fact(memory.store, fact)


@app.command(name="list", help_epilogue=examples("fact list --type lesson,error --last 7d"))
def list_facts(
    *,
    limit: Annotated[int | None, Parameter(alias="-l", help="Default: all of them.")] = None,
    filters: Filters = NO_FILTERS,
    options: Options = DEFAULTS,
) -> None:
    """List facts, newest first, superseded ones included."""
    with options.connect() as memory:
        facts = memory.store.facts.newest(memory.caller, filters.where(current_only=False), limit)
        empty = "No facts yet. Add one with 'aidememo fact add'."
        _list(memory, options, facts, empty if filters == NO_FILTERS else "No fact matches.")


@app.command
def history(fact_id: FactId, /, *, options: Options = DEFAULTS) -> None:
    """Show every version of a fact, and of those before and after it."""
    with options.connect() as memory:
        versions = memory.store.facts.history(memory.caller, fact_id)
        if options.json:
            print_json(list(map(asdict, versions)))
        else:
            print_history(memory.store, versions)


@app.command
def supersede(old: str, new: str, /, *, options: Options = DEFAULTS) -> None:
    """Retire a fact in favour of another.

    Args:
        old: Id of the fact to retire.
        new: Id of the fact that replaces it.
    """
    with options.connect() as memory:
        fact = memory.store.facts.supersede(memory.caller, old, new)
    _confirm(options, fact, f"Superseded {fact.id} by {fact.superseded_by}")


@app.command
def pin(fact_id: FactId, /, *, options: Options = DEFAULTS) -> None:
    """Keep a fact in every agent's context."""
    with options.connect() as memory:
        fact = memory.store.facts.pin(memory.caller, fact_id)
    _confirm(options, fact, f"Pinned fact {fact.id}")


@app.command
def unpin(fact_id: FactId, /, *, options: Options = DEFAULTS) -> None:
    """Stop keeping a fact in every agent's context."""
    with options.connect() as memory:
        fact = memory.store.facts.pin(memory.caller, fact_id, pinned=False)
    _confirm(options, fact, f"Unpinned fact {fact.id}")


@app.command
def pinned(*, limit: Limit = 20, options: Options = DEFAULTS) -> None:
    """List the pinned facts."""
    with options.connect() as memory:
        facts = memory.store.facts.newest(memory.caller, FactFilter(pinned=True), limit)
        _list(memory, options, facts, "Nothing is pinned. Pin a fact with 'aidememo fact pin ID'.")


@app.command
def feedback(
    fact_id: FactId,
    /,
    *,
    helpful: Annotated[bool, Parameter(help="Up. Without this flag, down.")] = False,
    options: Options = DEFAULTS,
) -> None:
    """Move a fact up or down in later searches."""
    with options.connect() as memory:
        fact = memory.store.facts.give_feedback(memory.caller, fact_id, helpful)
    verdict = "helpful" if helpful else "not helpful"
    _confirm(options, fact, f"Marked fact {fact.id} {verdict}; relevance is {fact.relevance:.2f}")


MoreIds = Annotated[Commas, Parameter(help="The same, with commas.")]


@app.command
def archive(*fact_ids: FactIds, ids: MoreIds = "", options: Options = DEFAULTS) -> None:
    """Take facts out of lists, searches and totals."""
    _move(options, [*fact_ids, *_split(ids)], archived=True)


@app.command
def unarchive(*fact_ids: FactIds, ids: MoreIds = "", options: Options = DEFAULTS) -> None:
    """Bring archived facts back."""
    _move(options, [*fact_ids, *_split(ids)], archived=False)


def _move(options: Options, ids: list[str], archived: bool) -> None:
    if not ids:
        raise InvalidInput("name the facts: ID... or --ids A,B")
    with options.connect() as memory:
        facts, caller = memory.store.facts, memory.caller
        # Every id is looked up first, so that a wrong one changes nothing.
        named = {fact.id: fact for fact in (facts.get(caller, fact_id) for fact_id in ids)}
        moving = [fact.id for fact in named.values() if (fact.archived_at is None) == archived]
        for fact_id in moving:
            facts.archive(caller, fact_id, archived)
    if options.json:
        print_json({"moved": len(moving), "ids": moving})
    else:
        say(f"{'Archived' if archived else 'Unarchived'} {plural(len(moving), 'fact')}")


def _split(commas: str) -> list[str]:
    return [part.strip() for part in commas.split(",") if part.strip()]


def _list(memory: Connection, options: Options, facts: Sequence[Fact], when_empty: str) -> None:
    if options.json:
        print_json(list(map(shapes.fact, facts)))
    else:
        print_facts(memory.store, facts, when_empty)


def _confirm(options: Options, fact: Fact, message: str) -> None:
    if options.json:
        print_json(shapes.fact(fact))
    else:
        say(message)
