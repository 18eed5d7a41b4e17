"""The `format: "text"` replies: short Markdown outlines that cost an agent fewer tokens."""

from collections import defaultdict
from datetime import tzinfo
from typing import NamedTuple, Self

from aidememo_mcp.parameters import Arguments
from aidememo_mcp.tool import Call
from aidememo_store.activity.recall.lines import WHOLE, fact_line
from aidememo_store.activity.recall.values import Topic
from aidememo_store.base import markdown
from aidememo_store.base.ids import SESSION_PREFIX
from aidememo_store.memory.facts.describing import code_of
from aidememo_store.memory.facts.values import Fact
from aidememo_store.search.values import Hit

NO_ENTITY = "(no entity)"


class Style(NamedTuple):
    zone: tzinfo
    width: int = WHOLE

    @classmethod
    def of(cls, call: Call, args: Arguments) -> Self:
        width = getattr(args, "preview_chars", None)
        return cls(call.store.zone(), WHOLE if width is None else width)


def fact_lines(facts: list[Fact], style: Style) -> list[str]:
    return [fact_line(fact, *style, fact.fact_type) for fact in facts]


def _hits(hits: list[Hit], style: Style, entities: bool = True) -> list[str]:
    return [
        fact_line(hit.fact, *style, f"{hit.score:.2f}", hit.fact.fact_type, entities=entities)
        for hit in hits
    ]


def fact_list(heading: str, facts: list[Fact], style: Style) -> str:
    return markdown.document(f"# {heading} ({len(facts)})", "\n".join(fact_lines(facts, style)))


def whole_fact(fact: Fact, zone: tzinfo) -> str:
    line, code = fact_line(fact, zone, WHOLE, fact.fact_type), code_of(fact)
    details = {
        "citation": fact.source,
        "tags": ", ".join(fact.tags),
        "sessions": ", ".join(fact.sessions),
        "superseded by": fact.superseded_by,
        **code,
        "cites": ", ".join(code.get("cites", ())),
    }
    bullets = (f"  - {key}: {markdown.inline(str(text))}" for key, text in details.items() if text)
    is_whole = len(fact.text) <= WHOLE and "\n" not in fact.content
    return markdown.document(
        "\n".join((line, *bullets)), "" if is_whole else markdown.block(fact.content)
    )


def _notices(notices: list[str]) -> str:
    return "\n".join(f"> {markdown.paragraph(notice)}" for notice in notices)


def search(query: str, search_id: str, hits: list[Hit], notices: list[str], style: Style) -> str:
    lines = (
        fact_line(fact, *style, f"{score:.2f}", markdown.inline(fact.source or "", 80).rstrip("…"))
        for fact, score in ((hit.fact, hit.score) for hit in hits)
    )
    heading = f"# search: {markdown.inline(query, 200)}\nsession: {markdown.inline(search_id)}"
    return markdown.document(heading, _notices(notices), "\n".join(lines))


def query(topic: Topic, hit_sections: list[str], style: Style, with_recent: bool) -> str:
    entity = topic.entity
    related = markdown.paragraph(", ".join(other.name for other in topic.related))
    recent = [fact_line(fact, *style, entities=False) for fact in topic.recent if with_recent]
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


def hits_by_fact(topic: Topic, style: Style) -> list[str]:
    return [markdown.section("## hits", _hits(topic.hits, style))]


def hits_by_entity(topic: Topic, style: Style) -> list[str]:
    groups: dict[str, list[Hit]] = defaultdict(list)
    for hit in topic.hits:
        groups[next(iter(hit.fact.entities), NO_ENTITY)].append(hit)
    first = topic.entity.name if topic.entity else None
    sections = ["## hits by entity"]
    for name in sorted(groups, key=lambda name: name != first):
        hits = groups[name]
        types = ", ".join(sorted({hit.fact.fact_type for hit in hits}))
        heading = f"### {markdown.inline(name)} _({types} · {len(hits)} facts)_"
        sections.append(markdown.section(heading, _hits(hits, style, entities=False)))
    return sections


def hits_by_session(topic: Topic, threads: dict[str, list[Fact]], style: Style) -> list[str]:
    sections = [f"## hits by session ({len(threads)} blocks)"]
    for session_id, facts in threads.items():
        hits = [hit for hit in topic.hits if session_id in hit.fact.sessions]
        summary = f"score {hits[0].score:.2f}, {len(facts)} facts, {len(hits)} matched in search"
        heading = f"### session {session_id.removeprefix(SESSION_PREFIX)} _({summary})_"
        sections.append(markdown.section(heading, fact_lines(facts, style)))
    outside = [hit for hit in topic.hits if threads.keys().isdisjoint(hit.fact.sessions)]
    return [*sections, markdown.section("### other hits", _hits(outside, style))]
