"""Bridge: who is connected, how to connect another, and what each would be told."""

from collections.abc import Hashable
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widgets import Input, Static

from aidememo_store.activity.calls.values import FeedPosition, RecordedCall
from aidememo_store.base.errors import InvalidInput, StoreError
from aidememo_store.base.text import clean_name
from aidememo_tui import look
from aidememo_tui.background import Loader, workbench
from aidememo_tui.clipboard import copy
from aidememo_tui.dialogs.reader import ScrollingPage
from aidememo_tui.keys import key
from aidememo_tui.screens import bridge_text
from aidememo_tui.screens.bridge_clients import PROGRAMS, ConnectedAgent, clients
from aidememo_tui.screens.workspace import PlaceScreen
from aidememo_tui.seat import Seat
from aidememo_tui.widgets.inputs import FilterInput
from aidememo_tui.widgets.rows import Rows

_POLL_SECONDS = 1
_ERRORS = 4


class BridgeScreen(PlaceScreen):
    PLACE = "bridge"
    AUTO_FOCUS = "Rows"
    HELP = (
        "Choose an agent to see how it connects and what aidememo_context would return to it now; "
        "Enter goes into that preview. "
        "On stdio it works with the workbench closed; over HTTP it goes through this workbench "
        "and needs the token, which is copied but never shown. s chooses the source for an agent "
        "that has not called yet. A preview is not recorded."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("bridge.command", "y", "copy_command", "Copy stdio", "Copy the command", show=True),
        key("bridge.config", "Y", "copy_config", "Copy HTTP", "Copy it with its token", show=True),
        key("bridge.name", "n", "name", "New agent", "Connect under another name", show=True),
        key("bridge.topic", "slash", "topic", "Topic", "Preview a topic's context", show=True),
        key("bridge.form", "V", "form", "JSON", "Preview format=full or format=text", show=True),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.rows: Rows[ConnectedAgent] = Rows(self._draw, lambda client: client.key, id="agents")
        self._ways, self._errors = Static(id="ways"), Static(id="errors")
        self._topic = FilterInput("", "a topic, as the agent would give one")
        self._preview, self._reply = Vertical(id="preview"), Static()
        self._loader, self._previewer = Loader(self), Loader(self)
        self._head: FeedPosition | None = None
        self._failures: list[RecordedCall] = []
        self._named: list[str] = []
        self._wanted: str | None = None
        self._form = "text"
        self._previewed: Hashable = None

    def body(self) -> ComposeResult:
        self.rows.border_title, self._errors.border_title = "Agents", "Recent errors"
        yield self._ways
        with Container(id="columns"):
            yield Vertical(self.rows, self._errors, id="callers")
            with self._preview:
                yield self._topic.in_row()
                yield ScrollingPage(self._reply)

    def on_mount(self) -> None:
        self.set_interval(_POLL_SECONDS, lambda: self._look() if self.is_active else None)

    def reload(self) -> None:
        """A context costs too much to make after every write, so changes wait for the poll."""
        if self._head is None:
            self._look()

    def start_over(self) -> None:
        self._head = None
        self._look()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "copy_config" or workbench(self).bridge is not None

    def why_not(self, action: str) -> str:
        return f"No bridge: {workbench(self).why_no_bridge}." if action == "copy_config" else ""

    def action_copy_command(self) -> None:
        from aidememo_tui.dialogs.picker import Choice, Picker

        def copy_for(program: str | None) -> None:
            if program and client and seat:
                copy(self, client.command(seat, program), f"the command for {program}")

        client, seat = self.rows.selected, workbench(self).seat
        if client and client.program:
            copy_for(client.program)
        elif client:
            choices = [Choice(program, Content(program)) for program in PROGRAMS]
            self.app.push_screen(Picker("Which program is it?", choices), copy_for)

    def action_copy_config(self) -> None:
        if (bridge := workbench(self).bridge) and (client := self.rows.selected):
            config = bridge.address.client_config(client.source_id, client.actor_id)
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

    def action_topic(self) -> None:
        self.set_focus(self._topic)

    def action_form(self) -> None:
        self._form = "full" if self._form == "text" else "text"
        self.on_resize()

    def action_back(self) -> None:
        if self._topic.has_focus:
            self._topic.clear()
        if self.rows.has_focus:
            super().action_back()
        else:
            self.remove_class("-reading")
            self.set_focus(self.rows)

    def on_descendant_focus(self) -> None:
        self.set_class(not self.rows.has_focus, "-reading")

    @on(Input.Submitted)
    @on(Rows.Chosen)
    def _read_preview(self) -> None:
        self.set_focus(self.query_one(ScrollingPage))

    @on(Rows.Moved)
    @on(Input.Changed)
    def on_resize(self) -> None:
        app, client = workbench(self), self.rows.selected
        if not (client and app.seat):
            return
        bridge = app.bridge.address if app.bridge else app.why_no_bridge
        command = client.command(app.seat, client.program or next(iter(PROGRAMS)))
        self._ways.border_title = look.line(f"Connect {client.actor_id or 'an agent'}")
        _put(self._ways, bridge_text.ways_in(client, command, bridge, self.size.width - 4))
        wide, now = self.has_class("-wide"), app.seat.store.clock()
        width = (self.query_one("#callers").size.width or self.size.width) - 4
        failures = self._failures[: _ERRORS if wide else 1]
        self._errors.display = wide or bool(failures)
        _put(self._errors, bridge_text.errors(failures, now, width, 3 if wide else 1))
        self._load_preview(client, self._topic.value, self._form)

    def _look(self) -> None:
        seen, named = self._head, list(self._named)

        def load(
            seat: Seat,
        ) -> tuple[FeedPosition, list[ConnectedAgent], list[RecordedCall]] | None:
            if (head := seat.store.activity.calls.head()) == seen:
                return None
            return (
                head,
                clients(seat, named),
                seat.store.activity.calls.errors(seat.caller, _ERRORS),
            )

        self._loader.request(load, self._loaded, self._failed)

    def _loaded(
        self, found: tuple[FeedPosition, list[ConnectedAgent], list[RecordedCall]] | None
    ) -> None:
        if found:
            self._head, listed, self._failures = found
            if listed != self.rows.items:
                self.rows.show(listed, Content())
            if wanted := [c for c in listed if self._wanted and c.actor_id == self._wanted]:
                self._wanted = None
                self.rows.select(wanted[0].key)
        self.on_resize()

    def _failed(self, error: StoreError) -> None:
        self._head = None
        self.rows.show((), look.failure(error))

    def _load_preview(self, client: ConnectedAgent, topic: str, form: str) -> None:
        def show(text: str) -> None:
            who = client.actor_id or "it"
            self._preview.border_title = look.line(f"Context that {who} would get · format={form}")
            self._preview.border_subtitle = bridge_text.size(text)
            _put(self._reply, bridge_text.reply(text))

        def failed(error: StoreError) -> None:
            self._preview.border_subtitle = ""
            self._reply.update(look.failure(error))

        wanted = client.key, client.source_id, topic, form, self._head and self._head.change
        if wanted != self._previewed:
            self._previewed = wanted
            self._previewer.request(lambda seat: client.context(seat, topic, form), show, failed)

    def _draw(self, client: ConnectedAgent, width: int) -> list[Content]:
        seat = workbench(self).seat
        return [bridge_text.row(client, width, seat.store.clock() if seat else 0)]


def _put(widget: Static, text: Content) -> None:
    if text != widget.content:
        widget.update(text)
