"""Renames a source or, given the name of another, merges the two."""

from collections.abc import Callable

from textual import on
from textual.app import ComposeResult
from textual.widgets import Button, Input, Static

from aidememo_store.base.errors import InvalidInput
from aidememo_store.upkeep.sources.values import Source
from aidememo_tui import look
from aidememo_tui.background import command, workbench
from aidememo_tui.dialogs.dialog import Form, field, value
from aidememo_tui.seat import Seat
from aidememo_tui.widgets.inputs import NameInput


class SourceForm(Form):
    def __init__(self, source: Source, others: dict[str, Source]) -> None:
        super().__init__("Rename or merge a source", submit="Rename")
        self._source, self._others = source, others
        self._input = NameInput("", "a new name, or a source to merge into", list(others))
        self._effect = Static(classes="section")
        self._confirmed = ""

    def fields(self) -> ComposeResult:
        yield value("Source", look.line(self._source.source_id, "bold"))
        yield field("Becomes", self._input)
        self._effect.update(look.muted(f"{self._source.contents} move with it."))
        yield self._effect

    @on(Input.Changed)
    def _explain(self) -> None:
        other = self._others.get(self._input.value.strip())
        self.query_one("#submit", Button).label = f"{'Merge' if other else 'Rename'}  ^s"
        joined = f"join the {other.contents} there" if other else "move with it"
        self._effect.update(look.muted(f"{self._source.contents} {joined}."))

    def write(self) -> Callable[[Seat], list[str]]:
        old, new = self._source.source_id, self._input.value.strip()
        merging = new in self._others
        asked, self._confirmed = self._confirmed == new, new

        def save(seat: Seat) -> list[str]:
            sources = seat.store.upkeep.sources
            if merging and not asked:
                raise InvalidInput("undo cannot take a merge back; press that again to merge")
            (sources.merge if merging else sources.rename)(seat.caller, old, new)
            return [
                f"{old} is now {new}. Agents and tokens with the old name follow it.",
                command("source", "merge" if merging else "rename", old, new, "--operator"),
            ]

        return save

    def finish(self, result: bool | None) -> None:
        app = workbench(self)
        if result and app.seat and app.seat.caller.source_id == self._source.source_id:
            app.view_source(self._confirmed)
        super().finish(result)
