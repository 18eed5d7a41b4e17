"""What the store recalls: a topic, an agent's context, the start of a workflow."""

from collections.abc import Sequence
from datetime import tzinfo

from aidememo_mcp.budget import fit_text
from aidememo_mcp.tool import Json
from aidememo_store.activity.recall.lines import WHOLE, correction_line, excerpt, work_line
from aidememo_store.activity.recall.values import AgentContext, OpenWork, Topic
from aidememo_store.base import markdown
from aidememo_store.base.text import one_line, quoted
from aidememo_store.memory.facts.values import Fact
from aidememo_tui.cli.output import Styled, on_terminal, print_fields, print_markdown, say
from aidememo_tui.cli.views.cells import listed_id
from aidememo_tui.cli.views.facts import print_facts, print_hits

_LINES_PER_SECTION = 5
_PREVIEW = 240


def print_topic(topic: Topic) -> None:
    entity = topic.entity
    print_fields(
        {
            "Topic": Styled(one_line(topic.topic), "heading"),
            "Entity": f"{entity.name} ({entity.entity_type})" if entity else None,
            "Summary": entity.summary if entity else None,
            "Related": ", ".join(other.name for other in topic.related if other != entity),
        }
    )
    _heading("Hits", len(topic.hits))
    print_hits(topic.hits, f"No fact matches {quoted(topic.topic)}.")
    print_section("Recent on this topic", topic.recent)


def print_context(context: AgentContext, zone: tzinfo) -> None:
    say(Styled("Context", "heading"))
    if not print_standing(context, zone):
        say(Styled("Nothing is pinned or recent. Add a fact with 'aidememo fact add'.", "muted"))
    if context.topic:
        say("")
        print_topic(context.topic)
        hits = [hit.fact for hit in context.topic.hits]
        print_section("Lessons on this topic", [f for f in context.topic_lessons if f not in hits])
        print_section("Errors on this topic", [f for f in context.topic_errors if f not in hits])
    if context.learned:
        _heading("Learned from activity", len(context.learned))
        say(*context.learned)


def print_standing(context: AgentContext, zone: tzinfo) -> bool:
    """Print all that does not depend on a topic, each fact once. Returns whether there was any."""
    written = {
        "Corrections": [correction_line(one, zone, WHOLE) for one in context.corrections],
        "Open work": [work_line(one, zone) for one in context.open_work],
    }
    for title, lines in written.items():
        if lines:
            _heading(title, len(lines))
            print_markdown("\n".join(lines) + "\n")
    lists = {
        "Pinned": context.pinned,
        "Rules": context.rules,
        "Preferences, lessons and errors": context.personalisation,
        "Recent": context.recent,
    }
    shown: set[int] = set()
    for title, facts in lists.items():
        print_section(title, [fact for fact in facts if fact.num not in shown])
        shown.update(fact.num for fact in facts)
    if more := ", ".join(f"{count:,} {name}" for name, count in context.unlisted.items()):
        say("", Styled(f"Left out: {more}. See 'aidememo fact list'.", "muted"))
    return bool(shown or any(written.values()))


def _heading(title: str, count: int) -> None:
    say("", Styled(f"{title} ({count})", "heading"))


def print_section(title: str, facts: Sequence[Fact]) -> None:
    if facts:
        _heading(title, len(facts))
        print_facts(facts)


def workflow_page(started: Json, max_chars: int, zone: tzinfo) -> str:
    """Write a started workflow as Markdown. Only what is recalled is cut to fit `max_chars`."""
    about = {
        "source": started["source"],
        "source_id": started["source_id"],
        "ticket_fact": started["ticket_fact_id"],
    }
    # Rendered Markdown would run these lines together.
    line_end = "  \n" if on_terminal() else "\n"
    head = markdown.document(
        f"# workflow start · {markdown.inline(started['title'], _PREVIEW)}",
        f"session: `{started['session_id']}`",
        f"resume environment:\n```sh\n{started['export']}\n```",
        line_end.join(f"{key}: {markdown.inline(value)}" for key, value in about.items() if value),
    )
    added = {
        "corrections": [_corrected(one) for one in started.get("corrections", ())],
        "open work": [work_line(OpenWork(**one), zone) for one in started.get("open_work", ())],
        "rules": [_line(one["id"], one["content"]) for one in started.get("rules", ())],
        "learned": [f"- {markdown.inline(line)}" for line in started.get("learned", ())],
    }
    first, second, *last = (
        markdown.section(f"## {title} ({len(lines)})", lines) for title, lines in added.items()
    )
    recalled = markdown.document(
        first,
        second,
        _recalled("context hits", started["context"]["search"]),
        _recalled("relevant decisions", started["relevant_decisions"]),
        _recalled("prior lessons", started["prior_lessons"]),
        _recalled("prior errors", started["prior_errors"]),
        *last,
    )
    return f"{head}\n{fit_text(recalled, max(max_chars - len(head) - 1, 0))}"


def _line(fact_id: str, content: str) -> str:
    return f"- [{listed_id(fact_id)}] {excerpt(content, _PREVIEW)}"


def _corrected(one: Json) -> str:
    now = f"is now: {one['now']['content']}" if one["now"] else "has been withdrawn"
    return _line(one["told_id"], now)


def _recalled(title: str, hits: list[Json]) -> str:
    lines = (_line(hit["fact_id"], hit["content"]) for hit in hits[:_LINES_PER_SECTION])
    return "\n".join((f"## {title} ({len(hits)})", *lines))
