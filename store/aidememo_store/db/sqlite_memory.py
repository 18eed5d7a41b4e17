"""An SQLite database in memory, which stands in for a store that is not there."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from aidememo_store.base.ids import new_id
from aidememo_store.db.sqlite import SqliteFile


class SqliteMemory(SqliteFile):
    def __init__(self) -> None:
        self.path, self._lock_wait = Path("the empty store"), 0
        self._address = f"file:{new_id()}?mode=memory&cache=shared"
        # The database lasts as long as one connection to it does.
        self._keeper = self._connect()
        self._start_engine()

    def _connect(self) -> sqlite3.Connection:
        connection = self._connect_to(self._address)
        # Connections that share a cache fail on each other's locks, rather than wait.
        connection.execute("PRAGMA read_uncommitted=ON")
        return connection

    def opened(self) -> None:
        """There are no files to watch."""

    def check_in_place(self, writing: bool) -> None:
        """Nothing can move it."""

    @contextmanager
    def lock(self, job: str, wait: bool) -> Iterator[bool]:
        yield True

    def scrub(self) -> bool:
        return True

    def size(self) -> int:
        return 0

    def close(self) -> None:
        super().close()
        self._keeper.close()
