"""The keys for reading, for whatever shows rendered text."""

from typing import ClassVar

from textual.binding import BindingType
from textual.dom import DOMNode

from aidememo_tui.keys import key


class TextActions(DOMNode):
    """List it after the widget's own base, and give `shown_text` and `action_toggle_source`."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("text.source", "V", "toggle_source", "As written", "Show the Markdown, or render it"),
        key("text.diagram", "I", "diagram", "Diagram", "Open its diagrams full screen", show=True),
    ]

    @property
    def shown_text(self) -> str:
        raise NotImplementedError

    @property
    def has_diagram(self) -> bool:
        """For `check_action`, as the answer for the action `diagram`."""
        return "```mermaid" in (text := self.shown_text.lower()) or "~~~mermaid" in text

    def action_diagram(self) -> None:
        from aidememo_tui.dialogs.diagram_view import open_diagrams

        open_diagrams(self, self.shown_text)
