"""The Behaviors screen's keys, and what each needs to have selected."""

from textual.binding import Binding, BindingType

from aidememo_store.repo.behavior.values import EntryRevision, FlaggedEntry, MapConflict, Overlay
from aidememo_tui.keys import key, named
from aidememo_tui.screens.behaviors_loading import LoadedMap
from aidememo_tui.screens.behaviors_rows import Item


def _writing(action: str, keys: str, name: str, about: str, show: bool = True) -> Binding:
    call = action if action in ("new", "edit", "editor") else f"change('{action}')"
    return key(f"behaviors.{action}", keys, call, name, about, show=show, writes=True)


KEYS: list[BindingType] = [
    _writing("keep_base", "a", "Keep base", "End the conflict with the base as it is"),
    _writing("take_branch", "S", "Take branch", "End it with the branch's version"),
    _writing("edit", "e", "Edit", "Change the entry, or merge the conflict by hand"),
    _writing("editor", "E", "Editor", "The same in $VISUAL or $EDITOR", show=False),
    _writing("verify", "v", "Verify", "Record that it holds for the files as they are"),
    _writing("remove", "x", "Remove", "Take the entry out of this layer"),
    _writing("promote", "P", "Promote", "Move the branch's entries into the base"),
    _writing("drop", "x", "Drop", "Discard the branch's entries"),
    _writing("restore", "R", "Restore", "Put this version back, or what it took away"),
    _writing("new", "n", "New", "Write an entry"),
    key("behaviors.history", "H", "history", "History", "List the entry's versions", show=True),
    key("behaviors.map", "w", "pick_map", "Map", "Look at another map or layer", show=True),
    key("behaviors.copy", "y", "copy", "Copy", "Copy the command that verifies it"),
    key("behaviors.refresh", "ctrl+r", "read_again", "Refresh", "Read the working tree again now"),
    key("behaviors.filter", "slash", "filter", "Filter", "By words, a path or a flag"),
    key("behaviors.next", "right", "turn(1)", "Next list", "Go through the five lists"),
    Binding("left", "turn(-1)", show=False, system=True),
]
_NEEDS: list[tuple[tuple[str, ...], tuple[type, ...], str]] = [
    (("keep_base", "take_branch"), (MapConflict,), "Select one on the Conflicts list first."),
    (("edit", "editor"), (FlaggedEntry, MapConflict), "Select an entry or a conflict first."),
    (("verify", "remove", "copy"), (FlaggedEntry,), "Select an entry first."),
    (("history",), (FlaggedEntry, MapConflict), "Select an entry first."),
    (("promote", "drop"), (Overlay,), "Select one on the Branches list first."),
    (("restore",), (EntryRevision,), "Select a version on the History list first."),
]
_IN_A_LAYER = "new", "edit", "editor", "verify", "remove"


def obstacle(action: str, found: LoadedMap | None, item: Item | None) -> str:
    for actions, kinds, advice in _NEEDS:
        if action in actions and not isinstance(item, kinds):
            return advice
    if found is None:
        return "Start the workbench in a git repository first." if action == "new" else ""
    is_merge = isinstance(item, MapConflict) and action != "new"
    if action in _IN_A_LAYER and found.place.detached and not is_merge:
        return named("HEAD is detached. Pick the layer to write to with <behaviors.map>.")
    if action == "verify" and isinstance(item, FlaggedEntry):
        if found.place.unchecked:
            return "Verifying needs the working tree. Start the workbench in it."
        if {"broken", "invalid"} & set(item.flags):
            return named("Mend it first: <behaviors.edit> edits it.")
    if action == "restore" and isinstance(item, EntryRevision) and not found.restorable(item):
        return "This only hides the base's entry. Dropping the branch's overlay shows it again."
    return ""
