"""A screen that is one list under a filter."""

from typing import Any

from textual import on
from textual.widgets import Input

from aidememo_tui.screens.place import PlaceScreen
from aidememo_tui.widgets.inputs import FilterInput
from aidememo_tui.widgets.rows import Rows


class FilteredList(PlaceScreen):
    """Subclasses make `rows` and `_filter`, and bind a key to `filter`."""

    AUTO_FOCUS = "Rows"

    rows: Rows[Any]
    _filter: FilterInput

    @property
    def is_filtering(self) -> bool:
        return self._filter.has_focus or bool(self._filter.value)

    def action_filter(self) -> None:
        self.set_focus(self._filter)

    def action_back(self) -> None:
        if self.is_filtering:
            self._filter.clear()
            self.set_focus(self.rows)
        else:
            super().action_back()

    @on(Input.Submitted)
    def _leave_filter(self) -> None:
        self.set_focus(self.rows)
