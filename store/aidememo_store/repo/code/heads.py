"""Where a checkout stands. Git is asked only when its branches have moved."""

import os
import time
from contextlib import suppress
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from aidememo_store.base.git.running import Unreadable, ask_git
from aidememo_store.base.store_files import read_bytes
from aidememo_store.repo.behavior.checkout import GitCheckout

# A folder's time is coarse, and a push into the repository leaves it alone.
_SETTLED_NS, _TRUSTED_NS = 50_000_000, 1_000_000_000


class Head(NamedTuple):
    commit: str | None = None
    """None before the first commit, or if git cannot read the repository."""
    time: int = 0
    branch: str | None = None


class Refs:
    """Tells, without running git, whether HEAD or a branch has moved."""

    def __init__(self, top: Path) -> None:
        self.top = top
        self._folders: tuple[Path, ...] = ()
        self._stamp: object = None
        self._state, self._trusted_until = "", 0
        self._head = "", Head()

    def state(self) -> str:
        """A text that changes with the refs; "" if this is no checkout any more."""
        try:
            now, stamp = time.time_ns(), [folder.stat().st_ctime_ns for folder in self._folders]
            if stamp != self._stamp or now > self._trusted_until:
                self._folders = _git_folders(self.top)
                stamp = [folder.stat().st_ctime_ns for folder in self._folders]
                self._state, self._stamp = _digest(self._folders[0], self._folders[-1]), stamp
                self._trusted_until = now + _TRUSTED_NS if now - max(stamp) > _SETTLED_NS else 0
        except OSError:
            self._folders, self._state, self._stamp = (), "", None
        return self._state

    def head(self) -> Head:
        if (state := self.state()) != self._head[0]:
            self._head = state, self._ask()
        return self._head[1]

    def _ask(self) -> Head:
        with suppress(Unreadable):
            asked = "rev-list", "--timestamp", "--ignore-missing", "-1", "HEAD", "--"
            seconds, _, commit = ask_git(self.top, *asked).stdout.decode().strip().partition(" ")
            return Head(commit or None, int(seconds or 0) * 1000, GitCheckout(self.top).branch)
        return Head()


refs_of = lru_cache(64)(Refs)


def _git_folders(top: Path) -> tuple[Path, ...]:
    """The folder with the checkout's HEAD and, if that is another, the one with its branches."""
    if (own := top / ".git").is_file():
        own = top / os.fsdecode(read_bytes(own)).removeprefix("gitdir:").strip()
    if not (own / "commondir").is_file():
        return (own,)
    return own, own / os.fsdecode(read_bytes(own / "commondir")).strip()


def _digest(own: Path, common: Path) -> str:
    digest = blake2b(read_bytes(own / "HEAD"), digest_size=12)
    walked = (os.walk(common / "refs" / name) for name in ("heads", "remotes/origin"))
    files = [Path(folder, name) for walk in walked for folder, _, names in walk for name in names]
    files += common / "packed-refs", common / "shallow"
    files += common / "reftable/tables.list", own / "reftable/tables.list"
    for file in sorted(files):
        with suppress(FileNotFoundError):
            found = file.stat()
            # Git replaces such a file whole, so it gets another inode.
            digest.update(
                repr((str(file), found.st_ino, found.st_mtime_ns, found.st_size)).encode()
            )
    return digest.hexdigest()
