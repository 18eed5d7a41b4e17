"""A list with a cursor that draws only what is on screen."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, ClassVar, Generic, TypeVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.filter import ANSIToTruecolor
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from aidememo_tui import look
from aidememo_tui.keys import key

T = TypeVar("T")

RIGHT_BUTTON = 3
_GUTTER = 1
_NEAR_THE_END = 20


class Rows(ScrollView, Generic[T], can_focus=True, inherit_bindings=False):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"rows--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        key("list.open", "enter", "choose", "Open", "Open what is selected"),
        key("list.mark", "space", "mark", "Mark", "Mark it, to act on several; or ctrl+click"),
        key("list.mark_all", "ctrl+a", "mark_all", "Mark all", "Mark all that are listed, or none"),
        Binding("escape", "unmark", show=False, system=True),
        Binding("up,k", "move(-1)", "Up", show=False, system=True),
        Binding("down,j", "move(1)", "Down", show=False, system=True),
        Binding("pageup", "page(-1)", "Page up", show=False, system=True),
        Binding("pagedown", "page(1)", "Page down", show=False, system=True),
        Binding("home", "move(-1000000000)", "First", show=False, system=True),
        Binding("end", "move(1000000000)", "Last", show=False, system=True),
    ]

    @dataclass
    class Event(Message):
        rows: "Rows[Any]"

        @property
        def control(self) -> "Rows[Any]":
            return self.rows

    class Moved(Event):
        """The person moved the cursor, or changed the marks."""

    class Chosen(Event):
        """Enter, or a click on the selected item."""

    class NearEnd(Event):
        """Time to load the next page."""

    def __init__(
        self,
        draw: Callable[[T, int], Sequence[Content]],
        identify: Callable[[T], Hashable],
        height: Callable[[T], int] = lambda _: 1,
        id: str | None = None,
        markable: bool = False,
    ) -> None:
        """`draw` gives an item's lines for a width. `identify` follows an item through a reload."""
        super().__init__(id=id)
        self.items: Sequence[T] = ()
        self.cursor = 0
        self._draw, self._key, self._height = draw, identify, height
        self.marked: set[Hashable] = set()
        self._markable = markable
        self.chooses_at_one_click = False
        self._tops = [0]
        self._last_height = 0
        self._placeholder = Content("Loading…").stylize("$text-muted")
        self._strips: dict[tuple[int, bool], Strip] = {}

    @property
    def selected(self) -> T | None:
        return self.items[self.cursor] if self.items else None

    @property
    def targets(self) -> list[T]:
        """What an action applies to: the marked items, else the selected one."""
        marked = [item for item in self.items if self._key(item) in self.marked]
        return marked or list(self.items[self.cursor : self.cursor + 1])

    @property
    def line_width(self) -> int:
        return max(self.scrollable_content_region.width - _GUTTER, 1)

    def show(
        self, items: Sequence[T], empty: Content, *, from_top: bool = False, follow: bool = True
    ) -> None:
        """List these items. Unless `from_top`, the cursor keeps its place on screen. It stays on
        its item if it is to `follow` that, and otherwise on its line."""
        selected, old_top = self.selected, self._tops[self.cursor]
        if self.is_attached and bool(items) != bool(self.items):
            self.refresh_bindings()
        self.items, self._placeholder = items, empty
        if self.marked:
            self.marked.intersection_update(map(self._key, items))
        self._tops = [0, *accumulate(map(self._height, items))]
        self.set_height(self._tops[-1])
        if from_top or selected is None:
            self.cursor, scroll = 0, 0.0
        else:
            place = self._place_of(self._key(selected)) if follow else None
            self.cursor = max(min(self.cursor, len(items) - 1), 0) if place is None else place
            top = self._tops[self.cursor]
            at_top = not self.scroll_y and top < self.size.height
            scroll = 0 if at_top else self.scroll_y + top - old_top
        self.scroll_to(y=scroll, animate=False, immediate=True)
        self.redraw()

    def set_height(self, lines: int) -> None:
        """Set how far it scrolls. Assigning `virtual_size` would lay out the whole screen."""
        if (size := Size(0, lines)) == self.virtual_size:
            return
        if self.is_mounted and self.size and not self.styles.is_auto_height:
            self.set_reactive(ScrollView.virtual_size, size)
            self._scroll_update(size)
        else:
            self.virtual_size = size

    def select(self, identity: Hashable) -> bool:
        if (place := self._place_of(identity)) is not None:
            self._move_to(place)
        return place is not None

    def reveal_cursor(self) -> None:
        if self.items:
            top, bottom = self._tops[self.cursor : self.cursor + 2]
            # Forced, since Textual otherwise ignores it until the scrollbar has been laid out.
            self.scroll_to_region(
                Region(0, top, 1, bottom - top), animate=False, immediate=True, force=True
            )

    def redraw(self) -> None:
        self._strips.clear()
        self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        """Without a border or padding, our lines need none of Textual's costly decoration."""
        if self.styles.gutter.totals != (0, 0):
            return super().render_lines(crop)
        style = self.rich_style
        strips = [
            self.render_line(y).crop_extend(crop.x, crop.right, style) for y in crop.line_range
        ]
        for line_filter in self.get_line_filters():
            if not isinstance(line_filter, ANSIToTruecolor):
                strips = [
                    strip.apply_filter(line_filter, self.background_colors[1]) for strip in strips
                ]
        return strips

    def render_line(self, y: int) -> Strip:
        if not self.items:
            lines = self._placeholder.wrap(max(self.line_width - 2, 4))
            return self._strip(
                lines[y - 1].pad_left(2) if 0 < y <= len(lines) else Content(), False
            )
        y += self.scroll_offset.y
        place = bisect_right(self._tops, y) - 1
        if place >= len(self.items):
            return Strip([])
        selected = place == self.cursor
        if (y, selected) not in self._strips:
            marker = Content.styled("▌", "$primary") if self.has_focus else Content(" ")
            if marked := self._key(self.items[place]) in self.marked:
                marker = Content.styled("◆", "$text-warning")
            for row, text in enumerate(self._draw(self.items[place], self.line_width)):
                text = marker + text if selected or marked else text.pad_left(_GUTTER)
                self._strips[self._tops[place] + row, selected] = self._strip(text, selected)
        return self._strips[y, selected]

    def action_move(self, steps: int) -> None:
        self._move_to(self.cursor + steps)

    def action_page(self, direction: int) -> None:
        target = self._tops[self.cursor] + direction * self.size.height
        self._move_to(bisect_right(self._tops, target) - 1)

    def action_choose(self) -> None:
        if self.items:
            self.post_message(self.Chosen(self))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "unmark":
            return bool(self.marked)
        if action == "choose":
            return bool(self.items)
        return not action.startswith("mark") or (self._markable and bool(self.items))

    def action_mark(self) -> None:
        self.marked ^= {self._key(self.items[self.cursor])}
        self.redraw()
        self.action_move(1)

    def action_mark_all(self) -> None:
        self._mark(
            set() if len(self.marked) == len(self.items) else set(map(self._key, self.items))
        )

    def action_unmark(self) -> None:
        self._mark(set())

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        place = bisect_right(self._tops, offset.y + self.scroll_offset.y) - 1 if offset else -1
        if not 0 <= place < len(self.items):
            return
        is_chosen = place == self.cursor or self.chooses_at_one_click
        self._move_to(place)
        if event.ctrl and self._markable:
            self._mark(self.marked ^ {self._key(self.items[place])})
        elif is_chosen and event.button != RIGHT_BUTTON and look.ACTION not in event.style.meta:
            self.action_choose()

    def on_resize(self) -> None:
        self.redraw()
        # Items can arrive before the first layout, and a shorter list can lose its cursor.
        if self.size.height != self._last_height:
            self._last_height = self.size.height
            self.reveal_cursor()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def watch_has_focus(self, value: bool) -> None:
        super().watch_has_focus(value)
        self.redraw()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if new_value > old_value and new_value > self.max_scroll_y - _NEAR_THE_END:
            self.post_message(self.NearEnd(self))

    def _mark(self, identities: set[Hashable]) -> None:
        self.marked = identities
        self.redraw()
        self.post_message(self.Moved(self))

    def _place_of(self, identity: Hashable) -> int | None:
        return next((n for n, item in enumerate(self.items) if self._key(item) == identity), None)

    def _move_to(self, place: int) -> None:
        if not self.items:
            return
        was, self.cursor = self.cursor, min(max(place, 0), len(self.items) - 1)
        for place in (was, self.cursor):
            top, bottom = self._tops[place : place + 2]
            self.refresh_lines(top, bottom - top)
        self.reveal_cursor()
        self.post_message(self.Moved(self))

    def _strip(self, text: Content, selected: bool) -> Strip:
        style = self.get_visual_style("rows--cursor") if selected else self.visual_style
        width = self.line_width + _GUTTER
        text = text.truncate(width, ellipsis=True, pad=True)
        return Visual.to_strips(self, text, width, 1, style, apply_selection=False)[0]
