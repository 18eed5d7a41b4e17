"""One declaration for each key. It feeds the footer, help, the palette and rebinding."""

import pkgutil
import re
from collections.abc import Mapping
from importlib import import_module

from textual.binding import Binding
from textual.keys import format_key

from aidememo_tui import dialogs, screens

DECLARED: dict[str, Binding] = {}
"""By id, every key of the modules that have been imported."""
KEY_ID = re.compile(r"<([a-z_]+\.[a-z_]+)>")
_NO_KEY = "unbound:"
"""Textual wants a key for each binding, so an action without one gets one that nobody can press."""
_WRITING: set[str] = set()
_REBOUND: dict[str, str] = {}


def key(
    id: str,
    keys: str,
    action: str,
    name: str,
    about: str,
    *,
    show: bool = False,
    writes: bool = False,
) -> Binding:
    """Declare an action. `id` is `place.action`, the name under which users rebind it.

    With no `keys` it is in the actions menu, help and the palette alone. `show` puts it early in
    the footer. One that `writes` is off in a read-only workbench.
    """
    DECLARED[id] = Binding(keys or _NO_KEY + id, action, name, show, tooltip=about, id=id)
    if writes:
        _WRITING.add(id)
    return DECLARED[id]


def rebind(keymap: Mapping[str, str]) -> None:
    """Make hints name the user's own keys."""
    _REBOUND.clear()
    _REBOUND.update(keymap)


def rebound(id: str) -> list[str]:
    """The user's own keys for an action, if they have given any."""
    return _REBOUND[id].split(",") if id in _REBOUND else []


def display(keys: str) -> str:
    """How the first of these keys is written on screen. Empty for an action without a key."""
    first = keys.split(",")[0].strip()
    if first.startswith(_NO_KEY):
        return ""
    return first if first in ("enter", "space") else format_key(first).replace("ctrl+", "^")


def label(id: str) -> str:
    """The key that does this, for a hint. Without one, the way to it through the palette."""
    binding = DECLARED.get(id) or every_key()[id]
    return display(_REBOUND.get(id, binding.key)) or f"{label('app.palette')} {binding.description}"


def named(template: str) -> str:
    """Our own plain text, with each `<place.action>` replaced by its key."""
    return KEY_ID.sub(lambda found: label(found[1]), template)


def writes(binding: Binding) -> bool:
    return binding.id in _WRITING


def every_key() -> dict[str, Binding]:
    """Screens and dialogs load when they are opened, so this has to import them all."""
    import_module("aidememo_tui.app")
    for package in (dialogs, screens):
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    return DECLARED


def problems(keymap: Mapping[str, str]) -> list[str]:
    """Unknown ids, and keys that the map gives to two actions which can be active together."""
    every_key()
    found = [f"There is no key with the id {id}." for id in keymap if id not in DECLARED]
    taken = {
        id: {part.strip() for part in keymap.get(id, binding.key).split(",")}
        for id, binding in DECLARED.items()
    }
    for id in filter(DECLARED.__contains__, keymap):
        for other, keys in taken.items():
            already_reported = other in keymap and other < id
            if other != id and not already_reported and _together(id, other):
                found += [f"{id} and {other} both have {clash}." for clash in taken[id] & keys]
    return found


def _together(one: str, other: str) -> bool:
    places = {one.partition(".")[0], other.partition(".")[0]}
    on_home = places <= {"home", "handoffs", "canvas", "facts"} and "home" in places
    return (len(places) == 1 or on_home or "app" in places) and not _share_a_key(one, other)


def _share_a_key(one: str, other: str) -> bool:
    """Of two such actions, the nearer that is possible runs, whichever key they are given."""
    return DECLARED[one].key == DECLARED[other].key
