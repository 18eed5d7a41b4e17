"""Asks a yes-or-no question."""

from collections.abc import Callable
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Button, Static

from aidememo_tui.dialogs.dialog import Dialog
from aidememo_tui.dialogs.reader import ScrollingPage


class Confirm(Dialog[bool]):
    AUTO_FOCUS = "#yes"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "scroll(-1)", show=False),
        Binding("down", "scroll(1)", show=False),
    ]

    def __init__(self, title: str, question: Content, yes: str) -> None:
        super().__init__(title)
        self._question, self._yes = question, yes

    def ask(self, node: DOMNode, go_on: Callable[[], None]) -> None:
        node.app.push_screen(self, lambda sure: go_on() if sure else None)

    def body(self) -> ComposeResult:
        yield ScrollingPage(Static(self._question, classes="section"), can_focus=False)
        with Horizontal(id="buttons"):
            yield Button(f"{self._yes}  enter", "primary", id="yes", compact=True)
            yield Button("Cancel  esc", compact=True)

    def action_scroll(self, lines: int) -> None:
        self.query_one(ScrollingPage).scroll_relative(y=lines, animate=False)

    @on(Button.Pressed)
    def _answer(self, event: Button.Pressed) -> None:
        self.finish(event.button.id == "yes")
