"""A list whose items are drawn, and so measured, only when they come into sight."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate
from typing import TypeVar

from textual.content import Content

from aidememo_tui.widgets.rows import Rows

T = TypeVar("T")

_LINES_A_STEP = 3


class MeasuredRows(Rows[T]):
    """Until an item has been drawn, its height is `estimate`'s."""

    class Measured(Rows.Event):
        """Other items are in sight, or they have been drawn again."""

    def __init__(
        self,
        draw: Callable[[T, int], Sequence[Content]],
        identify: Callable[[T], Hashable],
        estimate: Callable[[T], int],
    ) -> None:
        super().__init__(self._lines_of, identify, self._height_of)
        self._draw_anew, self._estimate = draw, estimate
        self._heights: dict[Hashable, int] = {}
        self._drawn: dict[Hashable, tuple[T, int, Sequence[Content]]] = {}

    @property
    def in_sight(self) -> Sequence[T]:
        top = self.scroll_offset.y
        return self.items[self._place_at(top) : self._place_at(top + self.size.height) + 1]

    def show(
        self, items: Sequence[T], empty: Content, *, from_top: bool = False, follow: bool = True
    ) -> None:
        if from_top:
            self._heights.clear()
            self._drawn.clear()
        super().show(items, empty, from_top=from_top, follow=follow)
        self._measure()

    def draw_again(self) -> None:
        """What `draw` gives for the same items has changed."""
        self._drawn.clear()
        self._measure()
        self.redraw()

    def scroll_to_line(self, line: int) -> None:
        """Bring a line of the selected item to the upper part of the screen."""
        self._measure(self.cursor)
        top = self._tops[self.cursor]
        self._scroll(max(top - 2, top + line - self.size.height * 2 // 3))

    def lines_of_selected(self) -> Sequence[Content]:
        return self._fresh(self.items[self.cursor]) if self.items else ()

    def action_move(self, steps: int) -> None:
        """An item that goes on past the edge is read to its end before the cursor leaves it."""
        if abs(steps) == 1 and self._scroll_within(steps * _LINES_A_STEP):
            return
        super().action_move(steps)

    def action_page(self, direction: int) -> None:
        if not self._scroll_within(direction * (self.size.height - 1)):
            super().action_page(direction)

    def reveal_cursor(self) -> None:
        if self.items:
            self._measure(self.cursor)
            top, bottom = self._tops[self.cursor : self.cursor + 2]
            # Of an item taller than the screen, the end that the reader comes from.
            lowest, highest = sorted((top, bottom - self.size.height))
            self._scroll(min(max(self.scroll_offset.y, lowest), highest))

    def on_resize(self) -> None:
        self._measure()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.call_next(self._measure)

    def _scroll_within(self, lines: int) -> bool:
        if not self.items:
            return False
        top, bottom = self._tops[self.cursor : self.cursor + 2]
        y, height = self.scroll_offset.y, self.size.height
        hidden = bottom - y - height if lines > 0 else y - top
        if is_within := hidden > 0 and top < y + height and bottom > y:
            self._scroll(y + max(min(lines, hidden), -hidden))
        return is_within

    def _measure(self, around: int | None = None) -> None:
        """Draw a screenful on each side of an item, and keep what is on screen where it is."""
        if not (self.items and self.size.width):
            return
        anchor = self._place_at(self.scroll_offset.y)
        inside = self.scroll_offset.y - self._tops[anchor]
        around = anchor if around is None else around
        has_changed = False
        for places in (range(around, len(self.items)), range(around - 1, -1, -1)):
            room = self.size.height + inside
            for place in places:
                item = self.items[place]
                self._heights[self._key(item)] = height = len(self._fresh(item))
                has_changed |= height != self._tops[place + 1] - self._tops[place]
                if (room := room - height) <= 0:
                    break
        if has_changed:
            self._tops = [0, *accumulate(map(self._height_of, self.items))]
            self.set_height(self._tops[-1])
            self._scroll(min(self._tops[anchor] + inside, self._tops[anchor + 1] - 1))
            self.redraw()
        self.post_message(self.Measured(self))

    def _scroll(self, y: int) -> None:
        self.scroll_to(y=max(y, 0), animate=False, immediate=True, force=True)

    def _place_at(self, y: int) -> int:
        return max(min(bisect_right(self._tops, y), len(self.items)) - 1, 0)

    def _height_of(self, item: T) -> int:
        return self._heights.get(self._key(item)) or self._estimate(item)

    def _fresh(self, item: T) -> Sequence[Content]:
        known = self._drawn.get(key := self._key(item))
        if known is None or known[:2] != (item, self.line_width):
            known = self._drawn[key] = item, self.line_width, self._draw_anew(item, self.line_width)
        return known[2]

    def _lines_of(self, item: T, _: int) -> Sequence[Content]:
        """A frame may be painted before its items are measured, so they are cut to fit."""
        height = self._height_of(item)
        return [*self._fresh(item), *[Content()] * height][:height]
