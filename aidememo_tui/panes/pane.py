"""What the home screen's panes have in common."""

from textual.containers import Vertical
from textual.content import Content

from aidememo_store.base.errors import StoreError
from aidememo_tui import look
from aidememo_tui.background import Loader
from aidememo_tui.widgets.rows import Rows

_UNSET = Content("unset")


class Pane(Vertical):
    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._titles: dict[str, Content] = {}
        self.loader = Loader(self)

    def reload(self) -> None:
        """Read the store again, without moving the cursor."""
        raise NotImplementedError

    def retitle(self, title: Content | None = None, subtitle: Content | None = None) -> None:
        """Setting a title redraws the whole pane, so one that is already there is skipped."""
        for name, text in (("border_title", title), ("border_subtitle", subtitle)):
            if text is not None and not text.is_same(self._titles.get(name, _UNSET)):
                self._titles[name] = text
                setattr(self, name, text or None)

    def take_focus(self) -> None:
        self.screen.set_focus(self.query_one(Rows))

    def show_failure(self, error: StoreError) -> None:
        self.query_one(Rows).show((), Content.styled("✗ ", "$text-error") + look.line(str(error)))
