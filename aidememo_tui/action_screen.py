"""What screens and dialogs share: the actions menu, help, and keys that can be clicked."""

from typing import TypeVar

from textual import events, on
from textual.binding import BindingType
from textual.screen import Screen
from textual.widget import Widget

from aidememo_tui import look
from aidememo_tui.actions import actions_on, find_action, focus_chain
from aidememo_tui.background import tell
from aidememo_tui.keys import key
from aidememo_tui.widgets.rows import RIGHT_BUTTON, Rows

T = TypeVar("T")

SHARED_KEYS: list[BindingType] = [
    key("app.undo", "u", "app.undo", "Undo", "Take back your last change", show=True, writes=True),
    key("app.redo", "U", "app.redo", "Redo", "Make that change again", writes=True),
    key("app.actions", "full_stop", "actions", "Actions", "List what can be done here"),
    key("app.help", "question_mark,f1", "help", "Help", "Explain this screen"),
]
"""For every place, and every dialog in which one reads and acts."""
_MOVES = frozenset(("up", "down", "j", "k", "pageup", "pagedown"))


class ActionScreen(Screen[T]):
    """Any node on it may give `HELP`, in which `<place.action>` stands for that action's key."""

    def action_actions(self) -> None:
        from aidememo_tui.dialogs.action_menu import ActionMenu

        marked = len(self.focused.marked) if isinstance(self.focused, Rows) else 0
        self.app.push_screen(ActionMenu(actions_on(self), marked), self._run_action)

    def action_help(self) -> None:
        from aidememo_tui.dialogs.help import Help

        about = next(filter(None, (node.HELP for node in focus_chain(self))), "")
        self.app.push_screen(Help(about, actions_on(self)), self._run_action)

    def on_key(self, event: events.Key) -> None:
        """Say why a key does nothing just now."""
        if event.key in _MOVES:
            return
        actions = actions_on(self, event.key)
        if refusal := next((action.refusal for action in actions if action.refusal), ""):
            event.stop()
            tell(self, refusal, warning=True)
        elif not any(action.is_possible for action in actions):
            tell(self, next(filter(None, (one.reason for one in actions)), ""), warning=True)

    @on(events.Click)
    def _run_clicked_action(self, event: events.Click) -> None:
        id = "app.actions" if event.button == RIGHT_BUTTON else event.style.meta.get(look.ACTION)
        if id and id.endswith(")"):
            self.app.call_next(self.app.run_action, id, self.clicked(event))
        elif id:
            # The pane first has to follow the row that this click selected.
            self.call_after_refresh(self._run_action, id)

    def clicked(self, event: events.Click) -> Widget:
        return self.get_widget_at(event.screen_x, event.screen_y)[0]

    def _run_action(self, id: str | None) -> None:
        if action := id and self.is_active and find_action(self, id):
            # As for a key, the app runs it: it may close this screen.
            self.app.call_next(action.run)
