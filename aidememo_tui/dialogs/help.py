"""Explains the focused pane, and lists the keys from their bindings."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from aidememo_tui import look
from aidememo_tui.dialogs.dialog import Dialog
from aidememo_tui.dialogs.reader import ScrollingPage


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,f1,q", "close", show=False)]

    def __init__(self, about: str, sections: dict[str, list[Binding]]) -> None:
        super().__init__("Help", large=True)
        self._about, self._sections = about, sections

    def body(self) -> ComposeResult:
        lines = [Content(self._about)]
        for title, bindings in self._sections.items():
            lines += [Content(), Content.styled(title, "bold")]
            for binding in bindings:
                key = self.app.get_key_display(binding.with_key(binding.key.split(",")[0]))
                lines.append(
                    Content.assemble(
                        (f"{key:>6}  ", look.KEY),
                        binding.description.ljust(14),
                        (binding.tooltip, look.MUTED),
                    )
                )
        lines += [Content(), look.keyed("Move with the arrows, <j> and <k>, or the mouse.")]
        yield ScrollingPage(Static(look.stack(lines), classes="section"))
