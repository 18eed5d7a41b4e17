"""The workbench: it paints, opens the store and its bridge, and then follows every write."""

import asyncio
import threading
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from textual import events
from textual.app import App
from textual.await_complete import AwaitComplete
from textual.await_remove import AwaitRemove
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.dom import DOMNode
from textual.message import Message
from textual.widget import Widget

import aidememo_themes
from aidememo_store.base.errors import StoreError
from aidememo_tui import alerts, housekeeping, keys, look
from aidememo_tui.background import tell
from aidememo_tui.drafts import FormDrafts
from aidememo_tui.keys import key
from aidememo_tui.review_count import ReviewCount
from aidememo_tui.runs import AgentProcess, AgentProcesses
from aidememo_tui.screens.home import HomeScreen
from aidememo_tui.screens.place import PANES, PROJECT_TABS, PlaceScreen
from aidememo_tui.seat import BridgeElsewhere, Seat, Setup
from aidememo_tui.store_watcher import StoreWatcher
from aidememo_tui.theming import install_themes
from aidememo_tui.typeahead import Typeahead
from aidememo_tui.undo import UndoStack
from aidememo_tui.widgets.status_bar import StatusBar, WorkbenchStatus

if TYPE_CHECKING:
    from textual.command import Provider

    from aidememo_mcp.http import HttpBridge
    from aidememo_tui.dialogs.dialog import Form

_TWO_COLUMNS_FROM = 100
_STANDBY_SECONDS = 0.5
_AGES_STALE_SECONDS = 30


def _commands() -> type["Provider"]:
    from aidememo_tui.palette import Commands

    return Commands


def _records() -> type["Provider"]:
    from aidememo_tui.palette import Records

    return Records


class Workbench(App[StoreError]):
    """Exits with the error, if the store cannot be opened."""

    TITLE = "AideMemo"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (_TWO_COLUMNS_FROM, "-wide")]  # noqa: RUF012
    CSS_PATH = aidememo_themes.STYLESHEETS  # type: ignore[assignment]
    COMMANDS: ClassVar = {_commands, _records}
    BINDINGS: ClassVar[list[BindingType]] = [
        key("app.palette", "ctrl+p", "command_palette", "Palette", "Find a command or a record"),
    ]

    class StoreChanged(Message):
        def can_replace(self, message: Message) -> bool:
            return isinstance(message, Workbench.StoreChanged)

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self.setup = setup
        keys.rebind(setup.keymap)
        self.seat: Seat | None = None
        self.bridge: HttpBridge | None = None
        self.find_directory: Callable[[], Path] = Path.cwd
        """Where to look for a repository. Called in a thread, since the demo first makes one."""
        self.home = HomeScreen()
        self.status = WorkbenchStatus(actor_id=setup.actor_id)
        self.undo_stack, self._undoable = UndoStack(), (False, False)
        self.drafts = FormDrafts(setup.home)
        self.runs = AgentProcesses(lambda run: self.call_later(self._run_changed, run, run.running))
        self.typeahead = Typeahead(self)
        self.why_no_bridge = "it was started with --no-bridge"
        self.closing_down = threading.Event()
        self._project_tab = next(iter(PROJECT_TABS))
        self._review_count = ReviewCount(self)
        self._theme_problems = install_themes(self, setup)

    def get_default_screen(self) -> HomeScreen:
        return self.home

    def get_key_display(self, binding: Binding) -> str:
        return binding.key_display or keys.display(binding.key)

    async def on_event(self, event: events.Event) -> None:
        if not self.typeahead.holds(event):
            await super().on_event(event)

    def on_mount(self) -> None:
        self._keyboard = asyncio.create_task(self.typeahead.run())
        has_sixteen_colours = self.console.color_system in ("standard", "windows")
        self.set_class(has_sixteen_colours and not self.is_headless, "-few-colours")
        self.set_keymap(self.setup.keymap)
        alerts.to_terminal(self, alerts.SAVE_TITLE)
        self._set_terminal_title()
        tell(self, *self._theme_problems, warning=True)
        self.call_after_refresh(self.run_worker, self._open_store)
        self.set_interval(_AGES_STALE_SECONDS, self.look_for_changes)

    def on_unmount(self) -> None:
        self.closing_down.set()
        self._keyboard.cancel()
        alerts.to_terminal(self, alerts.RESTORE_TITLE)
        self.runs.end_all()
        if self.bridge:
            self.bridge.stop()
        if self.seat:
            self.seat.store.close()

    def save_what_is_open(self) -> None:
        """The process is about to be ended."""
        self.drafts.keep()
        self.runs.end_all()

    def _prune(self, *nodes: Widget, parent: DOMNode | None = None) -> AwaitRemove:
        """Remove widgets, and repaint after a toast. Textual leaves that to the parent, and a
        toast's parent is invisible, so its text could stay on the terminal."""
        removal = super()._prune(*nodes, parent=parent)
        if isinstance(parent, Widget) and not parent.visible and parent.is_attached:
            self.call_next(parent.screen.refresh, layout=True)
        return removal

    def _handle_exception(self, error: Exception) -> None:
        # Textual has no public hook that runs while a crashed app's screens are still there.
        self.drafts.keep()
        super()._handle_exception(error)

    def pop_screen(self) -> AwaitComplete:
        housekeeping.release_top_screen(self)
        return super().pop_screen()

    def on_form_opened(self, opened: "Form.Opened") -> None:
        self.drafts.follow(opened.form, opened.title)

    def look_for_changes(self) -> None:
        self.post_message(self.StoreChanged())

    def on_workbench_store_changed(self) -> None:
        if self.seat and not self.closing_down.is_set():
            for screen in self.screen_stack:
                getattr(screen, "reload", lambda: None)()
            self._review_count.expire()
            if (
                undoable := (self.undo_stack.can("undo"), self.undo_stack.can("redo"))
            ) != self._undoable:
                self._undoable = undoable
                self.screen.refresh_bindings()

    def report(self, **changes: Any) -> None:
        """Change what the status bar and the terminal's title say."""
        before, self.status = self.status, replace(self.status, **changes)
        if self.status != before:
            for screen in self.screen_stack:
                screen.query(StatusBar).refresh()
        if self.status.reviewing != before.reviewing:
            for screen in self.screen_stack:
                getattr(screen, "show_places", lambda: None)()
        if self.status.needing != before.needing:
            self._set_terminal_title()

    def action_go(self, place: str) -> None:
        """Show a pane of the home screen, or another screen over it."""
        if reason := self.setup.refusal(keys.DECLARED[f"app.{place}"]):
            tell(self, reason, warning=True)
            return
        shown = getattr(self.screen, "TAB", "") or getattr(self.screen, "PLACE", "")
        if place == "project":
            tabs = list(PROJECT_TABS)
            place = (
                tabs[(tabs.index(shown) + 1) % len(tabs)] if shown in tabs else self._project_tab
            )
        if place == shown:
            return
        while len(self.screen_stack) > 1:
            self.pop_screen()
        if place in PANES:
            self.home.show_pane(place)
            return
        self._project_tab = place if place in PROJECT_TABS else self._project_tab
        module = import_module(f"aidememo_tui.screens.{place}")
        self.push_screen(getattr(module, f"{place.title()}Screen")())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return not self.why_not(action)

    def why_not(self, action: str) -> str:
        if action in ("undo", "redo") and not self.undo_stack.can(action):
            return f"There is no change to {action}."
        if action == "show_runs" and not self.runs.latest:
            return keys.named("No agent has been started here. Press <handoffs.run> on a handoff.")
        if action == "set_up" and not self.setup.can_set_up:
            return "This store is not yours to set up. Run 'aidememo setup' for your own."
        return "That is under way." if action == "set_up" and self.status.opening else ""

    def action_set_up(self) -> None:
        from aidememo_tui.dialogs.setting_up import offer_setup

        offer_setup(self)

    async def action_quit(self) -> None:
        if not getattr(self.screen, "may_discard", lambda: True)():
            return
        if running := self.runs.running:
            from aidememo_tui.dialogs.run_view import quit_question

            quit_question(running).ask(self, self.exit)
        else:
            self.exit()

    def action_show_runs(self) -> None:
        from aidememo_tui.dialogs.run_view import show_runs

        show_runs(self)

    def action_show_needing(self) -> None:
        self.action_go("handoffs")
        self.home.handoffs.show_needing()

    def action_undo(self) -> None:
        self.undo_stack.undo(self.screen)

    def action_redo(self) -> None:
        self.undo_stack.redo(self.screen)

    def action_pick_theme(self) -> None:
        from aidememo_tui.dialogs.themes import ThemePicker

        self.push_screen(ThemePicker())

    def action_pick_source(self) -> None:
        from aidememo_tui.dialogs.source_picker import pick_source

        pick_source(self)

    def view_source(self, source_id: str | None) -> None:
        """Narrow every place to one source or, with None, show all."""
        if self.seat:
            self.seat = self.seat.viewing(source_id)
            self.report(source_id=source_id)
            self.start_over()

    def start_over(self) -> None:
        self._review_count.expire()
        for screen in self.screen_stack:
            if isinstance(screen, PlaceScreen):
                screen.start_over()

    def _run_changed(self, run: AgentProcess, started: bool) -> None:
        self.report(running=len(self.runs.running))
        self.home.handoffs.describe()
        if not started and getattr(self.screen, "run", None) is not run:
            how = "finished" if run.result and run.result.ok else "failed on"
            advice = keys.named("<app.started> shows its output.")
            alerts.announce(self, f"{run.alias} {how}: {run.handoff.subject}", advice)

    def _set_terminal_title(self) -> None:
        needing = self.status.needing
        alerts.set_title(self, f"({self.status.needing_text}) AideMemo" if needing else "AideMemo")

    async def _open_store(self) -> None:
        """Open the store and show its rows, and only then start all that can wait."""
        try:
            self.seat = seat = await asyncio.to_thread(self._open_seat)
            seen = await asyncio.to_thread(seat.store.changes.place)
        except StoreError as error:
            return self.exit(error)
        self.report(store_path=seat.store.location, source_id=seat.caller.source_id, opening="")
        self.report(actor_id=seat.caller.actor_id)
        self.setup.connect(self, seat)
        self.drafts.load(str(seat.store.location))
        if notices := seat.store.take_notices():
            tell(self, *notices, warning=len(notices) > 1)
        StoreWatcher(self, seat, seen).start()
        await self.home.load()
        self._offer_drafts(seat)
        if self.setup.keymap and (problems := keys.problems(self.setup.keymap)):
            tell(self, "In [keys] of config.toml:", *problems, warning=True)
        await self._start_bridge()
        await asyncio.to_thread(housekeeping.warm_up_search, seat)
        if self.setup.start_daemon:
            await asyncio.to_thread(self.setup.start_daemon)
        if not self.setup.refusal(keys.DECLARED["app.review"]):
            self._review_count.start()
        if not self.is_headless:
            housekeeping.resume_garbage_collection()
        return None

    def _offer_drafts(self, seat: Seat) -> None:
        if self.drafts.waiting and not seat.caller.read_only:
            from aidememo_tui.dialogs.draft_offer import DraftOffer

            for path, draft in self.drafts.waiting.items():
                self.push_screen(DraftOffer(path, draft))

    def show_progress(self, stage: str, done: int, total: int | None) -> None:
        """Leaving raises here, which abandons the work. The next opening does it again."""
        self.call_from_thread(self.report, opening=stage + look.share(done, total))

    def _open_seat(self) -> Seat:
        seat = self.setup.seat_at(self.setup.open_store(self.show_progress))
        return replace(seat, remember=self.undo_stack.remember)

    async def _start_bridge(self) -> None:
        """While another workbench serves this store, keep asking, so as to take over from it."""
        if not (self.setup.start_bridge and self.seat):
            return self.report(bridge=look.muted("(no HTTP)"))
        try:
            self.bridge = await asyncio.to_thread(self.setup.start_bridge, self.seat.store)
        except BridgeElsewhere as error:
            self.why_no_bridge = str(error)
            self.report(bridge=look.muted("○ standing by"))
            self.set_timer(_STANDBY_SECONDS, self._start_bridge)
        except StoreError as error:
            self.why_no_bridge = str(error)
            self.report(bridge=Content.styled("✗ off", "$text-warning"))
            advice = "Agents on stdio still appear here. For HTTP, restart with another --port."
            tell(self, f"No bridge: {error}.", advice, warning=True)
        else:
            port = f" :{self.bridge.address.port}"
            self.report(bridge=Content.assemble(("●", "$text-success"), port))
        return None
