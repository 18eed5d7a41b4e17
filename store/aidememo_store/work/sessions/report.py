"""A whole session as one Markdown file for people, such as for an incident review."""

from datetime import tzinfo

from aidememo_store.base import markdown
from aidememo_store.base.ids import short_id
from aidememo_store.base.quoting import quotation
from aidememo_store.base.times import to_datetime
from aidememo_store.memory.sessions.values import LABEL_WIDTH, TICKET_PREFIX, ThreadEntry
from aidememo_store.work.sessions import story
from aidememo_store.work.sessions.timeline import Chapter, Timeline

_KEY_TYPES = {"decision": "Decisions", "lesson": "Lessons", "question": "Questions"}
_SUMMARY_LENGTH = 200


def write_report(timeline: Timeline, tracked: list[str]) -> str:
    """Write the report. `tracked` holds the sections on the session's progress and features."""
    thread, zone = timeline.thread, timeline.thread.zone
    session, written = thread.session, [entry.occurrence for entry in thread.entries]
    ended = max([session.active_at, *(chapter.at for chapter in timeline.chapters)])
    about = {
        "When": f"{_moment(session.created_at, zone)} to {_moment(ended, zone)}",
        "Who": ", ".join(dict.fromkeys(story.who(one.actor_id, one.person) for one in written)),
        "Conversation" if session.conversation else "Ticket": session.source,
        "Source": session.source_id,
        "State": "closed" if session.closed else "open",
        "Session": session.id,
        "Continued from": session.parent_id,
    }
    bullets = (f"- **{name}:** {markdown.inline(text)}" for name, text in about.items() if text)
    stated = [entry.fact for entry in thread.entries if entry.fact.current and not entry.is_ticket]
    return markdown.document(
        f"# {markdown.inline(session.title)}",
        "\n".join(bullets),
        f"```mermaid\n{story.mermaid(timeline.nodes, LABEL_WIDTH)}\n```",
        *(
            markdown.section(
                f"## {title}",
                [
                    f"- {markdown.paragraph(_opening(fact.text))} (`{short_id(fact.id)}`)"
                    for fact in stated
                    if fact.fact_type == fact_type
                ],
            )
            for fact_type, title in _KEY_TYPES.items()
        ),
        *tracked,
        "## Timeline",
        *(part for chapter in timeline.chapters for part in _chapter(chapter, zone)),
    )


def _opening(text: str) -> str:
    first = text.strip().partition("\n")[0].lstrip("# ")
    return first[:_SUMMARY_LENGTH] + " …" * (first[:_SUMMARY_LENGTH] != text.strip())


def _chapter(chapter: Chapter, zone: tzinfo) -> list[str]:
    return [
        f"### {_moment(chapter.at, zone)} · {markdown.inline(chapter.heading)}",
        *map(markdown.paragraph, chapter.remarks),
        *(_fact(entry, zone) for entry in chapter.entries),
    ]


def _fact(entry: ThreadEntry, zone: tzinfo) -> str:
    fact, written = entry
    about = (
        _moment(written.observed_at or written.at, zone),
        fact.superseded_by and f"superseded by {short_id(fact.superseded_by)}",
        *fact.marks,
        ", ".join(fact.entities),
        fact.source,
    )
    kind = "ticket" if entry.is_ticket else fact.label
    heading = f"**{kind}** `{short_id(fact.id)}` · "
    title = f"> **{markdown.inline(fact.title)}**\n>\n" if fact.title else ""
    text = quotation(fact.content.removeprefix(TICKET_PREFIX))
    return f"{heading}{markdown.inline(' · '.join(filter(None, about)))}\n\n{title}{text}"


def _moment(at: int, zone: tzinfo) -> str:
    return f"{to_datetime(at).astimezone(zone):%Y-%m-%d %H:%M %Z}"
