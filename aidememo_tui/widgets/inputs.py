"""One-line text fields."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.suggester import SuggestFromList
from textual.widgets import Input


class QueryInput(Input):
    """Enter and the down arrow both move on to the results."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,down", "submit", "Results"),
    ]

    def __init__(self, value: str, placeholder: str) -> None:
        super().__init__(value, placeholder, compact=True)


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
