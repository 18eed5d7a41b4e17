"""The list of handoffs, which the board divides into its four lanes."""

from collections.abc import Callable

from textual.content import Content
from textual.strip import Strip

from aidememo_store.work.handoffs.values import HandoffCard, Lane
from aidememo_tui import look
from aidememo_tui.widgets.rows import Rows

_LANES = {
    Lane.ATTENTION: "$text-error",
    Lane.READY: "$text-warning",
    Lane.IN_PROGRESS: "$text-primary",
    Lane.RETURNED: "$text-success",
}


class HandoffRows(Rows[HandoffCard]):
    """A lane's heading belongs to the card beside it, so the cursor never rests on one."""

    def __init__(self, draw: Callable[[HandoffCard, int], Content]) -> None:
        super().__init__(
            lambda card, width: [draw(card, width)] * self._lines_of(card),
            lambda card: card.handoff.id,
            self._lines_of,
            markable=True,
        )
        self._headings: dict[int, tuple[Lane, int]] = {}
        self._extra_lines: dict[str, int] = {}

    def list_cards(
        self, cards: list[HandoffCard], empty: Content, lanes: bool, from_top: bool, follow: bool
    ) -> None:
        self._headings, self._extra_lines = {}, {}
        if lanes and cards:
            cards = sorted(cards, key=lambda card: list(_LANES).index(card.lane))
            above = 0
            for place, lane in enumerate(_LANES):
                count = sum(card.lane == lane for card in cards)
                self._headings[above + place] = lane, count
                owner = cards[min(above, len(cards) - 1)].handoff.id
                self._extra_lines[owner] = self._extra_lines.get(owner, 0) + 1
                above += count
        self.show(cards, empty, from_top=from_top, follow=follow)

    def render_line(self, y: int) -> Strip:
        if not self.items or not (heading := self._headings.get(y + self.scroll_offset.y)):
            return super().render_line(y)
        lane, count = heading
        style = f"bold {_LANES[lane]}" if count else look.MUTED
        name = Content.styled(f" {lane.replace('_', ' ').capitalize()} {count} ", style)
        rule = Content.styled("─" * (self.line_width - name.cell_length), "$border-blurred")
        return self._strip(name + rule, False)

    def _lines_of(self, card: HandoffCard) -> int:
        return 1 + self._extra_lines.get(card.handoff.id, 0)
