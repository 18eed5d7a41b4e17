"""The claims that connections make by themselves, and whether such a connection still runs.

A connection locks a file named for its claim. The system ends the lock when the process ends,
however it ends, so no process id is trusted. A claim from another machine has no file here.
"""

import platform
import secrets
from collections.abc import Collection
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from aidememo_store.base.errors import Unavailable
from aidememo_store.base.files import PRIVATE
from aidememo_store.base.location import Location
from aidememo_store.base.settings import home
from aidememo_store.work.handoffs.machine import CONNECTION_CLAIM, ClaimHolder
from aidememo_store.work.handoffs.values import Handoff

if TYPE_CHECKING:
    from filelock import BaseFileLock


class ClaimFiles:
    """The lock files of one store's claims."""

    def __init__(self, location: Location) -> None:
        if isinstance(location, Path):
            self._folder = Path(f"{location.resolve()}-claims")
        else:
            self._folder = home() / "claims" / _file_name(str(location))

    def holder(self, claim_id: str | None) -> ClaimHolder:
        if claim_id is None or not self._path(claim_id).exists():
            return ClaimHolder.UNKNOWN
        if (lock := self.lock(claim_id)) is None:
            return ClaimHolder.RUNNING
        lock.release()
        return ClaimHolder.GONE

    def lock(self, claim_id: str) -> "BaseFileLock | None":
        """Lock a claim's file. None if a connection has the lock."""
        return _lock(self._path(claim_id))

    def remove_all_but(self, claim_ids: Collection[str]) -> None:
        """Delete the files of all other claims, except those that a connection has locked."""
        for path in set(self._folder.glob("*")) - set(map(self._path, claim_ids)):
            if lock := _lock(path):
                lock.release()
                path.unlink(missing_ok=True)
        with suppress(OSError):
            self._folder.rmdir()

    def _path(self, claim_id: str) -> Path:
        return self._folder / _file_name(claim_id)


class Claimant:
    """One connection's claims: those that it holds, and those that it was refused."""

    def __init__(self, files: ClaimFiles, pid: int) -> None:
        """`pid` is the process that a person would look for."""
        self._files, self._pid = files, pid
        self._locks: dict[str, BaseFileLock] = {}
        self.claims: dict[str, str | None] = {}
        """By the id of the handoff."""

    def holds(self, handoff: Handoff) -> bool:
        return handoff.claim_id is not None and handoff.claim_id == self.claims.get(handoff.id)

    def claim_on(self, handoff: Handoff) -> str | None:
        """The claim with which it holds the handoff, else a new one."""
        if self.holds(handoff):
            return handoff.claim_id
        return f"{CONNECTION_CLAIM}{secrets.token_hex(8)}-{self._pid}@{platform.node()}"

    def lock(self, claim_id: str) -> bool:
        """Show that the claim's holder runs. False if another connection does so already."""
        if claim_id not in self._locks and (lock := self._files.lock(claim_id)):
            self._locks[claim_id] = lock
        return claim_id in self._locks

    def unlock(self, claim_id: str | None) -> None:
        if lock := self._locks.pop(claim_id or "", None):
            lock.release()

    def close(self) -> None:
        for claim_id in list(self._locks):
            self.unlock(claim_id)


def _file_name(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:32]


def _lock(path: Path) -> "BaseFileLock | None":
    from filelock import FileLock, Timeout

    lock = FileLock(path, mode=PRIVATE, thread_local=False, preserve_lock_file=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    except OSError as error:
        raise Unavailable(f"cannot lock {path}: {error.strerror}") from None
    return lock
