"""The tools for entities and their relations."""

from dataclasses import replace

from aidememo_mcp import budget, shapes
from aidememo_mcp.parameters import REQUIRED, Arguments, choice, count, text, texts
from aidememo_mcp.tool import Call, Reply, destructive, following_handoffs, tool
from aidememo_store.base.ids import SESSION_PREFIX
from aidememo_store.base.text import quoted
from aidememo_store.memory.graph.values import EntityFilter

NAME = text(default=REQUIRED)
_DIRECTION = choice(("forward", "reverse", "both"), default="forward")
_BYTES_PER_ENTITY = 500
_OTHER_SPELLINGS = {"back": "reverse", "backward": "reverse"}


@tool("An entity's type, aliases, tags and summary.", read_only=True, name=NAME)
def entity_get(call: Call, args: Arguments) -> Reply:
    name = args.name.strip()
    if name.startswith(SESSION_PREFIX) and not call.store.graph.knows(call.caller, name):
        # In AideMemo a session is an entity, with its topic as its page.
        session = call.store.sessions.get(call.caller, name)
        return {"name": session.id, "type": "session", "source_page": session.topic}
    entity = call.store.graph.get(call.caller, name)
    when_set = shapes.only(shapes.entity(entity), "aliases", "tags", "summary", "source_page")
    return {
        "name": entity.name,
        "type": entity.entity_type,
        "facts": entity.fact_count,
        **{key: value for key, value in when_set.items() if value},
    }


@tool(
    "Page through entities, the latest changed first.",
    read_only=True,
    type=text(),
    limit=count(default=20),
    offset=count(default=0),
)
def entity_list(call: Call, args: Arguments) -> Reply:
    listing = call.store.graph.listing(
        call.caller, EntityFilter(entity_type=args.type), "updated-at"
    )
    end = args.offset + args.limit
    entities = [
        shapes.counted_entity(entity) | ({"tags": entity.tags} if entity.tags else {})
        for entity in listing.entities[args.offset : end]
    ]
    more = args.offset < end < listing.matching
    return budget.page("entities", entities, args.offset, more, call.max_bytes)


@destructive
@following_handoffs
@tool(
    "Replace an entity's summary in your source.",
    read_only=False,
    name=NAME,
    summary=text("Empty clears it", REQUIRED),
)
def entity_describe(call: Call, args: Arguments) -> Reply:
    entity = call.store.graph.describe(call.caller, args.name, summary=args.summary)
    return f"{'Updated' if entity.summary else 'Cleared'} the summary of {quoted(entity.name)}."


@destructive
@tool(
    "Add or remove a relation between two existing entities.",
    read_only=False,
    action=choice(("add", "remove"), default="add"),
    **{"from": NAME},
    relation_type=text("Such as depends_on", REQUIRED),
    to=NAME,
    evidence=texts("Citations or fact ids"),
)
def relation(call: Call, args: Arguments) -> Reply:
    graph, ends = call.store.graph, (getattr(args, "from"), args.relation_type, args.to)
    writer = call.receiver(args.actor_id, args.source_id)
    if args.action == "add":
        changed = graph.relate(writer, *ends, args.evidence)
    else:
        graph.unrelate(writer, *ends)
        changed = True
    named = dict(zip(("from", "relation_type", "to"), ends, strict=True))
    return {"action": args.action, **named, "changed": changed}


@tool(
    "The entities and relations within some steps of an entity, nearest first.",
    read_only=True,
    entity=NAME,
    depth=count(default=2),
    direction=replace(
        _DIRECTION,
        read=lambda name: _DIRECTION.read(_OTHER_SPELLINGS.get(str(name).strip().lower(), name)),
    ),
)
def traverse(call: Call, args: Arguments) -> Reply:
    # Cut by distance first, so that the entities which are shown keep their relations.
    limit = call.max_bytes and call.max_bytes // _BYTES_PER_ENTITY
    reached = call.store.graph.traverse(call.caller, args.entity, args.depth, args.direction, limit)
    reply, hint = shapes.traversal(reached), "Lower depth, or start from a later entity."
    if reached.omitted:
        reply["notices"] = [f"The {reached.omitted:,} furthest entities are left out. {hint}"]
    return budget.fit(reply, shapes.only(reply, "relations", "entities"), call.max_bytes, hint)


@tool(
    "The shortest chain of relations from one entity to another, or null.",
    read_only=True,
    **{"from": NAME},
    to=NAME,
)
def path(call: Call, args: Arguments) -> Reply:
    origin = getattr(args, "from")
    edges = call.store.graph.path(call.caller, origin, args.to)
    steps = list(map(shapes.step, edges or ()))
    reply = {"from": origin, "to": args.to, "path": None if edges is None else steps}
    return budget.fit(reply, {"path": steps}, call.max_bytes, "Ask again from the last step.")
