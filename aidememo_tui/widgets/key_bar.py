"""The footer."""

from textual.app import ComposeResult
from textual.widgets import Footer


class KeyBar(Footer):
    """Keeps the help key at the right edge, where other keys cannot push it off a narrow screen."""

    def __init__(self) -> None:
        super().__init__(compact=True, show_command_palette=False)

    def compose(self) -> ComposeResult:
        for key in super().compose():
            yield key.set_class(getattr(key, "action", None) == "help", "-help")
