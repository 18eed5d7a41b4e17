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

from aidememo_store.base.location import Location
from aidememo_store.base.settings import home
from aidememo_store.work.handoffs.claim_locks import ClaimLocks, try_lock
from aidememo_store.work.handoffs.machine import CONNECTION_CLAIM, ClaimHolder
from aidememo_store.work.handoffs.values import Handoff


class ClaimFiles:
    """The lock files of one store's claims."""

    def __init__(self, location: Location) -> None:
        if isinstance(location, Path):
            self._folder = Path(f"{location.resolve()}-claims")
        else:
            self._folder = home() / "claims" / _file_name(str(location))

    def holder(self, claim_id: str | None) -> ClaimHolder:
        if claim_id is None or not self.path(claim_id).exists():
            return ClaimHolder.UNKNOWN
        if (lock := try_lock(self.path(claim_id))) is None:
            return ClaimHolder.RUNNING
        lock.release()
        return ClaimHolder.GONE

    def remove_all_but(self, claim_ids: Collection[str]) -> None:
        """Delete the files of all other claims, except those that a connection has locked."""
        for path in set(self._folder.glob("*")) - set(map(self.path, claim_ids)):
            if lock := try_lock(path):
                lock.release()
                path.unlink(missing_ok=True)
        with suppress(OSError):
            self._folder.rmdir()

    def path(self, claim_id: str) -> Path:
        return self._folder / _file_name(claim_id)


class Claimant:
    """One connection's claims: those that it holds, and those that it was refused."""

    def __init__(self, files: ClaimFiles, locks: ClaimLocks | None = None) -> None:
        self._files, self._locks = files, locks or ClaimLocks()
        self.claims: dict[str, str | None] = {}
        """By the id of the handoff."""

    def holds(self, handoff: Handoff) -> bool:
        return handoff.claim_id is not None and handoff.claim_id == self.claims.get(handoff.id)

    def claim_on(self, handoff: Handoff) -> str | None:
        """The claim with which it holds the handoff, else a new one."""
        if self.holds(handoff):
            return handoff.claim_id
        return f"{CONNECTION_CLAIM}{secrets.token_hex(8)}-{self._locks.pid}@{platform.node()}"

    def lock(self, claim_id: str) -> bool:
        """Show that the claim's holder runs. False if another connection does so already."""
        return self._locks.lock(self._files.path(claim_id))

    def unlock(self, claim_id: str | None) -> None:
        self._locks.unlock(self._files.path(claim_id or ""))

    def unlock_all_but(self, claim_ids: Collection[str] = ()) -> None:
        for path in self._locks.held() - set(map(self._files.path, claim_ids)):
            self._locks.unlock(path)


def _file_name(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:32]
