"""The session canvas: the Markdown that agents receive and the workbench draws."""

from datetime import tzinfo

from aidememo_store.base import markdown
from aidememo_store.base.text import shorten
from aidememo_store.base.times import rfc3339
from aidememo_store.memory.sessions.thread import fit_thread
from aidememo_store.memory.sessions.values import LABEL_WIDTH, Canvas, Thread, ThreadEntry
from aidememo_store.work.handoffs.values import HandoffEvent
from aidememo_store.work.sessions import story

_SHARE_OF_BUDGET_PER_FACT = 8
_SUBAGENTS_NAMED = 10


def draw_canvas(
    thread: Thread,
    events: list[HandoffEvent],
    tracked: list[str],
    max_bytes: int | None,
) -> Canvas:
    """Write a session's canvas. `tracked` holds the sections on its progress and features."""
    nodes = story.tell(thread, events)
    diagram = story.mermaid(nodes, LABEL_WIDTH)
    longest = max_bytes and max_bytes // _SHARE_OF_BUDGET_PER_FACT
    thread, text = fit_thread(
        thread, lambda shown: _render(shown, tracked, diagram, longest), max_bytes
    )
    return Canvas(thread.session, [entry.fact for entry in thread.entries], thread.omitted, text)


def omission_notice(thread: Thread) -> str:
    if not thread.omitted:
        return ""
    session = thread.session
    command = "session export" if session.conversation else "fact list --session"
    return (
        f"{story.counted([], thread.omitted, bool(session.conversation), 'earlier')} left out. "
        f"Raise the limit, search the session, or run `aidememo {command} {session.id}`."
    )


def _render(thread: Thread, tracked: list[str], diagram: str, longest: int | None) -> str:
    session = thread.session
    header = [
        f"session: `{session.id}`",
        f"topic: {markdown.inline(session.topic)}",
        session.parent_id and f"continued from: `{session.parent_id}`",
        f"facts: {sum(not entry.fact.turn for entry in thread.entries)}",
        *(
            f"subagent: `{one.id}` {markdown.inline(one.title)}"
            for one in thread.subagents[-_SUBAGENTS_NAMED:]
        ),
        "state: closed; adding a fact reopens it" if session.closed else None,
    ]
    numbered = enumerate(thread.entries, thread.omitted + 1)
    return markdown.document(
        "# AideMemo Session Canvas",
        *filter(None, header),
        "> A read-only view of stored facts. To change it, add or supersede a fact.",
        *tracked,
        "## Mermaid Canvas",
        f"```mermaid\n{diagram}\n```",
        "## Evidence Thread",
        omission_notice(thread),
        *(_evidence(number, entry, longest, thread.zone) for number, entry in numbered),
    )


def _evidence(number: int, entry: ThreadEntry, longest: int | None, zone: tzinfo) -> str:
    fact, occurrence = entry
    details = {
        "time": rfc3339(
            occurrence.at if occurrence.observed_at is None else occurrence.observed_at, zone
        ),
        "actor": occurrence.actor_id and story.who(occurrence.actor_id, occurrence.person),
        "edited by": ", ".join(fact.editors),
        "entities": ", ".join(fact.entities),
        "tags": ", ".join(fact.tags),
        "source": fact.source,
        "superseded by": fact.superseded_by,
    }
    bullets = [f"- {name}: {markdown.inline(value)}" for name, value in details.items() if value]
    bullets.append(f"- verify: `aidememo fact get {fact.id}`")
    content = shorten(fact.content, longest) if longest else fact.content
    if content is not fact.content:
        bullets.append(f"- shortened: {len(fact.content):,} characters in full")
    heading = f"### {number}. {fact.label} `{fact.id}`"
    return "\n\n".join([heading, "\n".join(bullets), markdown.block(content)])
