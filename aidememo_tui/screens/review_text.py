"""What the review says about its lists and their items."""

from textual.content import Content

from aidememo_store.errors import NotFound
from aidememo_store.handoffs.values import Handoff
from aidememo_store.review.values import COUNTED, Item, Queue, Waiting
from aidememo_tui import look
from aidememo_tui.seat import Seat

EMPTY = {
    Queue.NEW: "You are up to date.\n\nWhat agents add or edit appears here. <R> takes back an "
    "actor's writes.",
    Queue.RETURNED: "No result is waiting for a verdict.\n\nReturned handoffs come here.",
    Queue.MISTYPED: "No note reads like a decision, a lesson or an error.",
    Queue.OLD: "Nothing is old enough to need confirming.",
}
_CHOICES = {
    Queue.NEW: "<a> keeps it   <x> bins it   <e> corrects it   <enter> shows its history",
    Queue.RETURNED: "<a> approves the result   <x> rejects it, with a reason",
    Queue.MISTYPED: "<a> makes it a $kind, which is found and kept better   <x> leaves it",
    Queue.OLD: "<a> it is still true   <x> bins it   <e> corrects it",
}


def labels(waiting: Waiting) -> dict[str, str]:
    def label(queue: Queue, count: int) -> str:
        number = f" {count:,}{'+' * (count >= COUNTED)}" if count else ""
        return queue.title() + number

    return {queue.value: label(queue, count) for queue, count in waiting.counts.items()}


def holds(item: Item, words: list[str]) -> bool:
    if not words:
        return True
    fact, handoff = item.fact, item.handoff
    parts = [fact.content, fact.actor_id, fact.fact_type, item.edited_by] if fact else []
    parts += [handoff.title, handoff.to_actor, handoff.from_actor] if handoff else []
    text = " ".join(filter(None, parts)).casefold()
    return all(word in text for word in words)


def row(item: Item, width: int, now: int) -> Content:
    if handoff := item.handoff:
        left = Content.styled("✓ returned ", "$text-success") + look.line(handoff.title)
        who, when = handoff.held_by or handoff.to_actor, handoff.last_activity_at
    else:
        assert item.fact
        left = look.fact_line(item.fact)
        who = f"edited by {item.edited_by}" if item.edited_by else item.fact.actor_id or ""
        when = item.fact.updated_at if item.queue is Queue.NEW else item.fact.time
    right = look.line(who[:24], look.MUTED)
    if item.suggested_type:
        right = Content.styled("→ ", look.MUTED) + look.type_label(str(item.suggested_type))
    return look.spread(
        left, right + Content.styled(look.age(now - when).rjust(5), look.MUTED), width
    )


def detail(seat: Seat, item: Item, width: int, height: int) -> Content:
    """Always as tall, so that the list does not jump as the cursor moves."""
    if item.handoff:
        lines = _result(seat, item.handoff, width, height)
    else:
        fact = item.fact
        assert fact
        sessions = [seat.store.sessions.get(seat.caller, id_).title for id_ in fact.sessions[-1:]]
        about = look.muted(fact.actor_id, fact.source_id, *sessions, ", ".join(fact.entities))
        lines = [
            *look.clipped(look.line(fact.content), width, height),
            *look.clipped(about, width, 1),
        ]
    padding = [Content()] * (height + 1 - len(lines))
    choices = look.keyed(_CHOICES[item.queue], kind=item.suggested_type or "")
    return look.stack([*lines, *padding, *look.clipped(choices, width, 1)])


def _result(seat: Seat, handoff: Handoff, width: int, height: int) -> list[Content]:
    result = look.muted("none was given")
    if handoff.result_fact_id:
        try:
            result = look.line(seat.store.facts.get(seat.caller, handoff.result_fact_id).content)
        except NotFound:
            result = look.muted("its fact has been removed")
    done_when = look.line(handoff.done_when, "bold") or look.muted("the sender did not say")
    asked = look.labelled("Done when", done_when, width, max(height // 2, 1))
    return [*asked, *look.labelled("Result", result, width, height + 1 - len(asked))]
