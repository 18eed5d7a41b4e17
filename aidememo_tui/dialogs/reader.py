"""Shows a Markdown document."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll

from aidememo_tui.clipboard import copy
from aidememo_tui.dialogs.dialog import Dialog


class ScrollingPage(VerticalScroll):
    """Scrolls by the same keys as the lists."""

    DEFAULT_CLASSES = "scroll"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("k", "scroll_up", show=False, system=True),
        Binding("j", "scroll_down", show=False, system=True),
    ]


class DocumentView(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "copy", "Copy as Markdown")]

    def __init__(self, title: str, markdown: str) -> None:
        super().__init__(title, large=True)
        self._markdown = markdown

    def body(self) -> ComposeResult:
        from aidememo_tui.widgets.prose import Prose

        yield ScrollingPage(Prose(self._markdown, ours=True))

    def action_copy(self) -> None:
        copy(self, self._markdown, "the Markdown")
