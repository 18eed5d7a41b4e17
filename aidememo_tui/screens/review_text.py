"""What the review says about its lists and their items."""

from textual.content import Content

from aidememo_store.base.text import plural
from aidememo_store.memory.facts.values import Fact
from aidememo_store.repo.behavior.values import MapSummary
from aidememo_store.review.curation.values import COUNTED
from aidememo_store.review.queues.values import FINDINGS, Queue, ReviewItem, Waiting
from aidememo_store.work.handoffs.values import Handoff, Outcome
from aidememo_tui import look
from aidememo_tui.panes.handoff_evidence import load_evidence, warning
from aidememo_tui.screens import review_pairs
from aidememo_tui.seat import Seat

EMPTY = {
    Queue.NEW: "You are up to date.\n\nWhat agents add or edit appears here. <R> takes back an "
    "actor's writes.",
    Queue.RETURNED: "No result is waiting for a verdict.\n\nReturned handoffs come here.",
    Queue.MISTYPED: "No plain fact reads like a decision, a lesson or an error.",
    Queue.OLD: "Nothing is old enough to need confirming.",
    Queue.CONFLICTS: "No conflict is left.",
    Queue.PUBLISH: "No agent is asking to make a fact global.",
    Queue.PROVEN: "No proven fact is left to pin.\n\nA fact is proven by helpful votes, from runs "
    "that relied on it or from you: <+> on any fact.",
    Queue.FLAGGED: "No fact is flagged.\n\nA fact is flagged by harmful votes, from runs that "
    "relied on it and failed or from you: <-> on any fact.",
    Queue.DUPLICATES: "No duplicates are known.\n\n<c> looks for them among new and changed facts.",
    Queue.CONTRADICTIONS: "No contradictions are known.\n\n<c> looks for them among new and "
    "changed facts.",
    Queue.UNUSED: "No fact has gone 14 days without an agent being told it.",
}
_CHOICES = {
    Queue.NEW: "<a> keeps it   <x> bins it   <e> corrects it   <enter> shows its history",
    Queue.RETURNED: "<a> approves the result   <x> rejects it, with a reason",
    Queue.MISTYPED: "<a> makes it a $kind, which is found and kept better   <x> leaves it",
    Queue.OLD: "<a> it is still true   <x> bins it   <e> corrects it",
    Queue.CONFLICTS: "<a> keeps it as it is now   <x> takes the other   <b> keeps every text",
    Queue.PUBLISH: "<a> publishes it to every source   <x> keeps it in its own   <e> corrects it",
    Queue.PROVEN: "<a> pins it, for agents' every turn   <x> leaves it   <enter> shows its votes",
    Queue.FLAGGED: "<a> keeps it   <x> archives it   <e> corrects it   <enter> shows its votes",
    Queue.DUPLICATES: "<a> merges into the left   <o> into the right   <x> keeps both",
    Queue.CONTRADICTIONS: "<a> the left supersedes   <o> the right supersedes   <x> both are true",
    Queue.UNUSED: "<a> keeps it   <x> archives it   <C> ranks all of these a little lower",
}
_RARE = Queue.CONFLICTS, Queue.PUBLISH
_HEADING_WIDTH = 10


def offered(waiting: Waiting, current: Queue) -> list[Queue]:
    """Most stores never have a conflict or a request, so those lists show when they matter."""
    return [q for q in Queue if q not in _RARE or waiting.counts[q] or q is current]


def tabs(waiting: Waiting, current: Queue, width: int) -> Content:
    """Two rows, which give up their headings to fit."""

    def label(queue: Queue) -> str:
        count = waiting.counts.get(queue, 0)
        number = f"{COUNTED // 1000}k+" if count >= COUNTED else count
        return f"{queue.title()} {number}" if count else queue.title()

    groups: dict[str, dict[str, str]] = {"Writes": {}, "Curation": {}}
    for queue in offered(waiting, current):
        groups["Curation" if queue in FINDINGS else "Writes"][queue.value] = label(queue)
    rows = [look.tabs(labels, current, "screen.queue", gap="") for labels in groups.values()]
    headed = [
        Content.styled(f" {heading}".ljust(_HEADING_WIDTH), "bold") + row
        for heading, row in zip(groups, rows, strict=True)
    ]
    return look.stack(headed if max(map(len, headed)) <= width else rows)


def map_conflicts(maps: list[MapSummary]) -> Content:
    if not (waiting := [one for one in maps if one.conflicts]):
        return Content()
    count = plural(sum(one.conflicts for one in waiting), "behavior map conflict")
    repos = ", ".join(one.repo for one in waiting)
    where = look.keyed(" to resolve under <9> Behaviors, in $repos", repos=repos)
    pointer = Content.styled(f" ≠ {count}", "$text-warning") + where
    return pointer.stylize_before("@click=app.go('behaviors')")


def holds(item: ReviewItem, words: list[str]) -> bool:
    if not words:
        return True
    handoff, parts = item.handoff, [item.edited_by, item.asked_by]
    parts += [part for fact in item.facts for part in (fact.text, fact.byline, fact.fact_type)]
    parts += [handoff.title, handoff.to_actor, handoff.from_actor] if handoff else []
    text = " ".join(filter(None, parts)).casefold()
    return all(word in text for word in words)


def row(item: ReviewItem, width: int, now: int) -> Content:
    if handoff := item.handoff:
        state = look.state_label(handoff.state) + " " if item.overruled else None
        left = (state or Content.styled("✓ returned ", "$text-success")) + look.line(handoff.title)
        who, when = handoff.held_by or handoff.to_actor, handoff.last_activity_at
    else:
        assert item.fact
        left = look.fact_line(item.fact)
        who = f"edited by {item.edited_by}" if item.edited_by else item.fact.byline
        who = item.fact.edited_by or f"asked by {item.asked_by}" if item.asked_by else who
        when = item.fact.updated_at if item.queue is Queue.NEW else item.fact.time
    right = look.line(who[:24], look.MUTED)
    if item.fact and item.fact.deleted_at is not None:
        right = look.muted("in the bin")
    elif item.difference:
        right = look.muted(item.difference.phrase)
    elif item.queue in (Queue.PROVEN, Queue.FLAGGED) and item.fact:
        right = look.muted(f"{item.fact.effectiveness:+.2f}")
    elif item.queue is Queue.UNUSED and item.fact and item.fact.decay:
        right = look.muted(f"decay {item.fact.decay_score:.1f}")
    elif item.suggested_type:
        right = Content.styled("→ ", look.MUTED) + look.type_label(str(item.suggested_type))
    return look.spread(
        left, right + Content.styled(look.age(now - when).rjust(5), look.MUTED), width
    )


def detail(seat: Seat, item: ReviewItem, width: int, height: int) -> Content:
    """Always as tall, so that the list does not jump as the cursor moves."""
    if item.handoff and item.overruled:
        lines = _contested(item, item.handoff, width, height, seat.store.clock())
    elif item.handoff:
        lines = _result(seat, item.handoff, width, height)
    elif item.sides:
        lines = review_pairs.conflict(item, width, height, seat.store.clock())
    elif item.other:
        height += 2
        obstacle = look.muted(item.obstacle and f"Never merged unasked: {item.obstacle}")
        lines = review_pairs.side_by_side(item, width, height, seat.store.clock())
        lines += look.clipped(obstacle, width, 1)
    else:
        fact = item.fact
        assert fact
        sessions = [seat.store.sessions.get(seat.caller, id_).title for id_ in fact.sessions[-1:]]
        about = look.muted(fact.byline, look.source_of(fact), *sessions, ", ".join(fact.entities))
        why = _latest_reason(seat, fact) if item.queue in (Queue.PROVEN, Queue.FLAGGED) else None
        lines = [
            *look.clipped(look.words(fact), width, height - bool(why)),
            *(look.clipped(why, width, 1) if why else ()),
            *look.clipped(about, width, 1),
        ]
    padding = [Content()] * (height + 1 - len(lines))
    choices = look.keyed(_choices(item), kind=item.suggested_type or "")
    return look.stack([*lines, *padding, *look.clipped(choices, width, 1)])


def _choices(item: ReviewItem) -> str:
    if not (item.handoff and item.overruled):
        return _CHOICES[item.queue]
    rejecting = "   <x> rejects its result" if item.handoff.outcome == Outcome.SUCCEEDED else ""
    return f"<a> keeps the handoff as it is now{rejecting}"


def _contested(
    item: ReviewItem, handoff: Handoff, width: int, height: int, now: int
) -> list[Content]:
    state = look.line(f"{handoff.state}, for {handoff.holder}")
    steps = ", ".join(f"{step.words} {look.ago(now - step.at)}" for step in item.overruled)
    return [
        *look.labelled("Now", state, width, 1),
        *look.labelled("Overruled", look.line(f"{steps}, in another store"), width, height),
    ]


def _latest_reason(seat: Seat, fact: Fact) -> Content | None:
    """Of the votes that put it on its list."""
    helped = fact.effectiveness > 0
    for vote in seat.store.work.votes.on(seat.caller, fact.id):
        if vote.reason and bool(vote.helpful) == helped:
            return look.line(f"{vote.voter}: “{vote.reason}”", "italic")
    return None


def _result(seat: Seat, handoff: Handoff, width: int, height: int) -> list[Content]:
    attached, warnings = load_evidence(seat, handoff)
    result = look.muted("its fact has been removed" if handoff.result_fact_id else "none was given")
    if attached.result:
        result = look.badged(attached.result)
    warned = [
        line for text in warnings[: height - 1] for line in look.clipped(warning(text), width, 1)
    ]
    height -= len(warned)
    done_when = look.done_when(handoff.done_when)
    asked = look.labelled("Done when", done_when, width, max(height // 2, 1))
    return [*asked, *look.labelled("Result", result, width, height + 1 - len(asked)), *warned]
