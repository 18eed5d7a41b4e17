"""One-line text fields."""

import asyncio
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.geometry import Size
from textual.suggester import Suggester, SuggestFromList
from textual.widgets import Input, Label

from aidememo_store.base.errors import StoreError
from aidememo_tui.background import workbench


class FilterInput(Input):
    """Enter and the down arrow both move on to the results."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,down", "submit", "Results")]

    def __init__(self, value: str, placeholder: str) -> None:
        super().__init__(value, placeholder, compact=True)

    @property
    def words(self) -> list[str]:
        return self.value.casefold().split()

    def validate_virtual_size(self, size: Size) -> Size:
        """A new size lays out the whole screen, so it stays the same while the text fits."""
        return size.with_width(max(size.width, self.size.width))

    def in_row(self) -> Horizontal:
        """Behind the key that leads to it."""
        return Horizontal(Label("/"), self, id="query-row")


class QueryInput(FilterInput):
    """A query line. It suggests the rest of a filter, and Tab takes the suggestion."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab", "complete", "Complete")]

    def __init__(self, value: str, placeholder: str) -> None:
        super().__init__(value, placeholder)
        self.suggester = _FilterSuggester(self)

    async def completed(self, line: str) -> str | None:
        if (seat := workbench(self).seat) is None:
            return None
        try:
            return await asyncio.to_thread(lambda: seat.store.search.complete(seat.caller, line))
        except StoreError:
            return None

    async def action_complete(self) -> None:
        if (line := await self.completed(self.value)) and line != self.value:
            self.value, self.cursor_position = line, len(line)
        else:
            await self.action_submit()


class _FilterSuggester(Suggester):
    def __init__(self, box: QueryInput) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._box = box

    async def get_suggestion(self, value: str) -> str | None:
        # Plain words are searched for, so only Tab turns "ty" into "type:".
        line = await self._box.completed(value) if ":" in value.rpartition(" ")[2] else None
        return line if line and line.startswith(value) else None


class NameInput(Input):
    """Suggests known names. Tab takes the suggestion; Enter keeps what was typed."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab", "complete", "Complete, next field")]

    def __init__(self, value: str, placeholder: str, known: list[str]) -> None:
        super().__init__(value, placeholder, suggester=SuggestFromList(known), compact=True)
        self._known = known

    def action_complete(self) -> None:
        if self.value and self.value not in self._known:
            self.value = next((n for n in self._known if n.startswith(self.value)), self.value)
        self.screen.focus_next()
