"""Runs, saves and removes query lines."""

from typing import ClassVar

from textual.binding import BindingType
from textual.dom import DOMNode

from aidememo_tui import keys, look
from aidememo_tui.background import act, command, tell
from aidememo_tui.dialogs.picker import Choice, Picker
from aidememo_tui.dialogs.prompt import Prompt
from aidememo_tui.keys import key
from aidememo_tui.messages import FactsWanted
from aidememo_tui.seat import Seat

# No name can hold a control character.
_SAVE = "\0"


def offer_saved_searches(node: DOMNode, line: str) -> None:
    def save(seat: Seat, name: str) -> list[str]:
        seat.store.search.saved.save(seat.caller, name, line)
        return [
            f"Saved as {name}. Press {keys.label('home.saved')} to run it.",
            command("saved-search", "add", name, line),
        ]

    def offer(saved: dict[str, str]) -> None:
        def chosen(name: str | None) -> None:
            if name == _SAVE:
                node.app.push_screen(
                    Prompt("Save this search", "Name", save, about=look.line(line))
                )
            elif name:
                node.post_message(FactsWanted(saved[name]))

        choices = [Choice(name, name, text[:50]) for name, text in saved.items()]
        if line.strip() and line.strip() not in saved.values():
            label = look.line("+ Save the current search", "$text-primary")
            choices.append(Choice(_SAVE, label, look.muted(line[:40])))
        empty = keys.named(
            "None yet. Search with <home.search>, then press <home.saved> to save it."
        )
        node.app.push_screen(SavedSearchPicker("Saved searches", choices, empty), chosen)

    act(node, lambda seat: seat.store.search.saved.all(seat.caller), offer)


class SavedSearchPicker(Picker):
    BINDINGS: ClassVar[list[BindingType]] = [
        key(
            "saved_searches.remove",
            "ctrl+x",
            "remove",
            "Remove",
            "Forget it",
            show=True,
            writes=True,
        ),
    ]

    def action_remove(self) -> None:
        if (choice := self.rows.selected) and choice.key != _SAVE:

            def removed(line: str) -> None:
                tell(self, f"Removed {choice.key}: {line}")
                self.finish(None)

            act(
                self,
                lambda seat: seat.store.search.saved.remove(seat.caller, choice.key),
                removed,
            )
