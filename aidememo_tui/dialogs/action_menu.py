"""Lists actions with their keys, and returns the id of the one that is chosen."""

from collections.abc import Sequence
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content

from aidememo_tui import look
from aidememo_tui.actions import Action
from aidememo_tui.background import tell
from aidememo_tui.dialogs.picker import Choice, Picker, closest

_KEY_WIDTH = 5
_FRAME_HEIGHT = 5


def action_lines(actions: Sequence[Action]) -> list[Content]:
    """Key, name and help in columns. One that is not possible is dimmed, and says why instead."""
    width = max((len(action.name) for action in actions), default=0) + 2

    def line(action: Action) -> Content:
        key, name = f"{action.key_label:>{_KEY_WIDTH}}  ", action.name.ljust(width)
        about = action.binding.tooltip
        if action.is_possible:
            return Content.assemble((key, look.KEY), name, (about, f"not bold {look.MUTED}"))
        why = look.line(f"✗ {action.reason}" if action.reason else about)
        return Content.assemble(key, name, why).stylize(f"dim {look.MUTED}")

    return list(map(line, actions))


def best_matches(query: str, actions: Sequence[Action]) -> list[tuple[int, float]]:
    """As `closest`, but an action whose name starts with the query comes first."""
    scores = [
        (place, score * (1 if actions[place].name.lower().startswith(query.lower()) else 0.9))
        for place, score in closest(query, [f"{a.name} {a.binding.tooltip}" for a in actions])
    ]
    return sorted(scores, key=lambda scored: -scored[1])


def _rank(action: Action) -> tuple[bool, ...]:
    is_marking = action.id.startswith("list.mark")
    return not action.is_possible, action.is_global, action.is_place, is_marking


class ActionPicker(Picker):
    """What is possible comes first."""

    def __init__(self, title: str, actions: Sequence[Action]) -> None:
        self._actions = sorted(actions, key=_rank)
        lines = zip(self._actions, action_lines(self._actions), strict=True)
        super().__init__(title, [Choice(action.id, line) for action, line in lines])

    def matching(self, query: str) -> list[int]:
        return [place for place, _ in best_matches(query, self._actions)]

    def finish(self, result: str | None) -> None:
        chosen = next((action for action in self._actions if action.id == result), None)
        if chosen and not chosen.is_possible:
            tell(self, chosen.reason or "That cannot be done here.", warning=True)
        else:
            super().finish(result)


class ActionMenu(ActionPicker):
    """What can be done to the selection. An action's own key chooses it too."""

    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "filter", "Filter"),
        Binding("k", "move(-1)", show=False),
        Binding("j", "move(1)", show=False),
    ]

    def __init__(self, actions: Sequence[Action], marked: int = 0) -> None:
        self._own_keys = [key for one in actions if one.id == "app.actions" for key in one.keys]
        super().__init__(
            f"Actions on {marked:,} marked" if marked else "Actions",
            [a for a in actions if a.is_possible and not a.is_place and a.id != "app.actions"],
        )
        self.input.display = False

    def on_resize(self) -> None:
        self.rows.styles.height = min(len(self._actions), self.size.height - _FRAME_HEIGHT)

    def action_filter(self) -> None:
        self.input.display = True
        self.set_focus(self.input)

    def on_key(self, event: events.Key) -> None:
        chosen = next((one for one in self._actions if event.key in one.keys), None)
        if event.key in self._own_keys:
            self.finish(None)
        elif chosen and event.is_printable and event.key not in ("slash", "j", "k"):
            event.stop()
            self.finish(chosen.id)
