"""What the handoffs pane says about a handoff."""

from textual.content import Content

from aidememo_store.facts.values import Fact
from aidememo_store.handoffs.values import Card, Desk, Handoff, Status
from aidememo_store.ids import short_id
from aidememo_store.text import one_line, plural
from aidememo_tui import look

_NEWS_ITEMS = 3


def row(card: Card, width: int) -> Content:
    handoff = card.handoff
    done = handoff.status == Status.COMPLETED
    state = look.state_label(handoff.state).truncate(12, pad=True)
    recipient = look.line(f"→ {one_line(handoff.to_actor, 14)}", look.MUTED)
    age = look.age(card.age_ms) + ("!" if card.stale else " ")
    right = recipient + Content.styled(age.rjust(5), "$text-warning" if card.stale else look.MUTED)
    return look.spread(state + look.line(handoff.title, look.MUTED if done else ""), right, width)


def detail(card: Card, result: Fact | None, width: int) -> list[Content]:
    handoff = card.handoff
    holder = f" ({handoff.held_by})" if handoff.held_by not in (None, handoff.to_actor) else ""
    about = look.muted(
        handoff.source_id,
        f"attempt {handoff.attempt_count}" if handoff.attempt_count > 1 else None,
        f"…{short_id(handoff.id)}",
    )
    route = look.line(f"{handoff.from_actor} → {handoff.to_actor}{holder}", "bold")
    lines = look.clipped(Content.assemble(route, "  ", about), width, 1)
    texts = {
        "Focus": None if result else handoff.focus,
        "Done when": handoff.done_when,
        "Result": result and result.content,
    }
    for label, text in texts.items():
        if text:
            lines += look.labelled(label, look.line(text), width, 3 if label == "Result" else 2)
    return lines


def next_step(handoff: Handoff, me: str, answers_for_it: bool) -> Content:
    holder = handoff.held_by or handoff.to_actor
    if handoff.status == Status.COMPLETED:
        template = "Closed by $holder. <enter> shows the packet."
    elif handoff.state == Status.ACCEPTED:
        mine = handoff.held_by == me
        template = "Yours. <r> returns it with evidence." if mine else "$holder is working on it."
    elif handoff.state == "failed":
        template = "$holder failed. <a> takes it over; <h> sends it on."
    elif answers_for_it:
        template = "Waiting for you. <a> accepts it."
    else:
        template = "Waiting for $holder. <a> covers that alias and accepts."
    return look.keyed(template, holder=holder)


def news(before: Desk, after: Desk, me: str) -> list[str]:
    """What other actors did between two readings that this person should hear of."""
    states = {card.handoff.id: card.handoff.state for card in before.everything}
    newest = max((card.handoff.num for card in before.everything), default=0)
    arrived = [
        f"New for {h.to_actor} from {h.from_actor}: {h.title}"
        for h in (card.handoff for card in after.inbox)
        if h.num > newest and h.from_actor != me
    ]
    answered = [
        f"{h.held_by or h.to_actor} {h.state}: {h.title}"
        for h in (card.handoff for card in after.outbox)
        if h.outcome and states.get(h.id, h.state) != h.state and h.held_by != me
    ]
    items = arrived + answered
    return items if len(items) <= _NEWS_ITEMS else [f"{plural(len(items), 'handoff')} changed."]
