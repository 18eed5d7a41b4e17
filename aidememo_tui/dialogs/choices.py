"""One of a few options, on one line."""

from collections.abc import Mapping
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from aidememo_tui import look


class Choices(Widget, can_focus=True):
    """Arrow keys choose at once, and the choice shows in its shape as well as its colour."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "step(1)", "Choose", key_display="← →"),
        Binding("left,up", "step(-1)", show=False),
        Binding("down", "step(1)", show=False),
        Binding("enter", "confirm", show=False),
    ]

    class Changed(Message):
        pass

    class Confirmed(Message):
        """Enter."""

    def __init__(self, labels: Mapping[str, str], value: str | None = None) -> None:
        super().__init__()
        self._labels = labels
        self.value = next(iter(labels)) if value is None else value

    def render(self) -> Content:
        return Content("  ").join(
            look.clickable(
                Content.styled(f"(●) {text}", "bold")
                if name == self.value
                else look.muted(f"( ) {text}"),
                f"pick({place})",
            )
            for place, (name, text) in enumerate(self._labels.items())
        )

    def action_step(self, step: int) -> None:
        self.action_pick((list(self._labels).index(self.value) + step) % len(self._labels))

    def action_pick(self, place: int) -> None:
        self.value = list(self._labels)[place]
        self.refresh()
        self.post_message(self.Changed())

    def action_confirm(self) -> None:
        self.post_message(self.Confirmed())
