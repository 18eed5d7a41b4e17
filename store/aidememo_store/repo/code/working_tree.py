"""The paths and words of a working tree. Git is asked again only when they may have changed."""

import os
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from aidememo_store.base.git.ignoring import files_with_rules, not_ignored, settings_of_caller
from aidememo_store.base.git.remembering import Stamp, settled_at, stamp
from aidememo_store.base.git.running import Unreadable, names_from
from aidememo_store.repo.code.resolving import PathIndex, files_holding
from aidememo_store.repo.code.words import Words


class WorkingTree:
    def __init__(self, top: Path) -> None:
        self._top = top
        self._lock = threading.Lock()
        self._listed: list[str] | None = None
        self._index = PathIndex(top, ())
        self._watched: dict[str, Stamp] = {}
        self._settled_at = 0
        self._words = Words(top)

    def holding(self, names: Collection[str]) -> list[str]:
        """The files of code that have one of these words."""
        among = None
        if self._words.is_of_use(names):
            self.paths()
            among = self._words.narrow(names, self._listed or ())
        return [] if among == [] else files_holding(self._top, names, among=among or ())

    def paths(self) -> PathIndex:
        """The tracked files, and the others that git does not ignore."""
        with self._lock:
            if self._watched and all(stamp(path) == was for path, was in self._watched.items()):
                return self._index
            self._watched, started = {}, time.time_ns()
            listed = names_from(self._top, "ls-files", "-z", "-c", "-o", "--exclude-standard")
            if listed != self._listed:
                self._listed = listed
                self._index = PathIndex(self._top, filter(str.isprintable, listed))
            elif started > self._settled_at:
                # To start watching costs a few listings, so it waits for a tree that holds still.
                with suppress(OSError, Unreadable):
                    self._watch(listed, started)
            return self._index

    def _watch(self, listed: list[str], listed_at: int) -> None:
        deciding = (*files_with_rules(self._top), *_folders(self._top, listed))
        stamps = {path: stamp(path) for path in deciding}
        self._settled_at = settled_at(stamps.values())
        if listed_at > self._settled_at:
            self._watched = stamps


def working_tree(top: Path) -> WorkingTree:
    return _tree_of(top, settings_of_caller())


@lru_cache(maxsize=8)
def _tree_of(top: Path, _settings: object) -> WorkingTree:
    return WorkingTree(top)


def _folders(top: Path, listed: list[str]) -> Iterator[str]:
    """Every folder in which a new file would be listed, even an empty one, and its `.gitignore`."""
    whole = set(listed)
    with_files = {path.rpartition("/")[0] for path in listed}
    due, unsure = [""], list[str]()
    while due:
        folder = due.pop()
        yield (place := f"{top}/{folder}")
        with os.scandir(place) as found:
            entries = {entry.name: entry for entry in found}
        if ".gitignore" in entries:
            yield entries[".gitignore"].path
        # Git lists another repository as one path, and does not look into it.
        is_another = ".git" in entries and not whole.isdisjoint((folder, f"{folder}/"))
        for name, entry in () if is_another else entries.items():
            if name != ".git" and entry.is_dir(follow_symlinks=False):
                child = f"{folder}/{name}".lstrip("/")
                (due if child in with_files else unsure).append(child)
        if unsure and not due:
            due, unsure = not_ignored(top, unsure), []
