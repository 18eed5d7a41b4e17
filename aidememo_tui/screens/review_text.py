"""What the review says about its items."""

from textual.content import Content

from aidememo_store.base.text import plural
from aidememo_store.memory.facts.diffs import label_changes
from aidememo_store.memory.facts.values import Fact
from aidememo_store.repo.behavior.values import MapSummary
from aidememo_store.review.queues.values import WORST_FIRST, Queue, ReviewItem, Waiting
from aidememo_store.work.handoffs.values import Handoff, Outcome
from aidememo_tui import look
from aidememo_tui.dialogs import fact_code
from aidememo_tui.dialogs.fact_text import change_line
from aidememo_tui.panes.handoff_evidence import load_evidence, warning
from aidememo_tui.screens import review_pairs
from aidememo_tui.screens.place import counted
from aidememo_tui.seat import Seat
from aidememo_tui.widgets.prose import rendered_words

EMPTY = (
    "You are up to date.\n\nWhat agents add or edit appears here, as do results that await your "
    "verdict. <review.compare> looks for duplicates and contradictions, and <review.revert> takes "
    "back an actor's writes."
)
_YES, _NO, _OTHER = "<review.agree>", "<review.refuse>", "<review.other>"
_EDIT = "<review.edit> corrects it"
_CHOICES = {
    Queue.NEW: f"{_YES} keeps it   {_NO} bins it   {_EDIT}   <list.open> shows its history",
    Queue.RETURNED: f"{_YES} approves the result   {_NO} rejects it, with a reason",
    Queue.MISTYPED: f"{_YES} makes it a $kind, which is found and kept better   {_NO} leaves it",
    Queue.OLD: f"{_YES} it is still true   {_NO} bins it   {_EDIT}",
    Queue.STALE: f"{_YES} still true   {_EDIT}   {_OTHER} supersedes it   {_NO} archives it",
    Queue.CONFLICTS: f"{_YES} keeps it as it is   {_NO} takes the other   <review.both> keeps all",
    Queue.PUBLISH: f"{_YES} publishes it to every source   {_NO} keeps it in its own   {_EDIT}",
    Queue.PROVEN: f"{_YES} pins it, for agents' every turn   {_NO} leaves it",
    Queue.FLAGGED: f"{_YES} keeps it   {_NO} archives it   {_EDIT}   <list.open> shows its votes",
    Queue.DUPLICATES: f"{_YES} merges into the left   {_OTHER} into the right   {_NO} keeps both",
    Queue.CONTRADICTIONS: f"{_YES} keeps the left   {_OTHER} the right   {_NO} both are true",
    Queue.UNUSED: f"{_YES} keeps it   {_NO} archives it",
}
_EDITED = f"{_YES} keeps the edit   <review.restore> restores the old text   {_NO} bins the fact"
_KINDS = {
    Queue.CONFLICTS: ("conflict", "bold $text-error"),
    Queue.RETURNED: ("returned", "$text-success"),
    Queue.PUBLISH: ("publish?", "$text-warning"),
    Queue.CONTRADICTIONS: ("contradicts", "$text-error"),
    Queue.FLAGGED: ("flagged", "$text-error"),
    Queue.STALE: ("stale", "$text-warning"),
    Queue.NEW: ("new", "$text-primary"),
    Queue.DUPLICATES: ("duplicate", look.MUTED),
}
_KIND_WIDTH = 12
_TYPE_FROM = 100


def offered(waiting: Waiting, current: Queue | None) -> list[Queue | None]:
    """All, then each kind that has any items."""
    return [None, *(q for q in WORST_FIRST if waiting.counts[q] or q is current)]


def tabs(waiting: Waiting, current: Queue | None, width: int) -> Content:
    """The kinds with their counts, on as many lines as they need."""
    lines = [Content()]
    for queue in offered(waiting, current):
        label = (
            counted(queue.title(), waiting.counts[queue])
            if queue
            else counted("All", waiting.total)
        )
        tab = look.tabs({queue or "": label}, current or "", "screen.queue")
        if lines[-1].cell_length + tab.cell_length > width:
            lines.append(Content())
        lines[-1] += tab
    return look.stack(lines)


def map_conflicts(maps: list[MapSummary]) -> Content:
    if not (waiting := [one for one in maps if one.conflicts]):
        return Content()
    count = plural(sum(one.conflicts for one in waiting), "behavior map conflict")
    repos = ", ".join(one.repo for one in waiting)
    where = look.keyed(" to resolve under <app.project> Project, in $repos", repos=repos)
    pointer = Content.styled(f" ≠ {count}", "$text-warning") + where
    return look.clickable(pointer, "app.behaviors")


def holds(item: ReviewItem, words: list[str]) -> bool:
    if not words:
        return True
    handoff, parts = item.handoff, [item.queue.value, item.edited_by, item.asked_by]
    parts += [part for fact in item.facts for part in (fact.text, fact.byline, fact.fact_type)]
    parts += [handoff.title, handoff.to_actor, handoff.from_actor] if handoff else []
    text = " ".join(filter(None, parts)).casefold()
    return all(word in text for word in words)


def row(item: ReviewItem, width: int, now: int) -> Content:
    kind, style = _KINDS.get(item.queue, (item.queue.value, look.MUTED))
    kind = "edited" if item.edited_by else "replaces" if item.replaced else kind
    left = Content.styled(kind.ljust(_KIND_WIDTH), style)
    if handoff := item.handoff:
        left += look.line(handoff.title) + look.muted(
            handoff.focus and f"· {handoff.focus}"
        ).pad_left(1)
        who, when = handoff.held_by or handoff.to_actor, handoff.last_activity_at
    else:
        assert item.fact
        words = _change(item, width // 2) if item.earlier else rendered_words(item.fact)
        left += (look.fact_line if width >= _TYPE_FROM else look.badged)(item.fact, words)
        who = item.edited_by or item.fact.byline
        who = item.fact.edited_by or f"asked by {item.asked_by}" if item.asked_by else who
        when = item.fact.updated_at if item.queue is Queue.NEW else item.fact.time
    right = look.line(who[:24], look.MUTED)
    if item.fact and item.fact.deleted_at is not None:
        right = look.muted("in the bin")
    elif item.queue is Queue.STALE and item.fact:
        where = item.fact.stale[0].branch or item.fact.stale[0].path or ""
        right = look.line(where.rstrip("/").rpartition("/")[2][:24], look.MUTED)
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
    elif item.queue is Queue.STALE and item.fact:
        height += 4
        lines = _stale(seat, item.fact, width, height + 1)
    elif item.other:
        height += 2
        obstacle = look.muted(item.obstacle and f"Never merged unasked: {item.obstacle}")
        lines = review_pairs.side_by_side(item, width, height, seat.store.clock())
        lines += look.clipped(obstacle, width, 1)
    else:
        fact = item.fact
        assert fact
        sessions = [seat.store.sessions.get(seat.caller, id_).title for id_ in fact.sessions[-1:]]
        by = f"edited by {item.edited_by}, added by {fact.actor_id or 'no actor'}"
        about = look.muted(
            by if item.edited_by else fact.byline,
            look.source_of(fact),
            *sessions,
            ", ".join(fact.entities),
        )
        why = _latest_reason(seat, fact) if item.queue in (Queue.PROVEN, Queue.FLAGGED) else None
        if item.replaced:
            why = look.muted("Replaces") + " " + rendered_words(item.replaced).stylize("strike")
        text = _change(item, width * height) if item.earlier else rendered_words(fact)
        lines = [
            *look.clipped(text, width, height - bool(why)),
            *(look.clipped(why, width, 1) if why else ()),
            *look.clipped(about, width, 1),
        ]
    padding = [Content()] * (height + 1 - len(lines))
    choices = look.keyed(_choices(item), kind=item.suggested_type or "")
    return look.stack([*lines, *padding, *look.clipped(choices, width, 1)])


def _stale(seat: Seat, fact: Fact, width: int, height: int) -> list[Content]:
    lines = [*look.clipped(rendered_words(fact), width, 2), *fact_code.what_changed(seat, fact)]
    if (more := len(lines) - height) > 0:
        lines[height - 1 :] = [look.keyed(f"{more + 1:,} more lines: <list.open> shows them")]
    return [line.truncate(width, ellipsis=True) for line in lines]


def _change(item: ReviewItem, room: int) -> Content:
    """What an edit did to the fact's text or, if that is as it was, to its labels."""
    assert item.fact and item.earlier
    labels = look.line(" ".join(label_changes(item.earlier, item.fact)), "$text-accent")
    words = change_line(item.earlier.content, item.fact.content, room)
    return Content("  ").join(filter(None, (labels, words)))


def _choices(item: ReviewItem) -> str:
    if item.earlier:
        return _EDITED
    if item.queue is Queue.STALE and item.facts[0].stale[0].replaced:
        return f"{_YES} still true   {_EDIT}   {_NO} bins it, and brings back what it replaced"
    if not (item.handoff and item.overruled):
        return _CHOICES[item.queue]
    rejecting = f"   {_NO} rejects its result" if item.handoff.outcome == Outcome.SUCCEEDED else ""
    return f"{_YES} keeps the handoff as it is now{rejecting}"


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
        result = look.badged(attached.result, rendered_words(attached.result))
    warned = [
        line for text in warnings[: height - 1] for line in look.clipped(warning(text), width, 1)
    ]
    height -= len(warned)
    done_when = look.done_when(handoff.done_when)
    asked = look.labelled("Done when", done_when, width, max(height // 2, 1))
    return [*asked, *look.labelled("Result", result, width, height + 1 - len(asked)), *warned]
