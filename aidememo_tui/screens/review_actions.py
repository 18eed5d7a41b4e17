"""What each answer does on each of the review's lists."""

from collections.abc import Callable
from typing import NamedTuple

from textual.dom import DOMNode

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.ids import short_id
from aidememo_store.base.text import plural
from aidememo_store.memory.facts.values import Fact
from aidememo_store.review.queues.values import FINDINGS, Queue, ReviewItem
from aidememo_store.work.handoffs.values import HandoffStep, Outcome
from aidememo_tui.background import command, tell
from aidememo_tui.seat import Seat
from aidememo_tui.undo import undoable


class _Answer(NamedTuple):
    label: str
    """With a place for how many."""
    do: Callable[[Seat, ReviewItem], tuple[str, ...]]
    """Returns the words of the command that does the same."""


def agree(node: DOMNode, items: list[ReviewItem]) -> None:
    if items[0].queue is Queue.PUBLISH:
        from aidememo_tui.dialogs.fact_readers import confirm_publishing

        shown = [fact for item in items for fact in item.facts]
        confirm_publishing(node, shown, lambda: _settle(node, items, _AGREEING))
    else:
        _settle(node, items, _AGREEING)


def refuse(node: DOMNode, items: list[ReviewItem]) -> None:
    if (handoff := items[0].handoff) and handoff.outcome != Outcome.SUCCEEDED:
        tell(node, "It has no result to reject. Change it among the handoffs.", warning=True)
    elif handoff:
        from aidememo_tui.dialogs.verdict import give_verdict

        give_verdict(node, handoff, rejecting=True)
    else:
        _settle(node, items, _REFUSING)


def restore(node: DOMNode, items: list[ReviewItem]) -> None:
    _settle(node, items, {Queue.NEW: _Answer("Restored {}", _restore)})


def supersede(node: DOMNode, items: list[ReviewItem]) -> None:
    if not items[0].other:
        from aidememo_tui.dialogs.fact_supersede import SupersedeForm

        node.app.push_screen(SupersedeForm([fact for item in items for fact in item.facts]))
        return
    _settle(node, [item._replace(fact=item.other, other=item.fact) for item in items], _AGREEING)


def keep_both(node: DOMNode, items: list[ReviewItem]) -> None:
    both = {Queue.CONFLICTS: _Answer("Kept both sides of {}", _keep_both)}
    _settle(node, items, _REFUSING | both)


def _settle(node: DOMNode, items: list[ReviewItem], answers: dict[Queue, _Answer]) -> None:
    first = items[0]
    answer = answers[first.queue]
    noun = "handoff" if first.handoff else "pair" if first.other else "fact"
    label = answer.label.format(plural(len(items), noun))

    def work(seat: Seat) -> list[str]:
        if len(items) == 1:
            return [f"{label}.", command("--operator", *answer.do(seat, first))]
        for item in filter(None, (_still_open(seat, one) if one.other else one for one in items)):
            answer.do(seat, item)
        return [f"{label}."]

    undoable(node, label, work)


def _still_open(seat: Seat, pair: ReviewItem) -> ReviewItem | None:
    """Marked pairs may share a fact. Once merged, it is the fact that it went into."""

    def current(fact: Fact) -> Fact:
        fact = seat.store.facts.get(seat.caller, fact.id)
        while fact.superseded_by and pair.queue is Queue.DUPLICATES:
            fact = seat.store.facts.get(seat.caller, fact.superseded_by)
        return fact

    one, other = map(current, pair.facts)
    is_settled = one.id == other.id or one.retired or other.retired
    return None if is_settled else pair._replace(fact=one, other=other)


def _keep(seat: Seat, item: ReviewItem) -> tuple[str, ...]:
    seat.store.review.queues.keep(seat.caller, item.queue, [item.id])
    return "review", "keep", item.queue.value, item.id


def _bin(seat: Seat, item: ReviewItem) -> tuple[str, ...]:
    seat.store.facts.delete(seat.caller, item.id)
    return "fact", "delete", item.id


def _restore(seat: Seat, item: ReviewItem) -> tuple[str, ...]:
    assert item.earlier
    seat.store.facts.restore_version(seat.caller, item.id, item.earlier.seq)
    _keep(seat, item)
    return "fact", "revert", item.id, f"--to={item.earlier.seq}"


def _approve(seat: Seat, item: ReviewItem) -> tuple[str, ...]:
    assert item.handoff
    seen, revision = item.handoff.result_fact_id, item.result_revision
    seat.take(HandoffStep("approve", result_fact_id=seen, result_revision=revision), item.handoff)
    return "handoff", "approve", item.id


def _retype(seat: Seat, item: ReviewItem) -> tuple[str, ...]:
    seat.store.review.queues.retype(seat.caller, [item.id])
    return "review", "retype", item.id


def _take_other_side(seat: Seat, item: ReviewItem) -> tuple[str, ...]:
    _require_fact(item)
    seat.store.review.queues.resolve(seat.caller, item.id, item.other_side.seq)
    return "review", "resolve", "--side", str(item.other_side.seq), item.id


def _require_fact(item: ReviewItem) -> None:
    if item.handoff:
        raise InvalidInput("a handoff in conflict is kept as it is, and then changed as any other")


def _keep_both(seat: Seat, item: ReviewItem) -> tuple[str, ...]:
    _require_fact(item)
    seat.store.review.queues.keep_both(seat.caller, item.id)
    return "review", "resolve", "--both", item.id


def _publish(seat: Seat, item: ReviewItem) -> tuple[str, ...]:
    seat.store.review.publishing.approve(seat.caller, item.id, item.facts[0].revision)
    return "fact", "requests", "--approve", item.id


def _turn_down(seat: Seat, item: ReviewItem) -> tuple[str, ...]:
    seat.store.review.publishing.reject(seat.caller, item.id)
    return "fact", "requests", "--reject", item.id


def _pin(seat: Seat, item: ReviewItem) -> tuple[str, ...]:
    seat.store.facts.pin(seat.caller, item.id)
    return "fact", "pin", item.id


def _archive(seat: Seat, item: ReviewItem) -> tuple[str, ...]:
    seat.store.facts.archive(seat.caller, item.id)
    return "fact", "archive", item.id


def _retire(seat: Seat, item: ReviewItem) -> tuple[str, ...]:
    """Binning a fact makes what it replaced current again."""
    return (_bin if item.facts[0].stale[0].replaced else _archive)(seat, item)


def _dismiss(seat: Seat, item: ReviewItem) -> tuple[str, ...]:
    finding, ids = FINDINGS[item.queue], [fact.id for fact in item.facts]
    seat.store.review.curation.dismiss(seat.caller, finding, ids)
    return "curate", "dismiss", finding.label, *map(short_id, ids)


def _merge(seat: Seat, item: ReviewItem) -> tuple[str, ...]:
    kept, retired = item.facts
    seat.store.review.curation.merge(seat.caller, kept.id, retired.id)
    return "curate", "merge", short_id(kept.id), short_id(retired.id)


def _supersede(seat: Seat, item: ReviewItem) -> tuple[str, ...]:
    kept, retired = item.facts
    seat.store.facts.supersede(seat.caller, retired.id, kept.id)
    return "fact", "supersede", short_id(retired.id), short_id(kept.id)


_AGREEING = {
    Queue.NEW: _Answer("Kept {}", _keep),
    Queue.RETURNED: _Answer("Approved {}", _approve),
    Queue.PUBLISH: _Answer("Published {}", _publish),
    Queue.MISTYPED: _Answer("Retyped {}", _retype),
    Queue.OLD: _Answer("Confirmed {}", _keep),
    Queue.CONFLICTS: _Answer("Kept {}", _keep),
    Queue.STALE: _Answer("Confirmed {}", _keep),
    Queue.PROVEN: _Answer("Pinned {}", _pin),
    Queue.FLAGGED: _Answer("Kept {}", _dismiss),
    Queue.DUPLICATES: _Answer("Merged {}", _merge),
    Queue.CONTRADICTIONS: _Answer("Superseded one side of {}", _supersede),
    Queue.UNUSED: _Answer("Kept {}", _dismiss),
}
_REFUSING = {
    Queue.NEW: _Answer("Moved to the bin: {}", _bin),
    Queue.PUBLISH: _Answer("Declined to publish {}", _turn_down),
    Queue.MISTYPED: _Answer("Kept {}", _keep),
    Queue.OLD: _Answer("Moved to the bin: {}", _bin),
    Queue.CONFLICTS: _Answer("Took the other side of {}", _take_other_side),
    Queue.PROVEN: _Answer("Left {} unpinned", _dismiss),
    Queue.FLAGGED: _Answer("Archived {}", _archive),
    Queue.STALE: _Answer("Retired {}", _retire),
    Queue.DUPLICATES: _Answer("Kept both sides of {}", _dismiss),
    Queue.CONTRADICTIONS: _Answer("Kept both sides of {}", _dismiss),
    Queue.UNUSED: _Answer("Archived {}", _archive),
}
