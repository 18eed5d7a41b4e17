"""Reads what anchors point at.

Only files that git lists are read, so an ignored file looks just like a missing one. No symbolic
link is followed.
"""

import os
import stat
import sys
from bisect import bisect_left
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path

from aidememo_store.base.git.checkout import is_checkout
from aidememo_store.base.git.running import Unreadable, names_from
from aidememo_store.base.store_files import refuse_store_file
from aidememo_store.repo.behavior.checkout import GitCheckout
from aidememo_store.repo.behavior.names import composed, parents_of
from aidememo_store.repo.behavior.values import Anchor

_CHUNK_BYTES = 1 << 20
_FEW_PATHSPECS = 24
if sys.platform == "win32":
    _OPEN = os.O_RDONLY | os.O_BINARY
else:
    _OPEN = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK


class AnchoredFiles:
    """One look at a working tree, for these anchors."""

    def __init__(self, checkout: GitCheckout, anchors: Collection[Anchor]) -> None:
        self._checkout, self._top = checkout, checkout.top
        self._anchors = anchors
        self._real_folders = {"": True}
        self._submodules: list[str] = []
        tops = {anchor.path.partition("/")[0] for anchor in anchors}
        self._within = (
            tops if len(tops) <= _FEW_PATHSPECS and all(map(str.isascii, tops)) else set()
        )
        """What git need be asked about. With many names, it answers sooner about everything."""

    @cached_property
    def _index(self) -> dict[str, str]:
        """Each tracked file's tag, mode, blob id and stage."""
        lines = names_from(self._top, "ls-files", "-z", "-v", "--stage", "--", *self._within)
        return {name: about for about, _, name in (line.partition("\t") for line in lines)}

    @cached_property
    def _status(self) -> dict[str, str]:
        return self._checkout.status(*self._within)

    @cached_property
    def _listed(self) -> dict[str, str]:
        """Each file's name on disk, by its composed name."""
        untracked = (name for name, code in self._status.items() if code == "??")
        listed = {composed(name): name for name in (*self._index, *untracked)}
        # The folders that git lists are submodules. It is asked about those that anchors enter.
        entered = {folder for one in self._anchors for folder in parents_of(one.path + "-")}
        for folder in sorted(entered):
            name = listed.get(folder[:-1])
            if name and self._is_real_folder(name) and is_checkout(self._top / name):
                try:
                    inner = _list(self._top / name)
                except Unreadable:
                    continue
                self._submodules.append(folder)
                listed |= {folder + key: f"{name}/{one}" for key, one in inner.items()}
        return listed

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._listed)

    def link_on(self, anchor: Anchor) -> str | None:
        """The symbolic link that an anchor is or passes through."""
        steps = (step.rstrip("/") for step in (*parents_of(anchor.path), anchor.path))
        names = filter(None, map(self._listed.get, steps))
        return next((name for name in names if stat.S_ISLNK(_mode(f"{self._top}/{name}"))), None)

    def is_directory(self, path: str) -> bool:
        return any(map(self.mode, self.expanded(f"{path}/")))

    def fault(self, anchor: Anchor) -> str | None:
        """Why an anchor is broken, if it is."""
        if anchor.is_directory:
            found = self.is_directory(anchor.path[:-1])
        else:
            found = stat.S_ISREG(self.mode(anchor.path))
        if not found:
            why = "behind a symbolic link" if self.link_on(anchor) else "missing or ignored"
            return f"{anchor.path} is {why}"
        if anchor.symbol and not self._holds(anchor.path, anchor.symbol.encode()):
            return f"{anchor.symbol} is not in {anchor.path}"
        return None

    def expanded(self, path: str) -> list[str]:
        if not path.endswith("/"):
            return [path]
        # "0" is the character after "/".
        first, end = (bisect_left(self._sorted, edge) for edge in (path, path[:-1] + "0"))
        # A submodule further down is listed only for the sake of some other anchor.
        deeper = tuple(one for one in self._submodules if one != path and one.startswith(path))
        names = self._sorted[first:end]
        return [name for name in names if not name.startswith(deeper)] if deeper else names

    def _is_real_folder(self, name: str) -> bool:
        if name not in self._real_folders:
            inside = self._is_real_folder(name.rpartition("/")[0])
            self._real_folders[name] = inside and stat.S_ISDIR(_mode(f"{self._top}/{name}"))
        return self._real_folders[name]

    def _on_disk(self, path: str) -> str | None:
        name = self._listed.get(path)
        reachable = name and self._is_real_folder(name.rpartition("/")[0])
        return f"{self._top}/{name}" if reachable else None

    def mode(self, path: str) -> int:
        return _mode(name) if (name := self._on_disk(path)) else 0

    def clean_blob(self, path: str) -> str | None:
        """Its blob id, if git knows the file to be unchanged."""
        about = self._index.get(name := self._listed.get(path, ""), "")
        # Any other tag than H marks a file that git does not look at, or one in a merge.
        return about.split()[2] if about[:1] == "H" and name not in self._status else None

    def size(self, path: str) -> int:
        try:
            return os.lstat(self._on_disk(path) or "").st_size
        except OSError:
            return 0

    def chunks(self, path: str, mode: int) -> Iterator[bytes]:
        name = self._on_disk(path) or ""
        try:
            if stat.S_ISLNK(mode):
                yield os.fsencode(Path(name).readlink())
            elif stat.S_ISREG(mode):
                refuse_store_file(name)
                file = os.open(name, _OPEN)
                try:
                    while chunk := os.read(file, _CHUNK_BYTES):
                        yield chunk
                finally:
                    os.close(file)
            else:
                yield b"<missing>"
        except OSError:
            yield b"<missing>"

    def _holds(self, path: str, symbol: bytes) -> bool:
        tail = b""
        for chunk in self.chunks(path, self.mode(path)):
            if symbol in (window := tail + chunk):
                return True
            tail = window[-len(symbol) :]
        return False


def _list(top: Path) -> dict[str, str]:
    options = "-z", "--cached", "--others", "--exclude-standard"
    names = (name.rstrip("/") for name in names_from(top, "ls-files", *options))
    return {composed(name): name for name in names}


def _mode(name: str) -> int:
    try:
        return os.lstat(name).st_mode
    except OSError:
        return 0
