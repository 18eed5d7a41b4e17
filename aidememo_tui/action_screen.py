"""The keys that screens and dialogs share: help, and a reason for each key that does nothing."""

from dataclasses import replace
from typing import ClassVar, TypeVar

from textual import events
from textual.binding import ActiveBinding, Binding, BindingType
from textual.dom import DOMNode
from textual.screen import Screen

from aidememo_tui import keys
from aidememo_tui.background import tell, workbench
from aidememo_tui.keys import key

T = TypeVar("T")

_MOVES = frozenset(("up", "down", "j", "k", "pageup", "pagedown"))


class ActionScreen(Screen[T]):
    """Any node on it may explain with `why_not(action)` why `check_action` says no."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("app.help", "question_mark,f1", "help", "Help", "Explain this screen", show=True),
    ]

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        """What this workbench never does is neither in the footer nor in the palette."""
        refusal = workbench(self).setup.refusal
        return {name: a for name, a in super().active_bindings.items() if not refusal(a.binding)}

    def action_help(self) -> None:
        from aidememo_tui.dialogs.help import Help

        here: list[Binding] = []
        anywhere: list[Binding] = []
        for _, binding in self._declared():
            if binding.tooltip and not binding.system:
                (anywhere if (binding.id or "").startswith("app.") else here).append(binding)
        about = next(filter(None, (node.HELP for node in self._chain())), "")
        self.app.push_screen(Help(about, {"Here": here, "Anywhere": anywhere}))

    def on_key(self, event: events.Key) -> None:
        """A key that does nothing just now says why."""
        # A key that moves a cursor is the commonest, and finding the active ones is slow.
        if event.key in _MOVES or event.key in self.active_bindings:
            return
        for node, binding in self._declared():
            if event.key not in binding.key.split(",") or binding.system:
                continue
            reason = getattr(node, "why_not", lambda _: "")(binding.action)
            if refusal := workbench(self).setup.refusal(binding):
                event.stop()
                reason = refusal
            if reason:
                tell(self, reason, warning=True)
                return

    def _chain(self) -> list[DOMNode]:
        return (self.focused or self).ancestors_with_self

    def _declared(self) -> list[tuple[DOMNode, Binding]]:
        """The keys of the focused widget and all around it, as the user has bound them."""
        keymap = workbench(self).setup.keymap
        return [
            (node, replace(binding, key=keymap.get(binding.id or "", binding.key)))
            for node in self._chain()
            for kind in type(node).__mro__
            for binding in vars(kind).get("BINDINGS", ())
            if isinstance(binding, Binding) and binding.id in keys.DECLARED
        ]
