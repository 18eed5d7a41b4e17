"""A submodule is a project of its own, but what is known about it is often its parent's."""

import shlex
from collections.abc import Callable
from pathlib import Path

from aidememo_store.base.git.checkout import superproject
from aidememo_store.base.location import Location, same_store
from aidememo_store.base.settings import own_store


def parent_hints(
    directory: Path, opened: Location, source_of: Callable[[Path], str | None] | None = None
) -> list[str]:
    """For an empty answer: how to read the memory of each project around this one.

    `source_of` names a repository's source in the personal store, if that is the one in use.
    """
    if (parent := superproject(directory)) is None:
        return []
    where = f"This folder is a submodule of {parent}, whose memory is separate."
    hints = []
    if store := own_store(parent):
        command = f"aidememo --store {shlex.quote(str(store))} search WORDS"
        hints = [] if same_store(store, opened) else [f"{where} To read it, run: {command}"]
    elif source_of and (name := source_of(parent)):
        hints = [f'{where} To read it, give source_id "{name}", or --source-id {name}.']
    return hints + parent_hints(parent, opened, source_of)
