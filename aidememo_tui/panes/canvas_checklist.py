"""A session's progress and features, beside its canvas."""

from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from aidememo_store.work.tracking.values import Checklist
from aidememo_tui import look
from aidememo_tui.keys import key
from aidememo_tui.panes.canvas_checklist_lines import ChecklistLine, Key, drawn, heading, lines_of
from aidememo_tui.widgets.rows import Rows

_BORDER = 1


class ChecklistRows(Rows[ChecklistLine]):
    def __init__(self) -> None:
        super().__init__(drawn, lambda line: line.key, self._height_of)

    def on_resize(self) -> None:
        if any(line.in_full for line in self.items):
            self.show(self.items, Content())

    def _height_of(self, line: ChecklistLine) -> int:
        return len(drawn(line, self.line_width)) if line.in_full else line.least_height


class ChecklistPanel(Vertical):
    HELP = (
        "How far this session has come, and its features, marked ▸. A feature is complete only "
        "once someone has verified it. Enter shows a line in full, and a feature's test steps."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key(
            "canvas.verify",
            "v",
            "judge(True)",
            "Verify",
            "Complete the feature in your name, or pass the step",
            show=True,
            writes=True,
        ),
        key(
            "canvas.fail",
            "f",
            "judge(False)",
            "Fail",
            "Fail the feature or the step",
            show=True,
            writes=True,
        ),
        Binding("escape", "leave", show=False, system=True),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.display = False
        self.rows = ChecklistRows()
        self._heading = Static(id="checklist-heading")
        self._checklist: Checklist | None = None
        self._opened: set[Key] = set()

    def compose(self) -> ComposeResult:
        self.border_subtitle = look.keyed("<canvas.checklist> checklist")
        yield self._heading
        yield self.rows

    def show(self, checklist: Checklist | None) -> None:
        """It takes no room in a session that tracks nothing."""
        before, self._checklist = self._checklist, checklist or None
        if self._checklist == before:
            return
        self.display = bool(checklist)
        same = (
            before and checklist and before.checkpoint.session_id == checklist.checkpoint.session_id
        )
        if not same:
            self._opened.clear()
        self._redraw(from_top=not same)

    def on_resize(self) -> None:
        if self._checklist:
            self._heading.update(text := heading(self._checklist, self.size.width))
            # An automatic height can stay as it was measured for the text before.
            self._heading.styles.height = lines = len(text.split())
            self.styles.height = lines + self.rows.virtual_size.height + _BORDER

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "judge" or bool(self.rows.selected and self.rows.selected.feature)

    def why_not(self, action: str) -> str:
        return "Select a feature first: one of the lines marked ▸."

    def action_leave(self) -> None:
        self.screen.set_focus(self.screen.query_one("CanvasRows"))

    def action_judge(self, works: bool) -> None:
        from aidememo_tui.dialogs.feature_forms import judge_feature, judge_step

        if not ((line := self.rows.selected) and line.feature):
            return
        if line.step:
            judge_step(self, line.feature, line.step, works)
        else:
            judge_feature(self, line.feature, works)

    @on(Rows.Chosen)
    def _open(self, event: Rows.Chosen) -> None:
        event.stop()
        if line := self.rows.selected:
            self._opened ^= {line.key}
            self._redraw()

    @on(Rows.Moved)
    def _moved(self, event: Rows.Moved) -> None:
        event.stop()
        self.refresh_bindings()

    def _redraw(self, from_top: bool = False) -> None:
        lines = lines_of(self._checklist, self._opened) if self._checklist else []
        self.rows.show(lines, Content(), from_top=from_top)
        self.on_resize()
        self.refresh_bindings()
