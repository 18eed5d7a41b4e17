"""What the review says about its lists and their items."""

from textual.content import Content

from aidememo_store.errors import NotFound
from aidememo_store.facts.diffs import word_diff
from aidememo_store.facts.values import Fact, Side
from aidememo_store.handoffs.values import Handoff
from aidememo_store.ids import short_id
from aidememo_store.review.values import COUNTED, Item, Queue, Waiting
from aidememo_store.text import one_line
from aidememo_tui import look
from aidememo_tui.seat import Seat

EMPTY = {
    Queue.NEW: "You are up to date.\n\nWhat agents add or edit appears here. <R> takes back an "
    "actor's writes.",
    Queue.RETURNED: "No result is waiting for a verdict.\n\nReturned handoffs come here.",
    Queue.MISTYPED: "No note reads like a decision, a lesson or an error.",
    Queue.OLD: "Nothing is old enough to need confirming.",
    Queue.CONFLICTS: "No conflict is left.",
}
_CHOICES = {
    Queue.NEW: "<a> keeps it   <x> bins it   <e> corrects it   <enter> shows its history",
    Queue.RETURNED: "<a> approves the result   <x> rejects it, with a reason",
    Queue.MISTYPED: "<a> makes it a $kind, which is found and kept better   <x> leaves it",
    Queue.OLD: "<a> it is still true   <x> bins it   <e> corrects it",
    Queue.CONFLICTS: "<a> keeps it as it is now   <x> takes the other   <b> keeps every text",
}


def offered(waiting: Waiting, current: Queue) -> list[Queue]:
    """Most stores are never merged, so that list shows only when it matters."""
    return [q for q in Queue if q is not Queue.CONFLICTS or waiting.counts[q] or q is current]


def labels(waiting: Waiting, current: Queue) -> dict[str, str]:
    def label(queue: Queue, count: int) -> str:
        number = f" {count:,}{'+' * (count >= COUNTED)}" if count else ""
        return queue.title() + number

    return {queue.value: label(queue, waiting.counts[queue]) for queue in offered(waiting, current)}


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
    if item.fact and item.fact.deleted_at is not None:
        right = look.muted("in the bin")
    elif item.suggested_type:
        right = Content.styled("→ ", look.MUTED) + look.type_label(str(item.suggested_type))
    return look.spread(
        left, right + Content.styled(look.age(now - when).rjust(5), look.MUTED), width
    )


def detail(seat: Seat, item: Item, width: int, height: int) -> Content:
    """Always as tall, so that the list does not jump as the cursor moves."""
    if item.handoff:
        lines = _result(seat, item.handoff, width, height)
    elif item.sides:
        lines = _conflict(item, width, height, seat.store.clock())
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


def _conflict(item: Item, width: int, height: int, now: int) -> list[Content]:
    """The fact as it stands, the side that `x` takes, and any further sides."""
    assert item.fact
    fact, other = item.fact, item.other_side
    further = [s for s in item.sides if s.content not in (fact.content, other.content)]
    texts = {"Now": _state(fact) + _differing(fact.content, other.content)}
    for label, side in [("Other", other), *((f"Also {n}", s) for n, s in enumerate(further, 1))]:
        who = look.muted(f"· {side.fate} by {side.by or 'no actor'} {look.ago(now - side.at)}")
        texts[label] = Content(" ").join(
            [_state(side) + _differing(side.content, fact.content), who]
        )
    each = max((height + 1) // len(texts), 1)
    lines = [
        one for label, text in texts.items() for one in look.labelled(label, text, width, each)
    ]
    if len(lines) > height + 1:
        lines[height:] = [look.keyed("More sides: <enter> shows them all")]
    return lines


def _state(of: Fact | Side) -> Content:
    successor = f" by …{short_id(of.superseded_by)}" if of.superseded_by else ""
    superseded = "" if of.superseded_at is None else f"Superseded{successor}: "
    return Content.styled(superseded if of.deleted_at is None else "In the bin: ", "$text-warning")


def _differing(text: str, other: str) -> Content:
    """With the words that the other lacks marked."""
    styles = {"same": "", "added": "bold underline $text-warning"}
    spans = word_diff(one_line(other), one_line(text))
    return Content.assemble(*((one.text, styles[one.kind]) for one in spans if one.kind in styles))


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
