"""Reads what anchors point at.

Only files that git lists are read, so an ignored file looks just like a missing one. No symbolic
link is followed.
"""

import os
import stat
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from aidememo_store.behavior.names import composed, parents_of
from aidememo_store.behavior.values import HASH_LENGTH, Anchor
from aidememo_store.workspaces.git import Unreadable, names_from

_CHUNK_BYTES = 1 << 20
_FEW_PATHSPECS = 8
_OPEN = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK


class Files:
    """One look at a working tree, for these anchors."""

    def __init__(self, top: Path, anchors: Collection[Anchor]) -> None:
        self._top = top
        self._anchors = anchors
        self._real_folders = {"": True}
        self._fingerprints: dict[tuple[tuple[str, ...], bool], str] = {}

    @cached_property
    def _listed(self) -> dict[str, str]:
        """Each file's name on disk, by its composed name."""
        tops = {anchor.path.partition("/")[0] for anchor in self._anchors}
        narrow = len(tops) <= _FEW_PATHSPECS and all(map(str.isascii, tops))
        listed = _list(self._top, tops if narrow else ())
        # The folders that git lists are submodules. It is asked about those that anchors enter.
        entered = {folder for one in self._anchors for folder in parents_of(one.path + "-")}
        for folder in sorted(entered):
            name = listed.get(folder[:-1])
            if name and self._is_real_folder(name) and _mode(f"{self._top}/{name}/.git"):
                try:
                    inner = _list(self._top / name, ())
                except Unreadable:
                    continue
                listed |= {folder + key: f"{name}/{one}" for key, one in inner.items()}
        return listed

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._listed)

    def link_on(self, anchor: Anchor) -> str | None:
        """The symbolic link that it is or passes through."""
        steps = (step.rstrip("/") for step in (*parents_of(anchor.path), anchor.path))
        names = filter(None, map(self._listed.get, steps))
        return next((name for name in names if stat.S_ISLNK(_mode(f"{self._top}/{name}"))), None)

    def is_directory(self, path: str) -> bool:
        return any(map(self._mode, self._expanded(f"{path}/")))

    def fault(self, anchor: Anchor) -> str | None:
        """Why it is broken."""
        if anchor.is_directory:
            found = self.is_directory(anchor.path[:-1])
        else:
            found = stat.S_ISREG(self._mode(anchor.path))
        if not found:
            is_link = self.link_on(anchor)
            return (
                f"{anchor.path} is {'behind a symbolic link' if is_link else 'missing or ignored'}"
            )
        if anchor.symbol and not self._holds(anchor.path, anchor.symbol.encode()):
            return f"{anchor.symbol} is not in {anchor.path}"
        return None

    def fingerprint(self, anchors: Iterable[Anchor], *, exact: bool = False) -> str:
        """Unless it is `exact`, a checkout with CRLF line ends gives the same as one without."""
        paths = tuple(anchor.path for anchor in sorted(anchors, key=str))
        if (paths, exact) not in self._fingerprints:
            digest = sha256()
            for anchored in paths:
                for path in self._expanded(anchored):
                    # Committing a deletion takes the file off git's list, and changes nothing.
                    if (mode := self._mode(path)) or exact or path == anchored:
                        digest.update(os.fsencode(path) + b"\0")
                        chunks = self._chunks(path, mode)
                        for chunk in chunks if exact else _with_plain_line_ends(chunks):
                            digest.update(chunk)
                        digest.update(b"\0")
            self._fingerprints[paths, exact] = digest.hexdigest()[:HASH_LENGTH]
        return self._fingerprints[paths, exact]

    def matches(self, anchors: Collection[Anchor], fingerprint: str | None) -> bool:
        # An imported fingerprint is of the bytes as they were.
        return any(self.fingerprint(anchors, exact=one) == fingerprint for one in (False, True))

    def _expanded(self, path: str) -> list[str]:
        if not path.endswith("/"):
            return [path]
        # "0" is the character after "/".
        first, end = (bisect_left(self._sorted, edge) for edge in (path, path[:-1] + "0"))
        return self._sorted[first:end]

    def _is_real_folder(self, name: str) -> bool:
        if name not in self._real_folders:
            inside = self._is_real_folder(name.rpartition("/")[0])
            self._real_folders[name] = inside and stat.S_ISDIR(_mode(f"{self._top}/{name}"))
        return self._real_folders[name]

    def _on_disk(self, path: str) -> str | None:
        name = self._listed.get(path)
        reachable = name and self._is_real_folder(name.rpartition("/")[0])
        return f"{self._top}/{name}" if reachable else None

    def _mode(self, path: str) -> int:
        return _mode(name) if (name := self._on_disk(path)) else 0

    def _chunks(self, path: str, mode: int) -> Iterator[bytes]:
        name = self._on_disk(path) or ""
        try:
            if stat.S_ISLNK(mode):
                yield os.fsencode(Path(name).readlink())
            elif stat.S_ISREG(mode):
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
        for chunk in self._chunks(path, self._mode(path)):
            if symbol in (window := tail + chunk):
                return True
            tail = window[-len(symbol) :]
        return False


def _list(top: Path, within: Iterable[str]) -> dict[str, str]:
    options = "-z", "--cached", "--others", "--exclude-standard"
    names = (name.rstrip("/") for name in names_from(top, "ls-files", *options, "--", *within))
    return {composed(name): name for name in names}


def _mode(name: str) -> int:
    try:
        return os.lstat(name).st_mode
    except OSError:
        return 0


def _with_plain_line_ends(chunks: Iterator[bytes]) -> Iterator[bytes]:
    held = b""
    for chunk in chunks:
        if b"\0" in chunk:
            yield held + chunk
            yield from chunks
            return
        text = held + chunk
        held = b"\r" if text.endswith(b"\r") else b""
        yield text.removesuffix(held).replace(b"\r\n", b"\n")
    yield held
