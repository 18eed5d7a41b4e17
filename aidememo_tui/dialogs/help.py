"""Explains the focused pane, lists its keys, and returns the id of the action that is chosen."""

from collections.abc import Sequence
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, Static

from aidememo_tui import look
from aidememo_tui.actions import Action
from aidememo_tui.dialogs.action_menu import ActionPicker
from aidememo_tui.dialogs.reader import ScrollingPage


class Help(ActionPicker):
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("f1", "close", show=False)]

    def __init__(self, about: str, actions: Sequence[Action]) -> None:
        super().__init__("Help", [action for action in actions if action.id != "app.help"])
        self.add_class("-large")
        self.input.placeholder = "type to find an action; Enter runs it"
        self._about = ScrollingPage(Static(look.keyed(about, "")))
        self._about.display = self._has_about = bool(about)

    def body(self) -> ComposeResult:
        yield self._about
        yield from super().body()

    @on(Input.Changed)
    def _make_room(self, event: Input.Changed) -> None:
        if event.value == "?":
            self.finish(None)
        self._about.display = self._has_about and not event.value
