"""The workbench: it paints, opens the store and its bridge, and then follows every write."""

import asyncio
import gc
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from textual import events
from textual._styles_cache import StylesCache
from textual.app import App
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message

import aidememo_themes
from aidememo_store.base.errors import StoreError
from aidememo_store.base.log_position import LogPosition
from aidememo_tui import keys, look
from aidememo_tui.background import act, announce, tell
from aidememo_tui.drafts import FormDrafts
from aidememo_tui.keys import key
from aidememo_tui.runs import AgentProcess, AgentProcesses
from aidememo_tui.screens.home import HomeScreen
from aidememo_tui.screens.workspace import PANES, PlaceScreen
from aidememo_tui.seat import Seat, Setup
from aidememo_tui.theming import install_themes
from aidememo_tui.typeahead import Typeahead
from aidememo_tui.undo import UndoStack
from aidememo_tui.widgets.status_bar import StatusBar, WorkbenchStatus

if TYPE_CHECKING:
    from textual.command import Provider

    from aidememo_mcp.http import HttpBridge
    from aidememo_tui.dialogs.dialog import Form

_TWO_COLUMNS_FROM = 100
_POLL_SECONDS = 0.12
_AGES_STALE_SECONDS = 30
_SAVE_TITLE, _RESTORE_TITLE = "\x1b[22;2t", "\x1b[23;2t"
_ALL_SOURCES = "\0"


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
        self.undo_stack = UndoStack()
        self.drafts = FormDrafts(setup.home)
        self.runs = AgentProcesses(lambda run: self.call_later(self._run_changed, run, run.running))
        self.typeahead = Typeahead(self)
        self.why_no_bridge = "it was started with --no-bridge"
        self.closing_down = threading.Event()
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
        self.set_keymap(self.setup.keymap)
        self._to_terminal(_SAVE_TITLE)
        self._set_terminal_title()
        tell(self, *self._theme_problems, warning=True)
        self.call_after_refresh(self.run_worker, self._sit_down)
        self.set_interval(_AGES_STALE_SECONDS, self.look_for_changes)

    def on_unmount(self) -> None:
        self.closing_down.set()
        self._keyboard.cancel()
        self._to_terminal(_RESTORE_TITLE)
        self.runs.end_all()
        if self.bridge:
            self.bridge.stop()
        if self.seat:
            self.seat.store.close()

    def save_what_is_open(self) -> None:
        """The process is about to be ended."""
        self.drafts.keep()
        self.runs.end_all()

    def _handle_exception(self, error: Exception) -> None:
        # Textual has no public hook that runs while a crashed app's screens are still there.
        self.drafts.keep()
        super()._handle_exception(error)

    def pop_screen(self) -> AwaitComplete:
        # Textual keeps the drawn lines of the last thousand widgets in this cache, and every text
        # area among the theme's watchers until the theme changes. Neither has a public way out.
        StylesCache.get_inner_outer.cache_clear()
        for watchers in getattr(self, "__watchers", {}).values():
            watchers[:] = [
                (node, watch)
                for node, watch in watchers
                if node.is_attached and self.screen not in node.ancestors
            ]
        return super().pop_screen()

    def on_form_opened(self, opened: "Form.Opened") -> None:
        self.drafts.follow(opened.form, opened.title)

    def look_for_changes(self) -> None:
        self.post_message(self.StoreChanged())

    def on_workbench_store_changed(self) -> None:
        if self.seat and not self.closing_down.is_set():
            for screen in self.screen_stack:
                getattr(screen, "reload", lambda: None)()

    def report(self, **changes: Any) -> None:
        """Change what the status bar and the terminal's title say."""
        before, self.status = self.status, replace(self.status, **changes)
        if self.status != before:
            for screen in self.screen_stack:
                screen.query(StatusBar).refresh()
        if self.status.needing != before.needing:
            self._set_terminal_title()

    def action_go(self, place: str) -> None:
        """Show a pane of the home screen, or another screen over it."""
        if getattr(self.screen, "PLACE", None) == place:
            return
        if reason := self.setup.refusal(keys.DECLARED[f"app.{place}"]):
            tell(self, reason, warning=True)
            return
        while len(self.screen_stack) > 1:
            self.pop_screen()
        if place in PANES:
            self.home.show_pane(place)
        else:
            self.push_screen(
                getattr(import_module(f"aidememo_tui.screens.{place}"), f"{place.title()}Screen")()
            )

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

    def action_undo(self) -> None:
        self.undo_stack.undo(self.screen)

    def action_redo(self) -> None:
        self.undo_stack.redo(self.screen)

    def action_pick_theme(self) -> None:
        from aidememo_tui.dialogs.themes import ThemePicker

        self.push_screen(ThemePicker())

    def action_pick_source(self) -> None:
        from aidememo_tui.dialogs.picker import Choice, Picker

        def offer(sources: list[str]) -> None:
            choices = [Choice(name, name) for name in sources]
            everything = Choice(_ALL_SOURCES, Content("all sources"))
            self.push_screen(Picker("Source", [everything, *choices]), self.view_source)

        act(self, Seat.sources, offer)

    def view_source(self, choice: str | None) -> None:
        if choice and self.seat:
            self.seat = self.seat.viewing(None if choice == _ALL_SOURCES else choice)
            self.report(source_id=self.seat.caller.source_id)
            self._start_over()

    def _start_over(self) -> None:
        for screen in self.screen_stack:
            if isinstance(screen, PlaceScreen):
                screen.start_over()

    def _run_changed(self, run: AgentProcess, started: bool) -> None:
        self.report(running=len(self.runs.running))
        self.home.handoffs.describe()
        if not started and getattr(self.screen, "run", None) is not run:
            how = "finished" if run.result and run.result.ok else "failed on"
            announce(self, f"{run.alias} {how}: {run.handoff.title}", "G shows its output.")

    def _set_terminal_title(self) -> None:
        title = f"({self.status.needing_text}) AideMemo" if self.status.needing else "AideMemo"
        self._to_terminal(f"\x1b]2;{title}\x07")

    def _to_terminal(self, sequence: str) -> None:
        # Textual has no call for the title.
        if self._driver and not self.is_headless:
            self._driver.write(sequence)

    async def _sit_down(self) -> None:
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
        self.home.reload()
        threading.Thread(target=self._follow, args=(seat, seen), daemon=True).start()
        # Loading the MCP package takes longer than everything else, so the rows go first.
        await self.home.loaded()
        self._offer_drafts(seat)
        if self.setup.keymap and (problems := keys.problems(self.setup.keymap)):
            tell(self, "In [keys] of config.toml:", *problems, warning=True)
        await self._start_bridge(seat)
        await asyncio.to_thread(_get_search_ready, seat)
        if not self.is_headless:
            _collect_little_and_often()
        return None

    def _offer_drafts(self, seat: Seat) -> None:
        if self.drafts.waiting and not seat.caller.read_only:
            from aidememo_tui.dialogs.draft_offer import DraftOffer

            for path, draft in self.drafts.waiting.items():
                self.push_screen(DraftOffer(path, draft))

    def _show_opening(self, stage: str, done: int, total: int | None) -> None:
        """Leaving raises here, which abandons the work. The next opening does it again."""
        self.call_from_thread(self.report, opening=stage + look.share(done, total))

    def _open_seat(self) -> Seat:
        return self.setup.seat_at(self.setup.open_store(self._show_opening))

    async def _start_bridge(self, seat: Seat) -> None:
        self.report(bridge=look.muted("(no HTTP)"))
        if self.setup.start_bridge is None:
            return
        self.report(bridge=look.muted("○"))
        try:
            self.bridge = await asyncio.to_thread(self.setup.start_bridge, seat.store)
        except StoreError as error:
            self.why_no_bridge = str(error)
            self.report(bridge=Content.styled("✗ off", "$text-warning"))
            advice = "Agents on stdio still appear here. For HTTP, restart with another --port."
            tell(self, f"No bridge: {error}.", advice, warning=True)
        else:
            port = f" :{self.bridge.address.port}"
            self.report(bridge=Content.assemble(("●", "$text-success"), port))

    def _follow(self, seat: Seat, seen: LogPosition) -> None:
        """In a thread of its own: asking for the newest change is far cheaper than a redraw."""
        changes, was_failing = seat.store.changes, False
        while not self.closing_down.wait(_POLL_SECONDS):
            before, is_failing = seen, False
            try:
                head = changes.place()
                # A replica rewrites its log as a matter of course.
                if head != seen and not (seat.profile or changes.has_passed(seen)):
                    self.call_later(self._restored)
                if head != seen and (names := seat.store.renamed_sources()):
                    self.call_later(self._follow_renames, names)
                seen = head
            except StoreError:
                # The panes' own reads will fail too, and say why.
                is_failing = True
            if (seen, is_failing) != (before, was_failing):
                self.look_for_changes()
            was_failing = is_failing

    def _follow_renames(self, new_names: dict[str, str]) -> None:
        if self.seat:
            self.view_source(new_names.get(self.seat.caller.source_id or ""))

    def _restored(self) -> None:
        # The numbers of the person's changes are about to be given to other people's.
        self.undo_stack = UndoStack()
        self._start_over()
        tell(self, "The store has been restored from a backup.", warning=True)


def _collect_little_and_often() -> None:
    """Start-up has put off the collector, but a closed screen is freed by nothing else. What has
    been loaded by now stays, and passing over it keeps the pauses short."""
    gc.freeze()
    gc.set_threshold(10_000, 5, 5)


def _get_search_ready(seat: Seat) -> None:
    # A search that fails will say why when the person makes one.
    with suppress(StoreError):
        seat.store.search.meaning.keep_up()
        seat.store.search.warm_up(seat.caller)
        # The totals line would otherwise load its parsers in the middle of the first search.
        import_module("aidememo_store.search.totals.service")
        import_module("aidememo_tui.dialogs.totals")
