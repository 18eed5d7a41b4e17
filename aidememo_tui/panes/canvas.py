"""One session's story as a diagram, over its evidence."""

from typing import TYPE_CHECKING, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content

from aidememo_store.ids import short_id
from aidememo_store.sessions.values import Canvas, Session
from aidememo_tui import look
from aidememo_tui.background import act
from aidememo_tui.clipboard import copy
from aidememo_tui.dialogs.fact_view import pick_fact
from aidememo_tui.dialogs.picker import Choice, Picker
from aidememo_tui.keys import in_footer, key
from aidememo_tui.messages import SessionWanted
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
_WIDEST_LABEL = 76
_SESSIONS_OFFERED = 2000


class CanvasRows(Rows["Block"]):
    pass


class CanvasPane(Pane):
    HELP = (
        "The session as agents receive it: who did what, each handoff and its outcome, then the "
        "facts in order. It follows the selected handoff. Enter opens the facts under the cursor."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        in_footer("home.sessions", "o", "sessions", "Sessions"),
        in_footer("home.hand_off", "h", "hand_off", "Hand off"),
        in_footer("home.new_fact", "n", "new_fact", "New fact"),
        key("canvas.copy", "y", "copy", "Copy", "Copy the canvas as Markdown"),
    ]

    def __init__(self) -> None:
        super().__init__("canvas")
        self.canvas: Canvas | None = None
        self.rows = CanvasRows(lambda b, _: b.lines, lambda b: b.key, lambda b: len(b.lines))
        self._session_id: str | None = None
        self._width = 0

    def compose(self) -> ComposeResult:
        self.border_title = "2 Canvas"
        yield self.rows

    @property
    def session(self) -> Session | None:
        return self.canvas.session if self.canvas else None

    @property
    def fact_id(self) -> str | None:
        """The fact under the cursor, if there is exactly one."""
        block = self.rows.selected
        return block.fact_ids[0] if block and len(block.fact_ids) == 1 else None

    def follow(self, session_id: str | None) -> None:
        """Show this session or, with None, the most recently active one."""
        self._session_id = session_id
        self.reload()

    def reload(self) -> None:
        # While hidden the pane has no size; it will be as wide as the screen when it is shown.
        self._width = width = (
            self.rows.line_width if self.size.width else self.screen.size.width - 4
        )
        session_id = self._session_id
        self.loader.request(lambda s: _load(s, session_id, width), self._show, self.show_failure)

    def pick_session(self) -> None:
        def choices(seat: Seat) -> list[Choice]:
            return [
                Choice(
                    session.id,
                    look.line(session.title),
                    look.muted(
                        session.source_id, look.age(seat.store.clock() - session.created_at)
                    ),
                )
                for session in seat.store.sessions.recent(seat.caller, _SESSIONS_OFFERED)
            ]

        def chosen(session_id: str | None) -> None:
            if session_id:
                self.post_message(SessionWanted(session_id))

        act(self, choices, lambda found: self.app.push_screen(Picker("Sessions", found), chosen))

    def action_copy(self) -> None:
        if self.canvas:
            copy(self, self.canvas.markdown, "the canvas")

    def on_resize(self) -> None:
        if self.rows.line_width != self._width:
            self.reload()

    @on(Rows.Chosen)
    def _open(self) -> None:
        if self.rows.selected:
            pick_fact(self, "Facts of this step", self.rows.selected.fact_ids)

    def _show(self, loaded: "tuple[Canvas | None, list[Block]]") -> None:
        before, (self.canvas, blocks) = self.session, loaded
        session = self.session
        same = before is not None and session is not None and before.id == session.id
        self.rows.show(blocks, look.keyed(_EMPTY), from_top=not same)
        self.border_title = Content("2 Canvas")
        self.border_subtitle = None
        if session:
            self._session_id = self._session_id or session.id
            self.border_title = Content("2 Canvas  ") + look.line(session.title, "bold $foreground")
            self.border_subtitle = look.muted(session.source_id, f"…{short_id(session.id)}")
        if not same:
            self.refresh_bindings()


def _load(seat: Seat, session_id: str | None, width: int) -> "tuple[Canvas | None, list[Block]]":
    # Imported here, off the main thread, so that the first frame does not wait for the renderers.
    from aidememo_tui.panes.canvas_blocks import lay_out
    from aidememo_tui.widgets.diagram import BOX_MARGIN

    sessions = seat.store.sessions
    if session_id is None:
        if not (latest := sessions.recent(seat.caller, 1)):
            return None, []
        session_id = latest[0].id
    label_width = min(max(width - BOX_MARGIN, 12), _WIDEST_LABEL)
    canvas = sessions.canvas(
        seat.caller, session_id, include_superseded=True, label_width=label_width
    )
    return canvas, lay_out(canvas, width, label_width, seat.zone)
