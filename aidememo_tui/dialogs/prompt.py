"""Asks for one line, and does something with it."""

from collections.abc import Callable, Sequence

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from aidememo_tui.dialogs.dialog import Form, field
from aidememo_tui.seat import Seat
from aidememo_tui.widgets.inputs import NameInput


class Prompt(Form):
    def __init__(
        self,
        title: str,
        label: str,
        do: Callable[[Seat, str], list[str]],
        *,
        submit: str = "Save",
        about: Content | None = None,
        value: str = "",
        placeholder: str = "",
        known: Sequence[str] = (),
    ) -> None:
        """`do` runs in a thread and returns what to tell the person. `known` is for completion."""
        super().__init__(title, submit=submit)
        self._label, self._do, self._about = label, do, about
        self._input = NameInput(value, placeholder, list(known))

    def fields(self) -> ComposeResult:
        if self._about:
            yield Static(self._about, classes="section")
        yield field(self._label, self._input)

    def write(self) -> Callable[[Seat], list[str]]:
        text = self._input.value.strip()
        return lambda seat: self._do(seat, text)
