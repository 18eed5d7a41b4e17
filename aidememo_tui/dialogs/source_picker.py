"""Picks the source to look at, with the folder and the remote that tell like names apart."""

from pathlib import Path
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content
from textual.dom import DOMNode

from aidememo_store.upkeep.sources.values import Source
from aidememo_tui import look
from aidememo_tui.background import act, workbench
from aidememo_tui.dialogs.picker import Choice, Picker
from aidememo_tui.dialogs.source_form import SourceForm
from aidememo_tui.keys import key
from aidememo_tui.seat import Seat

_ALL_SOURCES = "\0"


def pick_source(node: DOMNode) -> None:
    def choices(seat: Seat) -> list[Choice]:
        checkouts = seat.store.upkeep.sources.checkouts(seat.caller)
        return [_choice(name, *checkouts.get(name, ("", ""))) for name in seat.sources()]

    def offer(found: list[Choice]) -> None:
        everything = Choice(_ALL_SOURCES, Content("all sources"))
        node.app.push_screen(SourcePicker("Source", [everything, *found]), chosen)

    def chosen(name: str | None) -> None:
        if name:
            workbench(node).view_source(None if name == _ALL_SOURCES else name)

    act(node, choices, offer)


def _choice(name: str, path: str, remote: str) -> Choice:
    folder = look.muted(path and look.short_path(Path(path)))
    return Choice(name, Content("  ").join([look.line(name), folder]), remote)


class SourcePicker(Picker):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("sources.rename", "f2", "rename", "Rename", "Rename or merge it", writes=True),
    ]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        chosen = self.rows.selected
        return action != "rename" or bool(chosen and chosen.key != _ALL_SOURCES)

    def why_not(self, action: str) -> str:
        return "Select a source first." if action == "rename" else ""

    def on_rows_moved(self) -> None:
        self.refresh_bindings()

    def action_rename(self) -> None:
        def offer(sources: list[Source]) -> None:
            others = {source.source_id: source for source in sources}
            self.finish(None)
            if chosen and chosen.key in others:
                self.app.push_screen(SourceForm(others.pop(chosen.key), others))

        chosen = self.rows.selected
        act(self, lambda seat: seat.store.upkeep.sources.counted(seat.everywhere), offer)
