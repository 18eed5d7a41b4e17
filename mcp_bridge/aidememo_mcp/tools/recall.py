"""aidememo_context, aidememo_query and aidememo_profile_export."""

from dataclasses import replace

from aidememo_mcp import budget, outlines, shapes
from aidememo_mcp.briefing import RULES_IN_JSON, briefing_parameters, in_json, in_text, per_type
from aidememo_mcp.filters import FILTERS
from aidememo_mcp.parameters import REQUIRED, Arguments, choice, count, flag, text
from aidememo_mcp.tool import Call, Json, Reply, operation, tool, with_notices
from aidememo_mcp.tools.search import FORMATS, compact_length
from aidememo_store.activity.recall.values import (
    PINNED_FACTS,
    PROFILE_FACTS,
    AgentContext,
    QueryMode,
    Topic,
)
from aidememo_store.base import markdown
from aidememo_store.memory.facts.values import Fact, FactFilter

_SESSION_BLOCKS, _FACTS_PER_BLOCK = 20, 200


def query_lists(result: Json) -> dict[str, list[Json]]:
    """The lists of a QueryResult, least important first."""
    return {name: result[name] for name in ("related", "recent_facts", "search")}


def _topic_facts(topic: Topic) -> list[str]:
    return [hit.fact.id for hit in topic.hits] + [fact.id for fact in topic.recent]


def _context_facts(known: AgentContext) -> list[str]:
    general = [
        fact.id for fact in known.pinned + known.rules + known.personalisation + known.recent
    ]
    prior = [fact.id for fact in known.topic_lessons + known.topic_errors]
    return general + (_topic_facts(known.topic) if known.topic else []) + prior


def _recall_context(call: Call, args: Arguments) -> AgentContext:
    return call.store.activity.recall.context(
        call.caller,
        args.topic,
        limit=args.limit,
        pinned_limit=args.pinned_limit,
        recent_limit=args.recent_limit,
        recent_days=args.recent_days,
        depth=args.depth,
        keywords_only=args.bm25_only,
        per_type=per_type(args),
        client=call.client,
    )


@operation(
    "Start a turn: corrections, open work, rules and what bears on a topic. In text, a later call "
    "sends only what is new.",
    _recall_context,
    _context_facts,
    read_only=True,
    topic=text(),
    limit=count(default=10),
    pinned_limit=count(default=PINNED_FACTS, listed=False),
    recent_limit=count(default=10, listed=False),
    recent_days=count(default=7, listed=False),
    depth=count(default=2, listed=False),
    **briefing_parameters("max_chars", "all"),
    bm25_only=flag(listed=False),
    no_global=FILTERS["no_global"],
)
def context(call: Call, args: Arguments, known: AgentContext) -> Reply:
    if args.format == "text":
        named = f" · topic: {markdown.inline(known.topic.topic, 80)}" if known.topic else ""
        return in_text(call, args, known, f"# context{named}")
    now = call.store.clock()

    def slim(facts: list[Fact]) -> list[Json]:
        return [shapes.slim_fact(fact, now) for fact in facts]

    reply: Json = {
        **shapes.briefed(known, RULES_IN_JSON),
        "pinned": slim(known.pinned),
        "personalisation": list(map(shapes.personal_fact, known.personalisation)),
        "recent": slim(known.recent),
    }
    general, topical = ("learned", "recent", "personalisation", "rules", "pinned"), {}
    if known.topic:
        result = shapes.query_result(known.topic)
        topical = {
            "topic_lessons": slim(known.topic_lessons),
            "topic_errors": slim(known.topic_errors),
        }
        reply["topic"] = {"topic": known.topic.topic, "query_result": result, **topical}
        reply = with_notices(reply, known.topic.notices)
        topical |= query_lists(result)
    return in_json(call, reply, general, topical, args.max_chars)


def _recall_topic(call: Call, args: Arguments, recent_since: str | None = None) -> Topic:
    return call.store.activity.recall.query(
        call.caller,
        args.topic,
        FactFilter(current_only=args.current_only, files=(args.file,) if args.file else ()),
        limit=args.limit,
        depth=args.depth,
        recent_limit=args.recent_limit,
        recent_since=recent_since,
        mode=QueryMode(args.mode),
        keywords_only=args.bm25_only,
    )


@operation(
    "All about one topic: hits and, for an entity, its relations and recent facts.",
    _recall_topic,
    _topic_facts,
    read_only=True,
    topic=text(default=REQUIRED),
    limit=count(default=10),
    depth=count(default=2),
    recent_limit=count(default=10, listed=False),
    mode=replace(
        choice(tuple(QueryMode), default="hybrid"), read=lambda v: QueryMode.parse(str(v))
    ),
    current_only=flag(default=True),
    file=FILTERS["file"],
    level=choice(("fact", "entity", "session"), "Grouping of text", "fact"),
    bm25_only=flag(listed=False),
    no_global=FILTERS["no_global"],
    **FORMATS,
)
def query(call: Call, args: Arguments, topic: Topic) -> Reply:
    max_bytes = args.max_chars or call.max_bytes
    if args.format == "text":
        sections = _hit_sections(call, topic, args, style := outlines.Style.of(call, args))
        outline = outlines.query(topic, sections, style, args.level == "fact")
        return budget.fit_text(outline, max_bytes)
    result = shapes.query_result(topic)
    if args.format == "compact":
        budget.preview(result["search"] + result["recent_facts"], compact_length(args))
    return budget.fit(with_notices(result, topic.notices), query_lists(result), max_bytes)


def _hit_sections(call: Call, topic: Topic, args: Arguments, style: outlines.Style) -> list[str]:
    if args.level == "fact":
        return outlines.hits_by_fact(topic, style)
    if args.level == "entity":
        return outlines.hits_by_entity(topic, style)
    sessions = dict.fromkeys(session for hit in topic.hits for session in hit.fact.sessions)
    threads = {
        session: call.store.facts.newest(
            call.caller,
            FactFilter(session=session, current_only=args.current_only),
            _FACTS_PER_BLOCK,
        )[::-1]
        for session in list(sessions)[:_SESSION_BLOCKS]
    }
    return outlines.hits_by_session(topic, threads, style)


@tool(
    "The project's rules and lessons as one cited Markdown page.",
    read_only=True,
    limit=count(default=PROFILE_FACTS),
    include_sessions=flag(),
)
def profile_export(call: Call, args: Arguments) -> Reply:
    profile = call.store.activity.recall.profile(call.caller, args.limit, args.include_sessions)
    room = call.artifact_bytes
    while room and profile.fact_count and len(profile.markdown.encode()) > room:
        fewer = profile.fact_count * 3 // 4
        profile = call.store.activity.recall.profile(call.caller, fewer, args.include_sessions)
    return shapes.artifact(
        "project_profile",
        profile.markdown,
        source_id=call.caller.view.source_id,
        fact_count=profile.fact_count,
        entity_count=profile.entity_count,
    )
