"""A text's diagrams at their full width, on the whole screen."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import ScrollableContainer
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Static

from aidememo_store.base.text import plural
from aidememo_tui import look
from aidememo_tui.background import act
from aidememo_tui.dialogs.dialog import Dialog
from aidememo_tui.rendering import mermaid
from aidememo_tui.rendering.markdown import render
from aidememo_tui.widgets.prose import as_content

# Room enough that no label is squeezed.
_ROOM = 400
_COLUMNS_A_STEP = 8


def open_diagrams(node: DOMNode, text: str) -> None:
    def draw(_: object) -> list[mermaid.Drawing]:
        found = render(text, _ROOM, lambda *_: None).diagrams
        return [mermaid.draw(diagram.source, _ROOM) for diagram in found]

    act(node, draw, lambda drawings: node.app.push_screen(DiagramView(drawings)))


class _Sheet(ScrollableContainer):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "pan(-1)", "Scroll"),
        Binding("right", "pan(1)", "Scroll"),
        Binding("k", "scroll_up", show=False, system=True),
        Binding("j", "scroll_down", show=False, system=True),
    ]

    def action_pan(self, direction: int) -> None:
        self.scroll_relative(x=direction * _COLUMNS_A_STEP, animate=False)


class DiagramView(Dialog[None]):
    def __init__(self, drawings: list[mermaid.Drawing]) -> None:
        super().__init__(plural(len(drawings), "diagram"))
        self._drawings = drawings

    def body(self) -> ComposeResult:
        parts = (
            look.stack(map(as_content, one.lines)) or look.muted(f"Not drawn: {one.problem}")
            for one in self._drawings
        )
        yield _Sheet(Static(Content("\n\n").join(parts)))
