"""The columns of a list of handoffs: which of them fit, how each reads, and how it sorts."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from math import inf
from typing import Any, NamedTuple

from textual.content import Content

from aidememo_store.work.handoffs.urgency import DUE_SOON, RANKS
from aidememo_store.work.handoffs.values import Desk, HandoffCard, HandoffStatus
from aidememo_tui import look
from aidememo_tui.panes.handoff_filter import project_name

_PRIORITIES = {
    "urgent": ("!!", "bold reverse $text-error"),
    "high": ("!", "bold $text-warning"),
    "normal": ("", look.MUTED),
    "low": ("↓", look.MUTED),
}
_ORDERS: dict[str, Callable[[HandoffCard], Any]] = {
    "State": lambda card: card.handoff.state,
    "Priority": lambda card: RANKS[card.handoff.priority],
    "Focus": lambda card: card.handoff.subject.casefold(),
    "From": lambda card: card.handoff.from_actor.casefold(),
    "To": lambda card: card.handoff.to_actor.casefold(),
    "Project": lambda card: project_name(card.handoff.source_id).casefold(),
    "Due": lambda card: card.handoff.due_at or inf,
    "Age": lambda card: -card.age_ms,
}
_SHORT_TITLES = {"State": "", "Priority": "!"}
_LEAST_OF_A_TITLE = 14
_ROOMY, _WIDE = 72, 100


class Sorting(NamedTuple):
    column: str | None = None
    """None for the desk's own order: the most pressing first."""
    reverse: bool = False

    def clicked(self, column: str) -> "Sorting":
        """Clicks on one title sort by it, then the other way round, then not by it."""
        if column != self.column:
            return Sorting(column)
        return Sorting() if self.reverse else Sorting(column, True)

    def next_of(self, shown: Sequence[str]) -> "Sorting":
        """Sort by the next of the columns shown. The state comes last, and after it none."""
        state, *others = shown
        following = dict(pairwise([None, *others, state]))
        return Sorting(following.get(self.column))

    def apply(self, cards: list[HandoffCard]) -> list[HandoffCard]:
        """Open work stays above closed work."""
        if self.column:
            cards = sorted(cards, key=_ORDERS[self.column], reverse=self.reverse)
        elif self.reverse:
            cards = cards[::-1]
        return sorted(cards, key=lambda card: card.handoff.status == HandoffStatus.COMPLETED)


class HandoffTable:
    """The layout for one box at one width. A column that would say nothing new is left out."""

    def __init__(self, desk: Desk, box: str, width: int) -> None:
        cards: Sequence[HandoffCard] = getattr(desk, box)
        self._desk, self.width = desk, width
        longest = 7 if width < _ROOMY else 12 if width < _WIDE else 20
        names = {
            "From": {card.handoff.from_actor for card in cards},
            "To": {card.handoff.to_actor for card in cards},
            "Project": {project_name(card.handoff.source_id) for card in cards},
        }
        other_end, own_end = ("From", "To") if box == "inbox" else ("To", "From")
        shown = {other_end}
        if width >= _WIDE or (width >= _ROOMY and box == "everything"):
            shown |= {own_end} if len(names[own_end]) > 1 else set()
        if len(names["Project"]) > 1 or (width >= _ROOMY and any(names["Project"])):
            shown.add("Project")
        self.widths = {
            "State": 12 if width >= _WIDE else 2,
            "Priority": 9 if width >= _WIDE else 7 if width >= _ROOMY else 3,
            "Focus": 0,
            **{
                title: min(max(map(len, (f"{title}▾", *names[title]))), max(longest, len(title)))
                + 1
                for title in names
                if title in shown
            },
            **({"Due": 5} if any(card.handoff.due_at for card in cards) else {}),
            "Age": 5,
        }
        usual = Counter(card.handoff.to_actor for card in cards).most_common(1)
        self._unusual = set() if "To" in shown else names["To"] - {name for name, _ in usual}
        """The recipients that a row names, since no column does."""
        self.widths["Focus"] = max(width - sum(self.widths.values()), 8)

    def header(self, sorting: Sorting) -> Content:
        """A click on a title calls the action `sort` with it."""
        cells = []
        for name, width in self.widths.items():
            title = name if len(name) < width else "Pri" if width > 3 else _SHORT_TITLES[name]
            text = Content.styled(title, look.MUTED)
            if name == sorting.column:
                text = Content.styled(title[: width - 2] + "▴▾"[sorting.reverse], look.KEY)
            cells.append(look.clickable(self._fitted(name, text), f"sort('{name}')"))
        return Content().join(cells)

    def row(self, card: HandoffCard) -> Content:
        return Content().join(self._fitted(name, self._cell(name, card)) for name in self.widths)

    def _fitted(self, name: str, text: Content) -> Content:
        width = self.widths[name]
        if name in ("Due", "Age"):
            return text.pad_left(width - text.cell_length)
        return look.column(text, width)

    def _cell(self, name: str, card: HandoffCard) -> Content:
        handoff = card.handoff
        is_open = handoff.status != HandoffStatus.COMPLETED
        match name:
            case "State":
                return look.state_label(handoff.state)[: self.widths[name] - 1]
            case "Priority":
                symbol, style = _PRIORITIES[handoff.priority]
                text = handoff.priority if symbol and self.widths[name] > 3 else symbol
                return Content.styled(text, style if is_open else look.MUTED)
            case "Focus":
                needed = handoff.id in self._desk.needing
                style = "bold" if needed else "" if is_open else look.MUTED
                to = [look.muted(f"→{handoff.to_actor}")] * (handoff.to_actor in self._unusual)
                focus = Content(" ").join([*_flags(card), *to, look.line(handoff.subject, style)])
                has_room = focus.cell_length + _LEAST_OF_A_TITLE < self.widths[name]
                session = look.muted(f"· {handoff.title}").pad_left(1)
                return focus + session if handoff.focus and has_room else focus
            case "From" | "To":
                return look.line(handoff.from_actor if name == "From" else handoff.to_actor)
            case "Project":
                return look.muted(project_name(handoff.source_id))
            case "Due":
                return _due(card, self._desk.now) if is_open else Content()
        return _age(card)


def _flags(card: HandoffCard) -> list[Content]:
    handoff = card.handoff
    if handoff.status == HandoffStatus.COMPLETED:
        words = [handoff.self_approved and "self-approved", handoff.result_change]
    else:
        words = ["question" if handoff.has_question else handoff.verdict and "redo"]
        words.append(handoff.attempt_count > 1 and f"try {handoff.attempt_count}")
    flags = [Content.styled(word, "$text-warning") for word in words if word]
    return [Content.styled("undeliverable", "bold $text-error")] * bool(card.undeliverable) + flags


def _due(card: HandoffCard, now: int) -> Content:
    if (due_at := card.handoff.due_at) is None:
        return Content()
    if card.overdue:
        return Content.styled("late", "bold reverse $text-error")
    return Content.styled(
        look.time_left(due_at - now), "bold $text-error" * (due_at - now <= DUE_SOON)
    )


def _age(card: HandoffCard) -> Content:
    handoff = card.handoff
    is_beating = handoff.state == HandoffStatus.ACCEPTED and handoff.last_heartbeat_at is not None
    # Work that waits to be accepted is not a worker that has gone quiet.
    is_quiet = card.stale and handoff.status == HandoffStatus.ACCEPTED
    mark = "!" if is_quiet else "♥" if is_beating else ""
    return Content.styled(
        mark + look.age(card.age_ms), "$text-warning" if card.stale else look.MUTED
    )
