"""`aidememo entity`."""

from typing import Annotated, Literal

from cyclopts import App, Parameter

from aidememo_mcp import shapes
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import comma_separated, plural, quoted
from aidememo_store.memory.facts.values import FactFilter
from aidememo_store.memory.graph.values import EntityFilter, EntityRevision, Relation, Removal
from aidememo_tui.cli.commands.fact import ADD_DEFAULTS, AddOptions
from aidememo_tui.cli.commands.fact_curation import Commas
from aidememo_tui.cli.files import read_text
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import notify, print_json, say
from aidememo_tui.cli.views.entities import (
    arrow,
    print_entities,
    print_entity,
    print_revisions,
    relation_json,
)
from aidememo_tui.cli.views.facts import print_facts

app = App(name="entity", help_epilogue="")

Name = Annotated[str, Parameter(help="An entity's name, or one of its aliases.")]
Kind = Annotated[str | None, Parameter(name="--type", alias="-t", help="Such as service.")]
RelationType = Annotated[str, Parameter(help="Such as depends_on.")]


@app.command(help_epilogue=examples("entity add PostgreSQL -t technology -a Postgres,pg"))
def add(
    name: Annotated[str, Parameter(help="What to call it.")],
    /,
    *,
    entity_type: Kind = None,
    aliases: Annotated[Commas, Parameter(alias="-a", help="Other names.")] = "",
    tags: Annotated[Commas, Parameter(alias="-g", help="Labels.")] = "",
    source: Annotated[
        str | None, Parameter(name=("--page", "--source", "-s"), help="The page about it.")
    ] = None,
    options: AddOptions = ADD_DEFAULTS,
) -> None:
    """Add an entity. A fact that names one adds it too."""
    with options.connect() as memory:
        entity = memory.store.graph.add(
            memory.caller,
            name,
            entity_type,
            comma_separated(aliases),
            tags=comma_separated(tags),
            source_page=source,
        )
    options.report(shapes.entity(entity), f"Added entity '{entity.name}' with ID {entity.id}")


@app.command(help_epilogue=examples("entity get Redis"))
def get(name: Name, /, *, options: Options = DEFAULTS) -> None:
    """Show an entity's fields."""
    with options.connect() as memory:
        entity = memory.store.graph.get(memory.caller, name)
    options.show(entity, shapes.entity, print_entity)


@app.command(help_epilogue=examples("entity show Redis -n 10"))
def show(
    name: Name,
    /,
    *,
    recent: Annotated[int, Parameter(alias="-n", help="How many facts to show.")] = 5,
    options: Options = DEFAULTS,
) -> None:
    """Show an entity with its relations and newest facts."""
    with options.connect() as memory:
        store, caller = memory.store, memory.caller
        around = store.graph.traverse(caller, name, 1, "both")
        entity, relations = around.entities[0], around.relations
        where = FactFilter(entity=entity.name, current_only=False)
        facts = store.facts.newest(caller, where, recent)
        memory.record("entity_show", entity.name, [fact.id for fact in facts])
        if options.json:
            print_json(
                {
                    "entity": shapes.entity(entity),
                    "recent_facts": list(map(shapes.fact, facts)),
                    "relations": list(map(relation_json, relations)),
                }
            )
        else:
            print_entity(entity, relations)
            say("")
            print_facts(facts, "No facts about it yet.")


@app.command(name="list", help_epilogue=examples("entity list --sort fact-count -l 20"))
def list_entities(
    *,
    sort: Annotated[
        Literal["name", "fact-count", "updated-at"], Parameter(help="The order.")
    ] = "updated-at",
    entity_type: Kind = None,
    min_facts: Annotated[int, Parameter(help="Only those with this many facts.")] = 0,
    limit: Annotated[int | None, Parameter(alias="-l", help="How many to show at most.")] = None,
    options: Options = DEFAULTS,
) -> None:
    """List entities with their types and fact counts."""
    where = EntityFilter(entity_type=entity_type, min_facts=min_facts)
    if (entity_type or "").lower() in ("session", "handoff"):
        notify(["sessions and handoffs are not entities; see 'session list' and 'handoff board'"])
    with options.connect() as memory:
        entities = memory.store.graph.first(memory.caller, where, sort, limit)
    options.show_each(entities, shapes.entity_summary, print_entities)


@app.command(help_epilogue=examples("entity history Redis"))
def history(name: Name, /, *, options: Options = DEFAULTS) -> None:
    """Show what renaming, describing and merging have overwritten."""
    with options.connect() as memory:
        revisions = memory.store.graph.history(memory.caller, name)
    options.show_each(revisions, EntityRevision._asdict, print_revisions)


@app.command(help_epilogue=examples("entity rename Postgres PostgreSQL"))
def rename(
    old: Name,
    new: Annotated[str, Parameter(help="Its new name.")],
    /,
    *,
    options: Options = DEFAULTS,
) -> None:
    """Rename an entity in your source; the old name stays as an alias."""
    with options.connect() as memory:
        entity = memory.store.graph.rename(memory.caller, old, new)
    options.report(shapes.entity(entity), f"Renamed {quoted(old)} to {quoted(entity.name)}")


@app.command(help_epilogue=examples("entity alias PostgreSQL pg"))
def alias(
    name: Name,
    alias: Annotated[str, Parameter(help="A further name for it.")],
    /,
    *,
    options: Options = DEFAULTS,
) -> None:
    """Give an entity a further name."""
    with options.connect() as memory:
        entity = memory.store.graph.alias(memory.caller, name, alias)
    options.report(shapes.entity(entity), f"Added an alias to {quoted(entity.name)}")


@app.command(help_epilogue=examples("entity describe Redis 'The job queue' -t service"))
def describe(
    name: Name,
    text: Annotated[str | None, Parameter(help="Its summary.")] = None,
    /,
    *,
    entity_type: Kind = None,
    tags: Annotated[str | None, Parameter(alias="-g", metavar="A,B", help="Its tags.")] = None,
    from_stdin: Annotated[bool, Parameter(help="Read the summary from stdin.")] = False,
    clear: Annotated[bool, Parameter(help="Remove the summary.")] = False,
    options: Options = DEFAULTS,
) -> None:
    """Set an entity's summary, type or tags. 'entity history' keeps the old ones."""
    given = (text is not None) + from_stdin + clear
    if given > 1 or not (given or entity_type or tags is not None):
        raise InvalidInput("give one of TEXT, --from-stdin and --clear, or give --type or --tags")
    summary = read_text(None) if from_stdin else "" if clear else text
    with options.connect() as memory:
        labels = None if tags is None else comma_separated(tags)
        entity = memory.store.graph.describe(memory.caller, name, entity_type, summary, tags=labels)
    options.report(shapes.entity(entity), f"Updated {quoted(entity.name)}")


@app.command(help_epilogue=examples("entity merge Postgress PostgreSQL --operator"))
def merge(name: Name, into: Name, /, *, options: Options = DEFAULTS) -> None:
    """Give one entity's facts, relations and names to another, in your source."""
    with options.connect() as memory:
        gone, kept, relations, _ = memory.store.graph.merge(memory.caller, name, into)
    moved = f"{plural(gone.fact_count, 'fact')} and {plural(relations, 'relation')}"
    options.report(
        {"merged": gone.name, "into": kept.name, "facts": gone.fact_count, "relations": relations},
        f"Merged {quoted(gone.name)} into {quoted(kept.name)}: {moved}",
    )


@app.command(help_epilogue=examples("entity delete Reddis"))
def delete(name: Name, /, *, options: Options = DEFAULTS) -> None:
    """Take an entity and its relations out of your source. Its facts stay."""
    with options.connect() as memory:
        removal = memory.store.graph.delete(memory.caller, name)
    _report_removal(options, "Deleted", removal, "; 'aidememo entity restore' brings it back")


@app.command(help_epilogue=examples("entity restore Reddis"))
def restore(name: Name, /, *, options: Options = DEFAULTS) -> None:
    """Bring back a deleted entity, with its relations and its links to facts."""
    with options.connect() as memory:
        removal = memory.store.graph.restore(memory.caller, name)
    _report_removal(options, "Restored", removal)


@app.command(help_epilogue=examples("entity relate Worker depends_on Redis --evidence worker.py"))
def relate(
    origin: Name,
    relation: RelationType,
    target: Name,
    /,
    *,
    evidence: Annotated[tuple[str, ...], Parameter(help="A citation. Repeat it for more.")] = (),
    options: Options = DEFAULTS,
) -> None:
    """Record a relation from one entity to another."""
    with options.connect() as memory:
        memory.store.graph.relate(memory.caller, origin, relation, target, evidence)
    _report_relation(options, "Added", Relation(origin, relation, target))


@app.command(help_epilogue=examples("entity unrelate Worker depends_on Redis"))
def unrelate(
    origin: Name, relation: RelationType, target: Name, /, *, options: Options = DEFAULTS
) -> None:
    """Remove a relation."""
    with options.connect() as memory:
        memory.store.graph.unrelate(memory.caller, origin, relation, target)
    _report_relation(options, "Removed", Relation(origin, relation, target))


def _report_relation(options: Options, verb: str, relation: Relation) -> None:
    options.report(relation_json(relation), f"{verb} {arrow(relation)}")


def _report_removal(options: Options, verb: str, removal: Removal, hint: str = "") -> None:
    links = f"{plural(removal.relations, 'relation')} and {plural(removal.facts, 'fact link')}"
    options.report(removal._asdict(), f"{verb} entity {quoted(removal.name)} with {links}{hint}")
