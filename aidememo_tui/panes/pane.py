"""What the home screen's panes have in common."""

from textual.containers import Vertical
from textual.content import Content

from aidememo_store.errors import StoreError
from aidememo_tui import look
from aidememo_tui.background import Loader
from aidememo_tui.widgets.rows import Rows


class Pane(Vertical):
    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.loader = Loader(self)

    def reload(self) -> None:
        """Read the store again, without moving the cursor."""
        raise NotImplementedError

    def take_focus(self) -> None:
        self.screen.set_focus(self.query_one(Rows))

    def show_failure(self, error: StoreError) -> None:
        self.query_one(Rows).show((), Content.styled("✗ ", "$text-error") + look.line(str(error)))
