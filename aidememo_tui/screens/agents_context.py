"""Previews what `aidememo_context` would return to an agent now."""

from collections.abc import Hashable
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Input, Static

from aidememo_store.base.errors import StoreError
from aidememo_tui import look
from aidememo_tui.background import Loader
from aidememo_tui.dialogs.reader import ScrollingPage
from aidememo_tui.keys import key
from aidememo_tui.screens import agents_text
from aidememo_tui.screens.agents_loading import ConnectedAgent
from aidememo_tui.widgets.inputs import FilterInput


class ContextPreview(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("bridge.form", "V", "form", "JSON", "Preview format=full or format=text", show=True),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.input = FilterInput("", "a topic, as the agent would give one")
        self._about, self._reply = Static(classes="strip"), Static()
        self.page = ScrollingPage(self._reply)
        self._loader = Loader(self)
        self._form = "text"
        self._agent: ConnectedAgent | None = None
        self._change = 0
        self._previewed: Hashable = None

    def compose(self) -> ComposeResult:
        yield from (self.input.in_row(), self.page, self._about)

    def show(self, agent: ConnectedAgent, change: int) -> None:
        """Preview for this agent, as of this change."""
        self._agent, self._change = agent, change
        self._load()

    def action_form(self) -> None:
        self._form = "full" if self._form == "text" else "text"
        self._load()

    @on(Input.Changed)
    def _load(self) -> None:
        def show(text: str) -> None:
            whose = f"What {agent.actor_id or 'it'} would get"
            self._about.update(look.muted(whose, f"format={form}", agents_text.size(text)))
            self._reply.update(agents_text.reply(text))

        def failed(error: StoreError) -> None:
            self._about.update(Content())
            self._reply.update(look.failure(error))

        if self._agent is None:
            return
        agent, topic, form = self._agent, self.input.value, self._form
        if (wanted := (agent.key, agent.source_id, topic, form, self._change)) != self._previewed:
            self._previewed = wanted
            self._loader.request(lambda seat: agent.context(seat, topic, form), show, failed)
