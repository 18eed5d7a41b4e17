"""The `format: "text"` replies: short Markdown outlines that cost an agent fewer tokens."""

from collections import defaultdict
from dataclasses import replace

from aidememo_store.activity.recall.values import AgentContext, Topic
from aidememo_store.base import markdown
from aidememo_store.base.ids import SESSION_PREFIX, short_id
from aidememo_store.memory.facts.values import Fact
from aidememo_store.search.values import Hit

NO_ENTITY = "(no entity)"
_LEARNED_WHEN_TIGHT = 3


def _line(fact: Fact, width: int, *lead: str | None, entities: bool = True) -> str:
    standing = map(markdown.inline, fact.marks)
    marks = " ".join(filter(None, (*lead, None if fact.current else "superseded", *standing)))
    names = markdown.inline(", ".join(fact.entities)) if entities else ""
    label = f"{marks} …{short_id(fact.id)}".lstrip()
    return f"- ({label}) {markdown.inline(fact.text, width)}" + (names and f" _[{names}]_")


def _facts(facts: list[Fact], width: int) -> list[str]:
    return [_line(fact, width, fact.fact_type) for fact in facts]


def _hits(hits: list[Hit], width: int, entities: bool = True) -> list[str]:
    return [
        _line(hit.fact, width, f"{hit.score:.2f}", hit.fact.fact_type, entities=entities)
        for hit in hits
    ]


def _counted(heading: str, lines: list[str]) -> str:
    return markdown.section(f"{heading} ({len(lines)})", lines)


def _notices(notices: list[str]) -> str:
    return "\n".join(f"> {markdown.paragraph(notice)}" for notice in notices)


def search(query: str, search_id: str, hits: list[Hit], notices: list[str], width: int) -> str:
    lines = (
        _line(fact, width, f"{score:.2f}", markdown.inline(fact.source or "", 80), entities=False)
        for fact, score in ((hit.fact, hit.score) for hit in hits)
    )
    heading = f"# search: {markdown.inline(query, 200)}\nsession: {markdown.inline(search_id)}"
    return markdown.document(heading, _notices(notices), "\n".join(lines))


def context(context: AgentContext, width: int, max_bytes: int | None) -> str:
    """Outline the context. Learned lines and a long personalisation give way before the topic."""
    shown, size = [], 0
    for fact in context.personalisation:
        shown.append(line := _line(fact, width, fact.fact_type))
        if max_bytes and (size := size + len(line)) > max_bytes:
            break
    outline = _context(context, width, shown)
    if max_bytes and len(outline.encode()) > max_bytes:
        context = replace(context, learned=context.learned[:_LEARNED_WHEN_TIGHT])
        outline = _context(context, width, shown)
    while max_bytes and shown and len(outline.encode()) > max_bytes:
        shown = shown[: len(shown) * 3 // 4]
        outline = _context(context, width, shown)
    return outline


def _context(context: AgentContext, width: int, personal: list[str]) -> str:
    topic = context.topic
    left_out = len(context.personalisation) - len(personal)
    named = f"topic: {markdown.inline(topic.topic, 200)}" if topic else ""
    return markdown.document(
        "# context" + (named and f" · {named}"),
        _counted("## pinned", _facts(context.pinned, width)),
        _counted("## personalisation", personal),
        f"> {left_out} more preferences, lessons and errors left out; search by fact_type."
        if left_out
        else "",
        _counted("## recent", _facts(context.recent, width)),
        named and f"## {named}",
        _notices(topic.notices if topic else []),
        _counted("### hits", _hits(topic.hits if topic else [], width, entities=False)),
        _counted("### lessons", _facts(context.topic_lessons, width)),
        _counted("### errors", _facts(context.topic_errors, width)),
        learned(context.learned),
    )


def learned(lines: list[str]) -> str:
    return _counted("## learned", [f"- {markdown.inline(line)}" for line in lines])


def query(topic: Topic, hit_sections: list[str], width: int, with_recent: bool) -> str:
    entity = topic.entity
    related = markdown.paragraph(", ".join(other.name for other in topic.related))
    recent = [_line(fact, width, entities=False) for fact in topic.recent if with_recent]
    return markdown.document(
        f"# {markdown.inline(topic.topic, 200)}",
        f"entity: **{markdown.inline(entity.name)}** ({markdown.inline(entity.entity_type)})"
        if entity
        else "",
        _notices([entity.summary] if entity and entity.summary else []),
        _notices(topic.notices),
        *hit_sections,
        markdown.section("## related", [f"- {related}"] if related else []),
        markdown.section("## recent", recent),
    )


def hits_by_fact(topic: Topic, width: int) -> list[str]:
    return [markdown.section("## hits", _hits(topic.hits, width))]


def hits_by_entity(topic: Topic, width: int) -> list[str]:
    groups: dict[str, list[Hit]] = defaultdict(list)
    for hit in topic.hits:
        groups[next(iter(hit.fact.entities), NO_ENTITY)].append(hit)
    first = topic.entity.name if topic.entity else None
    sections = ["## hits by entity"]
    for name in sorted(groups, key=lambda name: name != first):
        hits = groups[name]
        types = ", ".join(sorted({hit.fact.fact_type for hit in hits}))
        heading = f"### {markdown.inline(name)} _({types} · {len(hits)} facts)_"
        sections.append(markdown.section(heading, _hits(hits, width, entities=False)))
    return sections


def hits_by_session(topic: Topic, threads: dict[str, list[Fact]], width: int) -> list[str]:
    sections = [f"## hits by session ({len(threads)} blocks)"]
    for session_id, facts in threads.items():
        hits = [hit for hit in topic.hits if session_id in hit.fact.sessions]
        summary = f"score {hits[0].score:.2f}, {len(facts)} facts, {len(hits)} matched in search"
        heading = f"### session {session_id.removeprefix(SESSION_PREFIX)} _({summary})_"
        sections.append(markdown.section(heading, _facts(facts, width)))
    outside = [hit for hit in topic.hits if threads.keys().isdisjoint(hit.fact.sessions)]
    return [*sections, markdown.section("### other hits", _hits(outside, width))]
