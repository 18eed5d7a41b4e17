"""Tells a session as a narrow chain: the ticket, each actor's stretch of work, and the handoffs."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby

from aidememo_store.base import markdown
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.text import first_few, one_line, plural
from aidememo_store.memory.facts.values import Fact, TurnSummary
from aidememo_store.memory.sessions.values import Thread, ThreadEntry
from aidememo_store.memory.turns.values import CLIENT_TITLES
from aidememo_store.work.handoffs.remarks import words_of
from aidememo_store.work.handoffs.values import HandoffEvent, ResultChange

MAX_NODES = 12
_FACTS_PER_NODE = 3
# A handoff's steps after the dispatch: the node's role, and its heading with the recipient.
_STEPS: dict[str, tuple[str, str]] = {
    ChangeAction.SUCCEEDED: ("succeeded", "✓ Returned"),
    ChangeAction.FAILED: ("failed", "✗ Failed"),
    ChangeAction.APPROVED: ("succeeded", "✓ Approved"),
    ChangeAction.REJECTED: ("failed", "✗ Rejected"),
    ChangeAction.DECLINE: ("failed", "✗ Declined"),
    ChangeAction.CANCEL: ("failed", "✗ Cancelled"),
    ChangeAction.SEND_BACK: ("handoff", "Sent back → {}"),
    ChangeAction.REASSIGN: ("handoff", "Reassigned → {}"),
    ChangeAction.RELEASE: ("handoff", "Released the claim of {}"),
    ChangeAction.ASK: ("handoff", "Question"),
    ChangeAction.ANSWER: ("handoff", "Answer"),
}


@dataclass
class StoryNode:
    role: str
    """Its Mermaid class: ticket, work, handoff, succeeded, failed or folded."""
    lines: list[str]
    facts: list[Fact] = field(default_factory=list)
    num: int = 0
    """For a step of a handoff, its change."""


def who(actor_id: str | None, person: str | None) -> str:
    if person and person != actor_id:
        return f"{person} as {actor_id}"
    return actor_id or "no actor"


def tell(thread: Thread, events: list[HandoffEvent]) -> dict[str, StoryNode]:
    """The nodes by their Mermaid id, in order."""
    session = thread.session
    ticket = StoryNode("ticket", [" · ".join(filter(None, _opening(thread))), session.title])
    ticket.facts = [entry.fact for entry in thread.entries if entry.is_ticket]

    results = {event.result.id for event in events if event.result}
    work = [e for e in thread.entries if not e.is_ticket and e.fact.id not in results]
    steps: list[ThreadEntry | HandoffEvent] = [*work, *events]
    steps.sort(key=lambda step: step.occurrence.num if isinstance(step, ThreadEntry) else step.num)
    nodes: list[StoryNode] = []
    for (author, turn), run in groupby(steps, _stretch):
        stretch = list(run)
        if turn:
            nodes += (_turn(step.fact, turn) for step in stretch if isinstance(step, ThreadEntry))
        elif author:
            nodes.append(
                _work(author, [step.fact for step in stretch if isinstance(step, ThreadEntry)])
            )
        else:
            nodes += handoff_nodes(step for step in stretch if isinstance(step, HandoffEvent))
    chain = [ticket, *_fold(nodes, thread)]
    return {f"N{place}": node for place, node in enumerate(chain)}


def mermaid(nodes: dict[str, StoryNode], width: int) -> str:
    lines = ["flowchart TD"]
    for name, node in nodes.items():
        label = markdown.mermaid_label([_fitted(line, width) for line in node.lines])
        shape = f"[{label}]" if node.role in ("ticket", "work") else f"({label})"
        lines.append(f"  {name}{shape}:::{node.role}")
    if len(nodes) > 1:
        lines.append("  " + " --> ".join(nodes))
    return "\n".join(lines)


def _opening(thread: Thread) -> tuple[str | None, ...]:
    session, subagents = thread.session, len(thread.subagents)
    if not (had := session.conversation):
        return "Ticket", session.source, session.actor_id
    kind, below = "Subagent" if had.is_subagent else "Conversation", plural(subagents, "subagent")
    return kind, CLIENT_TITLES[had.client], had.branch, below if subagents else None


def _stretch(step: ThreadEntry | HandoffEvent) -> tuple[str | None, TurnSummary | None]:
    """What the steps of one node share: their author, and their turn."""
    if isinstance(step, HandoffEvent):
        return None, None
    return who(step.occurrence.actor_id, step.occurrence.person), step.fact.turn


def _turn(fact: Fact, turn: TurnSummary) -> StoryNode:
    names = [path.rpartition("/")[2] for path in turn.edited]
    told = {"asked": turn.asked, "edited": first_few(names, 3), "answered": turn.answered}
    lines = (f"{label}: {text}" for label, text in told.items() if text)
    return StoryNode("work", [f"Turn {turn.position}", *lines], [fact])


def counted(
    facts: list[Fact], omitted: int = 0, of_turns: bool = False, adjective: str = ""
) -> str:
    """Such as "3 facts" or "2 earlier turns". `of_turns` says what the omitted ones mostly are."""
    turns = sum(bool(fact.turn) for fact in facts) + omitted * of_turns
    counts = {"turn": turns, "fact": len(facts) + omitted - turns}
    named = [plural(n, f"{adjective} {noun}".lstrip()) for noun, n in counts.items() if n]
    return " and ".join(named) or plural(0, f"{adjective} fact".lstrip())


def _work(author: str, facts: list[Fact]) -> StoryNode:
    by_weight = sorted(
        range(len(facts)), key=lambda n: (not facts[n].current, -facts[n].fact_type.weight, -n)
    )
    key_facts = [facts[n] for n in sorted(by_weight[:_FACTS_PER_NODE])]
    more = len(facts) - len(key_facts)
    heading = author + (f" · {len(key_facts)} of {len(facts)} facts" if more else "")
    return StoryNode("work", [heading, *map(_fact_line, key_facts)], facts)


def _fact_line(fact: Fact) -> str:
    label = fact.fact_type if fact.current else "superseded"
    edited = f" ({fact.edited_by})" if fact.editors else ""
    return f"{label}{edited}: {fact.content}"


def handoff_nodes(events: Iterable[HandoffEvent]) -> list[StoryNode]:
    nodes = []
    for event in events:
        handoff, actor = event.handoff, who(event.actor_id, event.person)
        if event.action == ChangeAction.DISPATCH:
            heading = f"Handoff {actor} → {event.to_actor} · {handoff.state}"
            nodes.append(
                StoryNode("handoff", [heading, *filter(None, [handoff.focus])], [], event.num)
            )
        elif event.action in _STEPS:
            role, lead = _STEPS[event.action]
            said = [event.result] if event.result else []
            heading = f"{lead.format(event.to_actor)} · {actor}"
            nodes.append(
                StoryNode(role, [heading, *_cautions(event), *map(words_of, said)], said, event.num)
            )
    return nodes


def _cautions(event: HandoffEvent) -> list[str]:
    """What keeps a step from meaning all that it seems to."""
    handoff, found = event.handoff, []
    if event.overruled:
        return ["! overruled by another store"]
    if event.action == ChangeAction.APPROVED and handoff.is_receiver(
        event.person or event.actor_id
    ):
        found.append("! self-approved")
    is_verdict = (
        event.action in (ChangeAction.APPROVED, ChangeAction.REJECTED)
        and event.at == handoff.judged_at
    )
    is_return = event.action == ChangeAction.SUCCEEDED and event.at == handoff.returned_at
    # A removed result is not drawn at all.
    if handoff.result_change not in (None, ResultChange.REMOVED) and (is_verdict or is_return):
        found.append(f"! result {handoff.result_change} since")
    return found


def _fold(nodes: list[StoryNode], thread: Thread) -> list[StoryNode]:
    """Keep the latest steps, and count the rest in one node after the ticket."""
    if not thread.omitted and len(nodes) < MAX_NODES:
        return nodes
    cut = max(len(nodes) - (MAX_NODES - 2), 0)
    facts = [fact for node in nodes[:cut] for fact in node.facts]
    handoffs = sum(
        node.role == "handoff" and node.lines[0].startswith("Handoff") for node in nodes[:cut]
    )
    counts = [counted(facts, thread.omitted, bool(thread.session.conversation), "earlier")]
    if handoffs:
        counts.append(plural(handoffs, "handoff"))
    return [StoryNode("folded", ["… " + " and ".join(counts)], facts), *nodes[cut:]]


def _fitted(line: str, width: int) -> str:
    from rich.cells import cell_len, set_cell_size

    # Renderers read "\n" in a label as a line break even when it is escaped.
    line = one_line(line, 2 * width).replace("\\", "\N{SET MINUS}")
    return line if cell_len(line) <= width else set_cell_size(line, width - 1).rstrip() + "…"
