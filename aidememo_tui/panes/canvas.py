"""One session's story as a diagram, over its evidence."""

from typing import TYPE_CHECKING, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Static

from aidememo_store.base.errors import StoreError
from aidememo_store.base.ids import short_id
from aidememo_store.base.limits import LARGEST_COUNT
from aidememo_store.memory.sessions.values import CANVAS_FACTS, Canvas, Session
from aidememo_store.work.tracking.values import Checklist
from aidememo_tui import look
from aidememo_tui.background import act, command, tell
from aidememo_tui.clipboard import copy, export
from aidememo_tui.fact_actions import FactActions
from aidememo_tui.keys import in_footer, key
from aidememo_tui.panes.canvas_checklist import ChecklistPanel
from aidememo_tui.panes.canvas_loading import Drawn, Wanted, draw
from aidememo_tui.panes.pane import Pane
from aidememo_tui.seat import Seat
from aidememo_tui.widgets.rows import Rows

if TYPE_CHECKING:
    from aidememo_tui.panes.canvas_blocks import Block

_EMPTY = (
    "No sessions yet.\n\nA session is one piece of work and what was learned doing it. It appears "
    "here when an agent calls aidememo_workflow_start, or when you run:\n\n"
    '<aidememo workflow start "Fix the login bug">'
)
_EARLIER_AT_A_TIME = 400
_SIDE_BY_SIDE_FROM = 110
_NEED_A_SESSION = ("copy", "copy_resume", "export", "source_view", "close")


class CanvasRows(Rows["Block"]):
    class Resized(Rows.Event):
        """The checklist can change its width while the pane's stays the same."""

    def on_resize(self) -> None:
        self.post_message(self.Resized(self))


class CanvasPane(Pane, FactActions):
    HELP = (
        "The session as agents receive it: who did what, each handoff and its outcome, then the "
        "facts in order. It follows the selected handoff. Enter opens the facts under the cursor."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        in_footer("home.sessions", "o", "sessions", "Sessions"),
        in_footer("home.hand_off", "h", "hand_off", "Hand off"),
        in_footer("home.new_fact", "n", "new_fact", "New fact"),
        key(
            "canvas.checklist",
            "c",
            "checklist",
            "Checklist",
            "Go to its progress and features, or back",
            show=True,
        ),
        key("canvas.copy", "y", "copy", "Copy", "Copy the canvas as Markdown"),
        key("canvas.resume", "Y", "copy_resume", "Copy resume", "Copy the command that resumes it"),
        key("canvas.export", "W", "export", "Export", "Write the whole session to a Markdown file"),
        key("canvas.source", "V", "source_view", "Markdown", "Show the text, or go back"),
        key("canvas.close", "C", "close", "Close or reopen", "Mark the work as over", writes=True),
    ]

    def __init__(self) -> None:
        super().__init__("canvas")
        self.rows = CanvasRows(lambda b, _: b.lines, lambda b: b.key, lambda b: len(b.lines))
        self.checklist = ChecklistPanel()
        self._in_full = Static(id="in-full", classes="detail")
        self._cut: tuple[str, ...] = ()
        self._wanted = Wanted(None, 0)
        self._drawn: Drawn | None = None
        self._new = 0
        self._on_a_fact = False

    def compose(self) -> ComposeResult:
        self.border_title = "2 Canvas"
        yield self.rows
        yield self._in_full
        yield self.checklist

    @property
    def canvas(self) -> Canvas | None:
        return self._drawn.canvas if self._drawn else None

    @property
    def session(self) -> Session | None:
        return self.canvas.session if self.canvas else None

    @property
    def fact_id(self) -> str | None:
        """The fact under the cursor, if there is exactly one."""
        block: Block | None = None if self.checklist.rows.has_focus else self.rows.selected
        return block.fact_ids[0] if block and len(block.fact_ids) == 1 else None

    @property
    def fact_ids(self) -> list[str]:
        return [self.fact_id] if self.fact_id else []

    def follow(self, session_id: str | None) -> None:
        """Show this session or, with None, the most recently active one."""
        if session_id != self._wanted.session_id:
            self._wanted = self._wanted._replace(session_id=session_id, limit=CANVAS_FACTS)
        self.reload()

    def reload(self) -> None:
        # While hidden the pane has no size; it will be as wide as the screen when it is shown.
        width = self.rows.line_width if self.size.width else self.screen.size.width - 4
        self._wanted = self._wanted._replace(width=width)
        block = self.rows.selected
        reading = bool(block and block.fact_ids == [block.key])

        def load(seat: Seat) -> tuple[Wanted, Drawn | None]:
            # Read now, because the load before this one may have ended since the request.
            wanted = self._wanted
            return wanted, draw(seat, wanted, self._drawn, reading)

        self.loader.request(load, lambda loaded: self._show(*loaded), self.show_failure)

    def show_failure(self, error: StoreError) -> None:
        self._drawn = None
        self._show_checklist(None)
        super().show_failure(error)

    def pick_session(self) -> None:
        from aidememo_tui.dialogs.sessions import pick_session

        pick_session(self)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "checklist":
            return self.checklist.display
        if action in _NEED_A_SESSION:
            return self.session is not None
        return FactActions.check_action(self, action, parameters)

    def why_not(self, action: str) -> str:
        if action == "checklist":
            return "This session has no progress or features. Agents keep them with aidememo_track."
        return "There is no session yet." if action in _NEED_A_SESSION else super().why_not(action)

    def action_checklist(self) -> None:
        self.screen.set_focus(self.rows if self.checklist.rows.has_focus else self.checklist.rows)

    def action_copy(self) -> None:
        limit = self._wanted.limit
        act(self, lambda s: self._markdown(s, limit), lambda text: copy(self, text, "the canvas"))

    def action_copy_resume(self) -> None:
        if self.session:
            copy(self, self.session.resume.command, "the command that resumes this session")

    def action_export(self) -> None:
        if self.session:
            name = f"canvas-{short_id(self.session.id)}.md"
            export(self, name, lambda seat, _: self._markdown(seat, LARGEST_COUNT))

    def action_source_view(self) -> None:
        self._wanted = self._wanted._replace(as_source=not self._wanted.as_source)
        self.reload()

    def action_close(self) -> None:
        def report(now: Session) -> None:
            sentence = "Closed. A new fact reopens it." if now.closed else "Reopened."
            tell(self, sentence, command("session", "close" if now.closed else "reopen", now.id))

        if shown := self.session:
            act(
                self, lambda s: s.store.sessions.close(s.caller, shown.id, not shown.closed), report
            )

    def on_resize(self) -> None:
        self.set_class(self.size.width >= _SIDE_BY_SIDE_FROM, "-roomy")

    @on(CanvasRows.Resized)
    def _fit(self) -> None:
        if self.rows.line_width != self._wanted.width:
            self.reload()

    @on(Rows.Chosen)
    def _open(self) -> None:
        from aidememo_tui.dialogs.fact_view import open_fact
        from aidememo_tui.dialogs.sessions import open_step
        from aidememo_tui.panes.canvas_blocks import EARLIER

        if not (self.canvas and (block := self.rows.selected)):
            return
        if block.key == EARLIER:
            self._wanted = self._wanted._replace(limit=self._wanted.limit + _EARLIER_AT_A_TIME)
            self.reload()
        elif block.key in self.canvas.node_facts:
            open_step(self, self.canvas, block.key)
        elif self.fact_id:
            open_fact(self, self.fact_id)

    @on(Rows.Moved)
    def _follow_cursor(self) -> None:
        if self._new > (below := len(self.rows.items) - 1 - self.rows.cursor) >= 0:
            self._new = below
            self._label()
        if self._on_a_fact != bool(self.fact_id):
            self._on_a_fact = not self._on_a_fact
            self.refresh_bindings()
        cut = self.rows.selected.cut if self.rows.selected else ()
        if cut != self._cut:
            self._cut = cut
            self._in_full.update(look.stack(map(look.line, cut)))
            self._in_full.set_class(bool(cut), "-needed")
            # The list has another height now, which may have hidden the cursor.
            self.call_after_refresh(self.rows.action_move, 0)

    def _markdown(self, seat: Seat, limit: int) -> str:
        return seat.store.sessions.canvas(
            seat.caller, self._wanted.session_id, limit=limit, include_superseded=True
        ).markdown

    def _show(self, asked: Wanted, drawn: Drawn | None) -> None:
        before, self._drawn = self._drawn, drawn
        if drawn and asked == self._wanted:
            self._wanted = drawn.wanted
        if before and drawn and drawn.blocks is before.blocks:
            return
        same = False
        if before and drawn and before.canvas.session.id == drawn.canvas.session.id:
            arrived = drawn.canvas.session.fact_count - before.canvas.session.fact_count
            self._new = max(self._new + arrived, 0)
            same = before.wanted.as_source == drawn.wanted.as_source
        else:
            self._new = 0
        self.rows.show(drawn.blocks if drawn else (), look.keyed(_EMPTY), from_top=not same)
        self._show_checklist(drawn.checklist if drawn and not drawn.wanted.as_source else None)
        self._follow_cursor()
        self._label()
        if not same:
            self.refresh_bindings()

    def _show_checklist(self, checklist: Checklist | None) -> None:
        if not checklist and self.checklist.rows.has_focus:
            self.take_focus()
        self.checklist.show(checklist)

    def _label(self) -> None:
        title, subtitle = Content("2 Canvas"), Content()
        if session := self.session:
            title += Content.assemble(
                "  ",
                ("■ closed  ", "$text-warning") if session.closed else "",
                look.line(session.title, "bold $foreground"),
            )
            mode = "Markdown" if self._wanted.as_source else None
            subtitle = Content.assemble(
                (f"↓ {self._new:,} new  ", "bold $text-warning") if self._new else "",
                look.muted(mode, session.source_id, f"…{short_id(session.id)}"),
            )
        self.retitle(title, subtitle)
