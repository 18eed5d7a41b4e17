"""Has an agent's relay hold the locks of its claims, so that they last as long as the agent."""

import os
import sys
from collections.abc import Callable, Collection
from pathlib import Path

from aidememo_mcp.daemon import wire
from aidememo_store.base.errors import Unavailable
from aidememo_store.base.files import PRIVATE
from aidememo_store.work.handoffs.claim_locks import ClaimLocks


class RelayedLocks(ClaimLocks):
    def __init__(self, pid: int, held: Collection[str], send: Callable[..., None]) -> None:
        super().__init__()
        self.pid, self._held, self._send = pid, set(map(Path, held)), send

    def held(self) -> set[Path]:
        return set(self._held)

    def lock(self, path: Path) -> bool:
        """Lock a file and pass it on. Such a lock lasts until every copy of it is closed."""
        if path in self._held or sys.platform == "win32":
            return True
        import fcntl

        try:
            path.parent.mkdir(exist_ok=True, parents=True)
            handle = os.open(path, os.O_RDWR | os.O_CREAT, PRIVATE)
        except OSError as error:
            raise Unavailable(f"cannot lock {path}: {error.strerror}") from None
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self._send(wire.HOLD, os.fsencode(path), handle)
        except BlockingIOError:
            return False
        finally:
            os.close(handle)
        self._held.add(path)
        return True

    def unlock(self, path: Path) -> None:
        if path in self._held:
            self._held.remove(path)
            self._send(wire.LET_GO, os.fsencode(path))
