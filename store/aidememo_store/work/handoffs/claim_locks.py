"""The locks by which a process shows that it still runs. The system ends them when it ends."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from aidememo_store.base.errors import Unavailable
from aidememo_store.base.files import PRIVATE

if TYPE_CHECKING:
    from filelock import BaseFileLock


class ClaimLocks:
    """Those of one connection."""

    def __init__(self) -> None:
        self.pid = os.getpid()
        """The process that holds them."""
        self._locks: dict[Path, BaseFileLock] = {}

    def held(self) -> set[Path]:
        return set(self._locks)

    def lock(self, path: Path) -> bool:
        """False if another connection has the lock."""
        if path not in self._locks and (lock := try_lock(path)):
            self._locks[path] = lock
        return path in self._locks

    def unlock(self, path: Path) -> None:
        if lock := self._locks.pop(path, None):
            lock.release()


def try_lock(path: Path) -> "BaseFileLock | None":
    from filelock import FileLock, Timeout

    lock = FileLock(path, mode=PRIVATE, thread_local=False, preserve_lock_file=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    except OSError as error:
        raise Unavailable(f"cannot lock {path}: {error.strerror}") from None
    return lock
