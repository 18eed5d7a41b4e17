"""The list of a canvas's blocks, with the ways to get around a long session."""

from typing import ClassVar

from textual import on
from textual.binding import BindingType
from textual.content import Content

from aidememo_store.work.sessions.timeline import Timeline
from aidememo_tui.keys import key
from aidememo_tui.panes import canvas_blocks as blocks
from aidememo_tui.panes.canvas_blocks import Block, ChapterBlock, FactBlock, Folds
from aidememo_tui.panes.canvas_lines import CanvasPainter, estimated_height
from aidememo_tui.widgets.measured_rows import MeasuredRows
from aidememo_tui.widgets.prose import DiagramDrawer, any_of


class CanvasRows(MeasuredRows[Block]):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("canvas.outline", "O", "outline", "Outline", "Jump to a part of it", show=True),
        key("canvas.fold", "space", "fold", "Fold", "Fold it away, or unfold it", show=True),
        key("canvas.fold_all", "Z", "fold_all", "Fold all", "Show each fact on one line, or whole"),
        key("canvas.next", "right_square_bracket", "leap(1)", "Next", "The next match or part"),
        key("canvas.back", "left_square_bracket", "leap(-1)", "Previous", "The one before"),
    ]

    def __init__(self) -> None:
        self.painter = CanvasPainter()
        super().__init__(self.painter.draw, lambda block: block.key, estimated_height)
        self.timeline: Timeline | None = None
        self.matches: list[str] = []
        self._words: list[str] = []
        self._folds = Folds()
        self._drawer = DiagramDrawer(self, self.draw_again)

    def show_timeline(self, timeline: Timeline | None, empty: Content, is_another: bool) -> None:
        self.timeline, self._placeholder = timeline, empty
        if is_another:
            self._folds = Folds(self._folds.all_facts)
            self.painter.diagrams.clear()
        if timeline:
            self.painter.zone = timeline.thread.zone
        self.matches = blocks.matching(timeline, self._words) if timeline else []
        self._lay_out(from_top=is_another)

    def find(self, words: list[str]) -> None:
        """Highlight these words, and go to the first fact from here on that holds them all."""
        self.highlight(words)
        self._words = words
        self.matches = blocks.matching(self.timeline, words) if self.timeline else []
        if self.matches:
            self.action_leap(0)

    def highlight(self, words: list[str]) -> None:
        if (pattern := any_of(words)) != self.painter.highlight:
            self.painter.highlight = pattern
            self.draw_again()

    def jump_to(self, key: str) -> bool:
        """Unfold a block and go to it, or to the first highlighted word in it."""
        if self.timeline:
            self._folds.reveal(self.timeline, key)
            self._lay_out()
        if is_here := self.select(key):
            pattern, lines = self.painter.highlight, self.lines_of_selected()
            found = (n for n, line in enumerate(lines) if pattern and pattern.search(line.plain))
            self.scroll_to_line(next(found, 0))
        return is_here

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "fold":
            return isinstance(self.selected, ChapterBlock | FactBlock)
        if action in ("outline", "fold_all", "leap"):
            return self.timeline is not None
        return super().check_action(action, parameters)

    def action_outline(self) -> None:
        from aidememo_tui.dialogs.outline import outline_picker

        def chosen(key: str | None) -> None:
            if key:
                self.jump_to(key)

        if self.timeline:
            self.app.push_screen(outline_picker(self.timeline), chosen)

    def action_fold(self) -> None:
        if isinstance(block := self.selected, ChapterBlock | FactBlock):
            self._folds.toggle(block)
            self._lay_out()
            self.reveal_cursor()

    def action_fold_all(self) -> None:
        self._folds.toggle_all()
        self._heights.clear()
        self._lay_out()
        self.reveal_cursor()

    def action_leap(self, direction: int) -> None:
        """Go to the next match, round from the end, or without any to the next chapter."""
        if not (self.timeline and self.selected):
            return
        order = {b.key: n for n, b in enumerate(blocks.blocks_of(self.timeline, Folds()))}
        stops = self.matches or list(map(blocks.chapter_key, self.timeline.chapters))
        start, sign = order[self.selected.key] + direction, direction or 1
        if stops:
            self.jump_to(min(stops, key=lambda key: sign * (order[key] - start) % len(order)))

    @on(MeasuredRows.Measured)
    def _draw_diagrams(self) -> None:
        self._drawer.draw_next(self.painter.diagrams_in(self.in_sight))

    def _lay_out(self, from_top: bool = False) -> None:
        shown = list(blocks.blocks_of(self.timeline, self._folds)) if self.timeline else []
        self.show(shown, self._placeholder, from_top=from_top)
