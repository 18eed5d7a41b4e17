"""The workbench: it paints, opens the store and its bridge, and then follows every write."""

import asyncio
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.theme import Theme

import aidememo_themes
from aidememo_store.caller import Caller
from aidememo_store.errors import StoreError
from aidememo_tui import look
from aidememo_tui.background import act, tell
from aidememo_tui.dialogs.picker import Choice, Picker
from aidememo_tui.dialogs.totals import Totals
from aidememo_tui.palette import Commands
from aidememo_tui.screens.home import Home
from aidememo_tui.seat import Seat, Setup
from aidememo_tui.typeahead import Typeahead

if TYPE_CHECKING:
    from aidememo_mcp.http import HttpBridge

_POLL_SECONDS = 0.1
_AGES_STALE_SECONDS = 30
_ALL_SOURCES = "\0"


class Workbench(App[StoreError]):
    """Exits with the error, if the store cannot be opened."""

    TITLE = "AideMemo"
    CSS_PATH = aidememo_themes.STYLESHEETS  # type: ignore[assignment]
    COMMANDS: ClassVar = {Commands}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+p", "command_palette", "Palette", show=False, tooltip="Find any command"),
    ]

    class StoreChanged(Message):
        def can_replace(self, message: Message) -> bool:
            return isinstance(message, Workbench.StoreChanged)

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self.setup = setup
        self.seat: Seat | None = None
        self.bridge: HttpBridge | None = None
        self.home = Home(setup)
        self.typeahead = Typeahead(self)
        self._why_no_bridge = "it was started with --no-bridge"
        self._closing_down = threading.Event()
        for theme in aidememo_themes.built_in():
            self.register_theme(Theme(**theme))
        wanted = setup.theme in self.available_themes
        self.theme = setup.theme if setup.theme and wanted else aidememo_themes.DARK

    def get_default_screen(self) -> Home:
        return self.home

    async def on_event(self, event: events.Event) -> None:
        if not self.typeahead.holds(event):
            await super().on_event(event)

    def on_mount(self) -> None:
        self._keyboard = asyncio.create_task(self.typeahead.run())
        self.call_after_refresh(self.run_worker, self._sit_down)
        self.set_interval(_AGES_STALE_SECONDS, self.look_for_changes)

    def on_unmount(self) -> None:
        self._closing_down.set()
        self._keyboard.cancel()
        if self.bridge:
            self.bridge.stop()
        if self.seat:
            self.seat.store.close()

    def look_for_changes(self) -> None:
        self.post_message(self.StoreChanged())

    def on_workbench_store_changed(self) -> None:
        if self.seat and not self._closing_down.is_set():
            self.home.reload()
            if isinstance(self.screen, Totals):
                self.screen.reload()

    def action_switch_theme(self) -> None:
        self.theme = aidememo_themes.LIGHT if self.current_theme.dark else aidememo_themes.DARK

    def action_pick_source(self) -> None:
        def offer(sources: list[str]) -> None:
            choices = [Choice(name, look.line(name)) for name in sources]
            everything = Choice(_ALL_SOURCES, Content("all sources"))
            self.push_screen(Picker("Source", [everything, *choices]), self._view)

        act(self, _sources, offer)

    def action_connect(self) -> None:
        from aidememo_tui.dialogs.connect import Connect

        def offer(sources: list[str]) -> None:
            assert self.seat
            store, session = self.seat.store, self.home.canvas.session
            source_id = self.seat.caller.source_id or self.seat.home_source
            self.push_screen(
                Connect(
                    None if store.is_personal else str(store.path),
                    self.bridge.address if self.bridge else self._why_no_bridge,
                    sources,
                    source_id or (session.source_id if session else None),
                )
            )

        act(self, _sources, offer)

    def _view(self, choice: str | None) -> None:
        if choice and self.seat:
            self.seat = self.seat.viewing(None if choice == _ALL_SOURCES else choice)
            self.home.status.source_id = self.seat.caller.source_id
            self.home.start_over()

    async def _sit_down(self) -> None:
        try:
            self.seat = seat = await asyncio.to_thread(self._open_seat)
            seen = await asyncio.to_thread(seat.store.changes.head)
        except StoreError as error:
            return self.exit(error)
        status = self.home.status
        status.store_path, status.source_id = seat.store.path, seat.caller.source_id
        self.home.reload()
        threading.Thread(target=self._follow, args=(seat, seen), daemon=True).start()
        # Loading the MCP package takes longer than everything else, so the rows go first.
        await self.home.loaded()
        await self._start_bridge(seat)
        await asyncio.to_thread(_get_search_ready, seat)
        return None

    def _open_seat(self) -> Seat:
        store = self.setup.open_store()
        caller = Caller(self.setup.source_id, self.setup.actor_id, operator=True)
        return Seat(
            store, caller, store.settings.zone(), store.at_home(caller, Path.cwd()).source_id
        )

    async def _start_bridge(self, seat: Seat) -> None:
        status = self.home.status
        status.bridge = look.muted("off")
        if self.setup.start_bridge is None:
            return
        status.bridge = look.muted("○")
        try:
            self.bridge = await asyncio.to_thread(self.setup.start_bridge, seat.store)
        except StoreError as error:
            self._why_no_bridge = str(error)
            status.bridge = Content.styled("✗ off", "$text-warning")
            advice = "Agents on stdio still appear here. For HTTP, restart with another --port."
            tell(self, f"No bridge: {error}.", advice, warning=True)
        else:
            port = f" :{self.bridge.address.port}"
            status.bridge = Content.assemble(("●", "$text-success"), port)

    def _follow(self, seat: Seat, seen: int | None) -> None:
        """In a thread of its own: asking for the newest change is far cheaper than a redraw."""
        while not self._closing_down.wait(_POLL_SECONDS):
            try:
                head = seat.store.changes.head()
            except StoreError:
                # The panes' own reads will fail too, and say why.
                head = None
            if head != seen:
                seen = head
                self.look_for_changes()


def _get_search_ready(seat: Seat) -> None:
    # A search that fails will say why when the person makes one.
    with suppress(StoreError):
        seat.store.meaning.keep_up()
        seat.store.search.warm_up(seat.caller)


def _sources(seat: Seat) -> list[str]:
    return seat.store.sources(replace(seat.caller, all_sources=True))
