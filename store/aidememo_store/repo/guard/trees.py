"""Tells which files a shell command changed, from the working tree before and after it."""

import os
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from aidememo_store.base.git.running import commit_of, dirty_paths

DIRTY_FILES = 5000


class TreeSnapshot(NamedTuple):
    top: str
    head: str | None
    stamps: list[str]


def look_at(top: Path) -> TreeSnapshot | None:
    """Take a snapshot of the dirty files. None if there are too many."""
    if (stamps := _stamps(top)) is None:
        return None
    return TreeSnapshot(str(top), commit_of(top, "HEAD"), list(stamps))


def changed_since(before: TreeSnapshot) -> list[str]:
    """The paths written since, unless HEAD has moved: a commit or a pull is not an edit."""
    if commit_of(top := Path(before.top), "HEAD") != before.head:
        return []
    earlier = set(before.stamps)
    return [path for stamp, path in (_stamps(top) or {}).items() if stamp not in earlier]


def _stamps(top: Path) -> dict[str, str] | None:
    """The dirty paths, by a stamp that changes when the file is written again."""
    paths = dirty_paths(top)
    return {_stamp(top, path): path for path in paths} if len(paths) <= DIRTY_FILES else None


def _stamp(top: Path, path: str) -> str:
    try:
        found = (top / path).lstat()
        state = f"{found.st_mtime_ns} {found.st_size} {found.st_ino}"
    except OSError:
        state = "gone"
    return sha256(os.fsencode(f"{path}\0{state}")).hexdigest()[:16]
