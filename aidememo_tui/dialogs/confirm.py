"""Asks a yes-or-no question."""

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Button, Static

from aidememo_tui.dialogs.dialog import Dialog


class Confirm(Dialog[bool]):
    AUTO_FOCUS = "#yes"

    def __init__(self, title: str, question: Content, yes: str) -> None:
        super().__init__(title)
        self._question, self._yes = question, yes

    def body(self) -> ComposeResult:
        yield Static(self._question, classes="section")
        with Horizontal(id="buttons"):
            yield Button(f"{self._yes}  enter", "primary", id="yes", compact=True)
            yield Button("Cancel  esc", compact=True)

    @on(Button.Pressed)
    def _answer(self, event: Button.Pressed) -> None:
        self.finish(event.button.id == "yes")
