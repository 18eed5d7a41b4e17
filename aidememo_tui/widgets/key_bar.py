"""The footer. Textual's own rebuilds a widget for each key whenever any of them changes, which
costs more than a frame."""

from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from textual.content import Content
from textual.widget import Widget

from aidememo_tui import look
from aidememo_tui.actions import Action, actions_on, focus_chain

_KEY = "bold $footer-key-foreground"
_GAP = Content("  ")
_AT_THE_RIGHT = ("close", "app.actions", "app.help")


class _Entry(NamedTuple):
    id: str
    key: str
    name: str


class KeyBar(Widget):
    """Shows what can be done now, the most useful first, as far as it fits. Each can be clicked.

    A pane or a screen may list in `FOOTER` the ids of the actions that should lead.
    """

    ALLOW_SELECT = False

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Content:
        leading = [id for node in focus_chain(self.screen) for id in getattr(node, "FOOTER", ())]
        possible = [one for one in actions_on(self.screen) if one.is_possible and not one.is_place]
        possible.sort(key=lambda action: _rank(action, leading))
        entries = {one.id: _Entry(one.id, one.key_label, one.name) for one in possible}
        right = tuple(entries.pop(id) for id in _AT_THE_RIGHT if id in entries)
        return _line(tuple(one for one in entries.values() if one.key), right, self.size.width)


def _rank(action: Action, leading: list[str]) -> tuple[int, ...]:
    if action.id in leading:
        return 0, leading.index(action.id)
    return 1, not action.binding.show, action.is_global, action.id.startswith("list.")


@lru_cache(maxsize=64)
def _line(left: tuple[_Entry, ...], right: tuple[_Entry, ...], width: int) -> Content:
    end = _GAP.join(_drawn([entry]) for entry in right)
    room, fitting = width - end.cell_length, []
    for _, alike in groupby(left, lambda entry: entry.name):
        text = _drawn(list(alike))
        if (room := room - text.cell_length - len(_GAP)) < 0:
            break
        fitting.append(text)
    return look.spread(_GAP.join(fitting), end, width)


def _drawn(entries: list[_Entry]) -> Content:
    """Keys that go by one name, such as the two votes, share it."""
    keys = Content("/").join(look.clickable(Content.styled(e.key, _KEY), e.id) for e in entries)
    first = entries[0]
    return keys + look.clickable(Content(f" {first.name}" if first.key else first.name), first.id)
