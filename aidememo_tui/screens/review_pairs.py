"""Texts that differ, shown together: two facts of a pair, or the sides of a conflict."""

from textual.content import Content

from aidememo_store.base.ids import short_id
from aidememo_store.base.text import one_line
from aidememo_store.memory.facts.values import ConflictSide, Fact
from aidememo_store.review.queues.values import ReviewItem
from aidememo_tui import look
from aidememo_tui.dialogs.fact_text import beyond

# Far more than is shown, and little enough to compare as the cursor moves.
_COMPARED = 4000


def side_by_side(item: ReviewItem, width: int, height: int, now: int) -> list[Content]:
    left, right = item.facts
    half = max((width - len(look.BETWEEN_COLUMNS)) // 2, 4)

    def column(fact: Fact, other: Fact) -> list[Content]:
        text = _differing(fact.text[:_COMPARED], other.text[:_COMPARED])
        first = next((span.start for span in text.spans if span.style), 0)
        text = look.badged(fact, look.in_sight(text, first, half * (height - 1) * 2 // 3))
        age = look.ago(now - fact.time)
        if age == look.ago(now - other.time):
            age += ", later" if (fact.time, fact.num) > (other.time, other.num) else ", earlier"
        about = look.muted(fact.fact_type, fact.byline, age, look.source_of(fact))
        lines = look.clipped(text, half, height - 1)
        return [*lines, *[Content()] * (height - 1 - len(lines)), about]

    return [
        Content.assemble(
            one.truncate(half, ellipsis=True, pad=True),
            look.BETWEEN_COLUMNS,
            other.truncate(half, ellipsis=True),
        )
        for one, other in zip(column(left, right), column(right, left), strict=True)
    ]


def conflict(item: ReviewItem, width: int, height: int, now: int) -> list[Content]:
    """The fact as it stands, the side that refusing takes, and any further sides."""
    assert item.fact
    fact, other = item.fact, item.other_side
    kept = (s.successor for s in item.sides if s.superseded_by == fact.superseded_by)
    stands = next(kept, None) or fact.content
    further = [s for s in item.sides if _says(s) not in (stands, _says(other))]
    texts = {"Now": _state(fact) + _differing(stands, _says(other))}
    for label, side in [("Other", other), *((f"Also {n}", s) for n, s in enumerate(further, 1))]:
        who = look.muted(f"· {side.fate} by {side.by or 'no actor'} {look.ago(now - side.at)}")
        texts[label] = Content(" ").join([_state(side) + _differing(_says(side), stands), who])
    each = max((height + 1) // len(texts), 1)
    lines = [
        one for label, text in texts.items() for one in look.labelled(label, text, width, each)
    ]
    if item.obstacle and len(lines) <= height:
        lines += look.clipped(look.muted(item.obstacle), width, 1)
    if len(lines) > height + 1:
        lines[height:] = [look.keyed("More sides: <list.open> shows them all")]
    return lines


def _says(side: ConflictSide) -> str:
    return side.successor or side.content


def _state(of: Fact | ConflictSide) -> Content:
    successor = f" by …{short_id(of.superseded_by)}" if of.superseded_by else ""
    superseded = "" if of.superseded_at is None else f"Superseded{successor}: "
    return Content.styled(superseded if of.deleted_at is None else "In the bin: ", "$text-warning")


def _differing(text: str, other: str) -> Content:
    return beyond(one_line(other), one_line(text))
