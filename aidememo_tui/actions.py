"""What can be done on a screen just now, read from its bindings. The footer, the actions menu,
help and the palette all show this one list."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from textual import actions
from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import Screen

from aidememo_tui import keys
from aidememo_tui.background import tell, workbench


class Action(NamedTuple):
    """A node's `check_action` says whether it is possible, and its `why_not(action)` why not."""

    node: DOMNode
    binding: Binding
    keys: tuple[str, ...]
    """As the user has bound them, less those that a text field or a nearer action takes."""
    is_possible: bool

    @property
    def id(self) -> str:
        return _id_of(self.binding)

    @property
    def name(self) -> str:
        return self.binding.description

    @property
    def key_label(self) -> str:
        return (self.binding.key_display or keys.display(self.keys[0])) if self.keys else ""

    @property
    def is_global(self) -> bool:
        return (self.binding.id or "").startswith("app.")

    @property
    def is_place(self) -> bool:
        return self.binding.action.startswith("app.go(")

    @property
    def refusal(self) -> str:
        """Why this workbench never offers it."""
        return workbench(self.node).setup.refusal(self.binding)

    @property
    def reason(self) -> str:
        """Why it is not possible. Empty if it has nothing to do with what is shown."""
        target, action = _target(self.node, self.binding.action)
        return self.refusal or getattr(target, "why_not", lambda _: "")(action)

    async def run(self) -> None:
        """Do it, or say why not."""
        if self.refusal or not await self.node.app.run_action(self.binding.action, self.node):
            tell(self.node, self.reason, warning=True)


def focus_chain(screen: Screen[Any]) -> list[DOMNode]:
    """The nodes whose keys are active, from the focused one outwards."""
    chain = (screen.focused or screen).ancestors_with_self
    return chain[:-1] if screen.is_modal else chain


def actions_on(screen: Screen[Any], key: str | None = None) -> list[Action]:
    """The actions of the focused widget and all around it, nearest first, or those of one key."""
    found: dict[str, Action] = {}
    taken: set[str] = set()
    setup, focused = workbench(screen).setup, screen.focused
    for node in focus_chain(screen):
        for binding, bound in _offered_by(node):
            if (key and key not in bound) or _id_of(binding) in found:
                continue
            if focused and focused is not node:
                bound = [k for k in bound if not focused.check_consume_key(k, _character(k))]
            is_possible = not setup.refusal(binding) and _is_allowed(node, binding.action)
            free = tuple(one for one in bound if one not in taken)
            found[_id_of(binding)] = Action(node, binding, free, is_possible)
            if is_possible:
                taken.update(free)
    return list(found.values())


def find_action(screen: Screen[Any], id: str) -> Action | None:
    """An action by its id, also one of a pane that does not have the focus."""
    for node in (*focus_chain(screen), *screen.walk_children()):
        for binding, bound in _offered_by(node):
            if _id_of(binding) == id:
                return Action(node, binding, tuple(bound), _is_allowed(node, binding.action))
    return None


def _id_of(binding: Binding) -> str:
    return binding.id or binding.action


def _offered_by(node: DOMNode) -> Iterator[tuple[Binding, list[str]]]:
    """A node's named bindings, each with all its keys."""
    alike: dict[str, list[Binding]] = {}
    # Textual has no public list of a node's own bindings.
    for _, binding in node._bindings:  # noqa: SLF001
        if not binding.system and (binding.show or binding.id in keys.DECLARED):
            alike.setdefault(_id_of(binding), []).append(binding)
    for id, bindings in alike.items():
        yield bindings[-1], keys.rebound(id) or [binding.key for binding in bindings]


def _target(node: DOMNode, action: str) -> tuple[DOMNode, str]:
    """Who carries out an action such as `app.undo`, and what it is called there."""
    owner = actions.parse(action)[0]
    return (getattr(node, owner), action[len(owner) + 1 :]) if owner else (node, action)


def _is_allowed(node: DOMNode, action: str) -> bool:
    _, name, parameters = actions.parse(action)
    return bool(_target(node, action)[0].check_action(name, parameters))


@cache
def _character(key: str) -> str | None:
    """What a key types. Textual's `key_to_character` does not know short names such as `slash`."""
    written = " " if key == "space" else keys.display(key)
    return written if len(written) == 1 and written.isascii() else None
