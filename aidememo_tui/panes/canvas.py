"""One session's story as a diagram, over its evidence."""

from collections.abc import Sequence
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.timer import Timer
from textual.widgets import Input

from aidememo_store.base.errors import StoreError
from aidememo_store.base.ids import short_id
from aidememo_store.memory.facts.values import Fact
from aidememo_store.memory.sessions.values import Session
from aidememo_store.work.sessions.story import StoryNode
from aidememo_store.work.tracking.values import Checklist
from aidememo_tui import look
from aidememo_tui.background import act, command, tell
from aidememo_tui.clipboard import copy, export
from aidememo_tui.fact_actions import FactActions
from aidememo_tui.keys import key
from aidememo_tui.panes.canvas_blocks import (
    ChapterBlock,
    EarlierBlock,
    FactBlock,
    StoryBlock,
    chapter_key,
)
from aidememo_tui.panes.canvas_checklist import ChecklistPanel
from aidememo_tui.panes.canvas_loading import (
    FACTS_AT_A_TIME,
    FIRST_FACTS,
    CanvasRequest,
    LoadedCanvas,
    load_canvas,
)
from aidememo_tui.panes.canvas_reader import CanvasRows
from aidememo_tui.panes.pane import Pane
from aidememo_tui.seat import Seat
from aidememo_tui.text_actions import TextActions
from aidememo_tui.widgets.inputs import FilterInput
from aidememo_tui.widgets.rows import Rows

_EMPTY = (
    "No sessions yet.\n\nPress <app.setup> to set up: it connects your agents, and reads their "
    "past conversations and this repository's instructions. It asks first.\n\n"
    'To begin a session by hand, run:\n\n<aidememo workflow start "Fix the login bug">'
)
_STAY_SECONDS = 0.2
_SIDE_BY_SIDE_FROM = 110
_NEED_A_SESSION = ("copy", "copy_resume", "export", "toggle_source", "close", "find")


class CanvasPane(Pane, FactActions, TextActions):
    HELP = (
        "The session: first its story, then every fact in order, under who wrote it. It follows "
        "the selected handoff. Enter on a box goes to its facts, and on a fact shows its history."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("canvas.find", "slash", "find", "Find", "Find words in this session", show=True),
        Binding("escape", "stop_finding", show=False, system=True),
        key(
            "canvas.checklist",
            "percent_sign",
            "checklist",
            "Checklist",
            "Go to its progress and features, or back",
            show=True,
        ),
        key("canvas.copy", "y", "copy", "Copy", "Copy the canvas as Markdown"),
        key("canvas.resume", "Y", "copy_resume", "Copy resume", "Copy the command that resumes it"),
        key("canvas.export", "W", "export", "Export", "Write it all as a report in Markdown"),
        key("canvas.close", "C", "close", "Close or reopen", "Mark the work as over", writes=True),
    ]
    FOOTER = "canvas.find", "canvas.outline", "canvas.fold", "text.diagram", "home.sessions"

    def __init__(self) -> None:
        super().__init__("canvas")
        self.rows = CanvasRows()
        self.checklist = ChecklistPanel()
        self.input = FilterInput("", "find in this session")
        self._find_row = self.input.in_row()
        self._request = CanvasRequest(None)
        self._loaded: LoadedCanvas | None = None
        self._sought: str | None = None
        """A fact to go to once it is loaded."""
        self._rest_timer: Timer | None = None
        self._new = 0
        self._offered: object = None

    def compose(self) -> ComposeResult:
        self.border_title = "2 Canvas"
        self._find_row.display = False
        yield self.rows
        yield self._find_row
        yield self.checklist

    @property
    def session(self) -> Session | None:
        return self._loaded.timeline.thread.session if self._loaded else None

    @property
    def fact(self) -> Fact | None:
        """The fact under the cursor, if there is exactly one."""
        match None if self.checklist.rows.has_focus else self.rows.selected:
            case FactBlock(entry=entry):
                return entry.fact
            case StoryBlock(node=node) if len(node.facts) == 1:
                return node.facts[0]
        return None

    @property
    def fact_id(self) -> str | None:
        return self.fact.id if self.fact else None

    @property
    def fact_ids(self) -> list[str]:
        return [self.fact_id] if self.fact_id else []

    @property
    def shown_text(self) -> str:
        return self.fact.content if self.fact else ""

    @property
    def searched_for(self) -> str:
        return self.input.value

    def forget_search(self) -> None:
        self.action_stop_finding()

    def follow(
        self, session_id: str | None, fact_id: str | None = None, words: Sequence[str] = ()
    ) -> None:
        """Show this session or, with None, the most recently active one. With a fact, go to it
        and highlight the words that found it."""
        if session_id != self._request.session_id or fact_id:
            self.input.clear()
            self._find_row.display = False
            self.rows.find([])
            self.rows.highlight(list(words))
        if session_id != self._request.session_id:
            self._request = CanvasRequest(session_id, FACTS_AT_A_TIME if fact_id else FIRST_FACTS)
        self._sought = fact_id
        self.reload()

    def reload(self) -> None:
        def load(seat: Seat) -> tuple[CanvasRequest, LoadedCanvas | None]:
            # Read now, because the load before this one may have ended since the request.
            request = self._request
            return request, load_canvas(seat, request, self._loaded)

        self.loader.request(load, lambda loaded: self._show(*loaded), self.show_failure)

    def show_failure(self, error: StoreError) -> None:
        self._loaded = None
        self._show_checklist(None)
        self.rows.show_timeline(None, look.failure(error), is_another=True)

    def pick_session(self) -> None:
        from aidememo_tui.dialogs.sessions import pick_session

        pick_session(self)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "checklist":
            return self.checklist.display
        if action in _NEED_A_SESSION:
            return self.session is not None
        if action == "diagram":
            return self.has_diagram
        if action == "stop_finding":
            return self._find_row.display or self.rows.painter.highlight is not None
        return FactActions.check_action(self, action, parameters)

    def why_not(self, action: str) -> str:
        if action == "checklist":
            return "This session has no progress or features. Agents keep them with aidememo_track."
        return "There is no session yet." if action in _NEED_A_SESSION else super().why_not(action)

    def action_checklist(self) -> None:
        self.screen.set_focus(self.rows if self.checklist.rows.has_focus else self.checklist.rows)

    def action_find(self) -> None:
        self._find_row.display = True
        self.screen.set_focus(self.input)

    def action_stop_finding(self) -> None:
        self.take_focus()
        self.input.clear()
        self._find_row.display = False
        self.rows.find([])

    def action_copy(self) -> None:
        act(self, self._report, lambda text: copy(self, text, "the session as Markdown"))

    def action_copy_resume(self) -> None:
        if self.session:
            copy(self, self.session.resume.command, "the command that resumes this session")

    def action_export(self) -> None:
        if self.session:
            name = f"session-{short_id(self.session.id)}.md"
            export(self, name, lambda seat, _: self._report(seat))

    def action_toggle_source(self) -> None:
        self.rows.painter.as_source = not self.rows.painter.as_source
        self.rows.draw_again()
        self._label()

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

    @on(Input.Changed)
    def _find(self) -> None:
        if self._find_row.display:
            self.rows.find(self.input.words)
        self._label()

    @on(Input.Submitted)
    def _leave_input(self) -> None:
        self.take_focus()

    @on(Rows.Chosen)
    def _open(self) -> None:
        from aidememo_tui.dialogs.fact_view import open_fact

        match self.rows.selected:
            case FactBlock(key=fact_id):
                open_fact(self, fact_id, self.input.words)
            case ChapterBlock():
                self.rows.action_fold()
            case StoryBlock(node=node):
                if not self.rows.jump_to(self._start_of(node)):
                    self._load_more()
            case EarlierBlock():
                self._load_more()

    @on(Rows.Moved)
    def _follow_cursor(self) -> None:
        self._new = max(min(self._new, len(self.rows.items) - 1 - self.rows.cursor), 0)
        self._label()
        offered = (
            type(self.rows.selected),
            bool(self.fact),
            self.has_diagram,
            self.can_restore,
            self.on_turn,
        )
        if offered != self._offered:
            self._offered = offered
            self.refresh_bindings()

    def _start_of(self, node: StoryNode) -> str:
        """The key of the block where the timeline tells a box of the story in full."""
        if node.facts and node.role in ("ticket", "work"):
            return node.facts[0].id
        chapters = self._loaded.timeline.chapters if self._loaded else []
        return next((chapter_key(one) for one in chapters if one.num >= node.num), "")

    def _report(self, seat: Seat) -> str:
        return seat.store.sessions.report(seat.caller, self._request.session_id)

    def _load_more(self) -> None:
        if self._loaded and self._loaded.timeline.thread.omitted:
            self._request = self._request._replace(limit=self._request.limit + FACTS_AT_A_TIME)
            self.reload()

    def _show(self, asked: CanvasRequest, loaded: LoadedCanvas | None) -> None:
        was, before, self._loaded = self.session, self._loaded, loaded
        if loaded and asked == self._request:
            self._request = loaded.request
        if not (before and loaded and loaded.timeline is before.timeline):
            now = self.session
            is_same = bool(was and now and was.id == now.id)
            arrived = now.fact_count - was.fact_count if was and now else 0
            self._new = max(self._new + arrived, 0) if is_same else 0
            self.rows.show_timeline(loaded and loaded.timeline, look.keyed(_EMPTY), not is_same)
            self._show_checklist(loaded and loaded.checklist)
            self._offered = self._offered if is_same else None
            self._follow_cursor()
            self._load_the_rest_soon()
        if self._sought and loaded and loaded.request == self._request:
            fact_id, self._sought = self._sought, None
            self.call_after_refresh(self.rows.jump_to, fact_id)

    def _load_the_rest_soon(self) -> None:
        if self._rest_timer:
            self._rest_timer.stop()
        if self._request.limit == FIRST_FACTS:
            self._rest_timer = self.set_timer(_STAY_SECONDS, self._load_more)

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
            subtitle = Content.assemble(
                (f"↓ {self._new:,} new  ", "bold $text-warning") if self._new else "",
                self._matches_counted(),
                look.muted(
                    "as written" if self.rows.painter.as_source else None,
                    session.size,
                    session.source_id,
                    f"…{short_id(session.id)}",
                ),
            )
        self.retitle(title, subtitle)

    def _matches_counted(self) -> Content:
        matches, here = self.rows.matches, self.fact_id
        if not self.input.words:
            return Content()
        if not matches:
            return Content.styled("no match  ", "$text-warning")
        count = f"{matches.index(here) + 1:,} of " if here in matches else ""
        hint = "$count · <canvas.next> next  "
        return look.keyed(hint, count=f"{count}{len(matches):,} found")
