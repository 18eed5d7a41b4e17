"""What the store recalls: a topic, an agent's context, the start of a workflow."""

from collections.abc import Sequence

from aidememo_mcp import outlines
from aidememo_mcp.budget import fit_text
from aidememo_mcp.tool import Json
from aidememo_store.activity.recall.values import AgentContext, Topic
from aidememo_store.base import markdown
from aidememo_store.base.text import one_line, quoted
from aidememo_store.memory.facts.values import Fact
from aidememo_tui.cli.output import Styled, on_terminal, print_fields, say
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


def print_context(context: AgentContext) -> None:
    say(Styled("Context", "heading"))
    if not (context.pinned or context.personalisation or context.recent):
        say(Styled("Nothing is pinned or recent. Add a fact with 'aidememo fact add'.", "muted"))
    print_section("Pinned", context.pinned)
    print_section("Preferences, lessons and errors", context.personalisation)
    print_section("Recent", context.recent)
    if context.topic:
        say("")
        print_topic(context.topic)
        print_section("Lessons on this topic", context.topic_lessons)
        print_section("Errors on this topic", context.topic_errors)
    if context.learned:
        _heading("Learned from activity", len(context.learned))
        say(*context.learned)


def _heading(title: str, count: int) -> None:
    say("", Styled(f"{title} ({count})", "heading"))


def print_section(title: str, facts: Sequence[Fact]) -> None:
    if facts:
        _heading(title, len(facts))
        print_facts(facts)


def workflow_page(started: Json, max_chars: int) -> str:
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
    recalled = markdown.document(
        _recalled("context hits", started["context"]["search"]),
        _recalled("relevant decisions", started["relevant_decisions"]),
        _recalled("prior lessons", started["prior_lessons"]),
        _recalled("prior errors", started["prior_errors"]),
        outlines.learned(started.get("learned", [])),
    )
    return f"{head}\n{fit_text(recalled, max(max_chars - len(head) - 1, 0))}"


def _recalled(title: str, hits: list[Json]) -> str:
    lines = (
        f"- [{listed_id(hit['fact_id'])}] {markdown.inline(hit['content'], _PREVIEW)}"
        for hit in hits[:_LINES_PER_SECTION]
    )
    return "\n".join((f"## {title} ({len(hits)})", *lines))
