"""Confirms a purge, and then says where the text may still be."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Input, Static

from aidememo_store.errors import InvalidInput
from aidememo_store.facts.values import Fact
from aidememo_store.ids import short_id
from aidememo_store.text import plural
from aidememo_tui import look
from aidememo_tui.background import command
from aidememo_tui.dialogs import fact_text
from aidememo_tui.dialogs.dialog import Dialog, Form, field
from aidememo_tui.seat import Seat

_WORD = "purge"
_WARNING = (
    "This erases the text and every earlier version from the store's files. It cannot be undone, "
    "and agents wait while the file is rewritten. To hide a fact, put it in the bin instead."
)


class Purge(Form):
    def __init__(self, facts: list[Fact]) -> None:
        self._them = plural(len(facts), "fact")
        super().__init__(f"Purge {self._them}", submit="Purge")
        self._facts = facts
        self._answer = Input("", f"type {_WORD}", compact=True)
        self._out_of_reach: list[str] = []

    def fields(self) -> ComposeResult:
        yield Static(fact_text.excerpt(self._facts), classes="section")
        yield Static(Content.styled(_WARNING, "$text-warning"), classes="section")
        yield field("Confirm", self._answer)

    def may_discard(self) -> bool:
        return not self._saving

    def write(self) -> Callable[[Seat], list[str]]:
        answer, ids = self._answer.value.strip().lower(), [fact.id for fact in self._facts]

        def purge(seat: Seat) -> list[str]:
            if answer != _WORD:
                raise InvalidInput(f"type {_WORD} to confirm")
            self._out_of_reach = seat.store.facts.purge(seat.caller, ids).out_of_reach
            return [command("fact", "purge", *map(short_id, ids), "--operator")]

        return purge

    def finish(self, result: bool | None) -> None:
        super().finish(result)
        if result:
            self.app.push_screen(Leftovers(f"Purged {self._them}", self._out_of_reach))


class Leftovers(Dialog[None]):
    def __init__(self, title: str, places: list[str]) -> None:
        super().__init__(title)
        self._places = places

    def body(self) -> ComposeResult:
        lines = [
            Content("A purge cannot reach:"),
            *(look.line(f"• {place}") for place in self._places),
            Content(),
            look.muted("If it was a credential, replace it."),
            Content(),
        ]
        yield Static(look.stack(lines), classes="section")
