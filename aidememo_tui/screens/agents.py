"""Agents: what each holds, what it did and was told, what it would be told, and how it connects."""

from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, Static

from aidememo_mcp.daemon import control
from aidememo_store.activity.calls.values import FeedPosition
from aidememo_store.base.errors import InvalidInput, StoreError
from aidememo_store.base.text import clean_name
from aidememo_tui import look
from aidememo_tui.background import Loader, workbench
from aidememo_tui.clipboard import copy
from aidememo_tui.dialogs.reader import ScrollingPage
from aidememo_tui.keys import key
from aidememo_tui.screens import agents_text
from aidememo_tui.screens.agents_context import ContextPreview
from aidememo_tui.screens.agents_feed import ActivityFeed
from aidememo_tui.screens.agents_loading import PROGRAMS, ConnectedAgent, load_agents
from aidememo_tui.screens.place import PlaceScreen
from aidememo_tui.seat import Seat
from aidememo_tui.widgets.fixed_text import FixedText
from aidememo_tui.widgets.rows import Rows

_POLL_SECONDS = 1
_TABS = {"activity": "Activity", "context": "Context", "connect": "Connect"}


class AgentsScreen(PlaceScreen):
    PLACE = "agents"
    AUTO_FOCUS = "#agents Rows"
    HELP = (
        "Choose an agent, or everyone. Activity has its writes (+ and ~) and calls (←), newest "
        "last, and under a call the facts that it was told. Context is what aidememo_context "
        "would return to it now. Connect has the command that sets it up; <app.source> chooses "
        "the source for one that has not called yet. What you read here is not recorded."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("agents.next", "right", "turn(1)", "Next tab", "Activity, context, connect", show=True),
        Binding("left", "turn(-1)", show=False, system=True),
        key("agents.pane", "tab", "other_pane", "Next pane", "Go to the tab, or back", show=True),
        key("activity.filter", "slash", "filter", "Filter", "By words, or give a topic", show=True),
        key("bridge.command", "y", "copy_command", "Copy stdio", "Copy the command", show=True),
        key("bridge.config", "Y", "copy_config", "Copy HTTP", "Copy it with its token", show=True),
        key("bridge.name", "n", "name", "New agent", "Connect under another name", show=True),
        key("agents.zoom", "z", "zoom", "Zoom", "Give the tab the whole screen, or go back"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.tab = "activity"
        self.rows: Rows[ConnectedAgent | None] = Rows(self._draw, lambda agent: agent and agent.key)
        self.feed, self.preview, self._ways = ActivityFeed(), ContextPreview(), Static()
        self._pages: dict[str, Widget] = {
            "activity": self.feed,
            "context": self.preview,
            "connect": ScrollingPage(self._ways),
        }
        self._header, self._detail = FixedText(classes="columns"), FixedText(classes="detail")
        self._frame = Vertical(*self._pages.values(), id="tabs")
        self._loader, self._daemon_loader = Loader(self), Loader(self)
        self._agents: list[ConnectedAgent] = []
        self._head: FeedPosition | None = None
        self._named: list[str] = []
        self._wanted: str | None = None

    def body(self) -> ComposeResult:
        with Vertical(id="agents") as frame:
            frame.border_title = "Agents"
            yield from (self._header, self.rows, self._detail)
        yield self._frame

    @property
    def agent(self) -> ConnectedAgent | None:
        """The one to connect or preview for: the selected one or, for everyone, the first."""
        return self.rows.selected or next(iter(self._agents), None)

    def on_mount(self) -> None:
        self.action_tab(self.tab)
        self.set_interval(_POLL_SECONDS, lambda: self._look() if self.is_active else None)

    def reload(self) -> None:
        """The agents cost too much to read after every write, so they wait for the poll."""
        self.feed.reload()
        if self._head is None:
            self._look()

    def start_over(self) -> None:
        self._head = None
        self.feed.start_over()
        self._look()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return not self.why_not(action)

    def why_not(self, action: str) -> str:
        if action == "copy_config" and workbench(self).bridge is None:
            return f"No bridge: {workbench(self).why_no_bridge}."
        return "There is nothing to filter here." * (action == "filter" and self.tab == "connect")

    def action_tab(self, tab: str) -> None:
        was_inside, self.tab = self._frame.has_focus_within, tab
        for name, page in self._pages.items():
            page.display = name == tab
        if was_inside:
            self._enter_tab()
        self.refresh_bindings()
        self._describe()

    def action_turn(self, step: int) -> None:
        tabs = list(_TABS)
        self.action_tab(tabs[(tabs.index(self.tab) + step) % len(tabs)])

    def action_other_pane(self) -> None:
        if self.rows.has_focus:
            self._enter_tab()
        else:
            self.remove_class("-zoomed")
            self.set_focus(self.rows)

    def action_zoom(self) -> None:
        self._enter_tab()
        self.toggle_class("-zoomed")

    def action_filter(self) -> None:
        self.set_focus(self.feed.input if self.tab == "activity" else self.preview.input)

    def action_back(self) -> None:
        typed = next(iter(self._pages[self.tab].query(Input)), None)
        if typed and (typed.has_focus or typed.value):
            typed.clear()
            self._enter_tab()
        elif self.rows.has_focus:
            super().action_back()
        else:
            self.action_other_pane()

    def action_copy_command(self) -> None:
        from aidememo_tui.dialogs.picker import Choice, Picker

        def copy_for(program: str | None) -> None:
            if program and agent and seat:
                copy(self, agent.command(seat, program), f"the command for {program}")

        agent, seat = self.agent, workbench(self).seat
        if agent and agent.program:
            copy_for(agent.program)
        elif agent:
            choices = [Choice(program, Content(program)) for program in PROGRAMS]
            self.app.push_screen(Picker("Which program is it?", choices), copy_for)

    def action_copy_config(self) -> None:
        if (bridge := workbench(self).bridge) and (agent := self.agent):
            config = bridge.address.client_config(agent.source_id, agent.actor_id)
            copy(self, config, "the configuration, with its token")

    def action_name(self) -> None:
        from aidememo_tui.dialogs.prompt import Prompt

        def offer(_: Seat, typed: str) -> list[str]:
            if (name := clean_name(typed, "actor")) is None:
                raise InvalidInput("give the agent a name, such as codex-two")
            self._named.append(name)
            self._wanted = name
            return []

        prompt = Prompt("New agent", "Actor", offer, submit="Add", placeholder="codex-two")
        self.app.push_screen(prompt, lambda _: self.start_over())

    @on(Input.Submitted)
    @on(Rows.Chosen)
    def _enter_tab(self) -> None:
        inside = {"activity": self.feed.rows, "context": self.preview.page}
        self.set_focus(inside.get(self.tab, self._pages["connect"]))

    def on_resize(self) -> None:
        self._describe()

    @on(ActivityFeed.Changed)
    def _show_feed_state(self) -> None:
        state = self.feed.state if self.tab == "activity" else Content("← → change tab")
        if state.markup != self._frame.border_subtitle:
            self._frame.border_subtitle = state

    @on(Rows.Moved)
    def _describe(self) -> None:
        app, selected, agent = workbench(self), self.rows.selected, self.agent
        self._frame.border_title = look.tabs(_TABS, self.tab, "screen.tab")
        self._show_feed_state()
        if not (agent and app.seat and self._head):
            return
        now, width = app.seat.store.clock(), self.size.width - 4
        self._header.update(agents_text.header(width))
        self._detail.update(agents_text.detail(selected, self._agents, now, width))
        self.feed.watch_actor(selected and selected.actor_id)
        if self.tab == "context":
            self.preview.show(agent, self._head.change)
        elif self.tab == "connect":
            bridge = app.bridge.address if app.bridge else app.why_no_bridge
            command = agent.command(app.seat, agent.program or PROGRAMS[0])
            self._ways.update(agents_text.ways_in(agent, command, bridge))

    def _look(self) -> None:
        seen, named = self._head, list(self._named)

        def load(seat: Seat) -> tuple[FeedPosition, list[ConnectedAgent]] | None:
            head = seat.store.activity.calls.head()
            return None if head == seen else (head, load_agents(seat, named))

        self._loader.request(load, self._loaded, self._failed)
        if workbench(self).setup.start_daemon:
            self._daemon_loader.request(lambda _: control.running(), self._show_daemon)

    def _show_daemon(self, daemons: list[control.RunningDaemon]) -> None:
        frame, state = self.query_one("#agents"), agents_text.daemon(daemons)
        if state.markup != frame.border_subtitle:
            frame.border_subtitle = state

    def _loaded(self, found: tuple[FeedPosition, list[ConnectedAgent]] | None) -> None:
        if found is None:
            return
        is_first, (self._head, self._agents) = not self._agents, found
        self.rows.styles.height = min(len(self._agents) + 1, max(self.size.height // 5, 4))
        self.rows.show([None, *self._agents], Content())
        if wanted := [one for one in self._agents if self._wanted and one.actor_id == self._wanted]:
            self._wanted = None
            self.rows.select(wanted[0].key)
        if wanted or (is_first and all(one.is_only_offered for one in self._agents)):
            self.action_tab("connect")
        self._describe()

    def _failed(self, error: StoreError) -> None:
        self._head = None
        self.rows.show((), look.failure(error))

    def _draw(self, agent: ConnectedAgent | None, width: int) -> list[Content]:
        seat = workbench(self).seat
        return [agents_text.row(agent, width, seat.store.clock() if seat else 0)]
