"""Text that changes often."""

from textual.content import Content
from textual.visual import VisualType
from textual.widgets import Static


class FixedText(Static):
    """For text that is already wrapped, or never wraps. A `Static` lays out the whole screen again
    at every update; this does so only when its number of lines changes."""

    def update(self, content: VisualType = "", *, layout: bool = True) -> None:
        old = self.content
        if isinstance(old, Content) and isinstance(content, Content):
            if old.is_same(content):
                return
            layout = layout and old.plain.count("\n") != content.plain.count("\n")
        super().update(content, layout=layout)
