"""Opens the database and hands out transactions."""

import threading
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from sqlalchemy import PoolProxiedConnection
from sqlalchemy.engine.interfaces import DBAPICursor
from sqlalchemy.exc import DBAPIError

from aidememo_store.db import schema, sqlite
from aidememo_store.db.transaction import Transaction
from aidememo_store.errors import Unavailable
from aidememo_store.times import Clock


class _Current(threading.local):
    transaction: Transaction | None = None
    writing = False


class Database:
    """Safe to share between threads. A transaction opened inside another joins it, so that
    store methods compose into one atomic write."""

    def __init__(self, path: Path, clock: Clock, lock_wait_ms: int) -> None:
        self.clock = clock
        self._file = sqlite.SqliteFile(path, lock_wait_ms)
        self._current = _Current()
        self._idle: list[DBAPICursor] = []
        self._connections: dict[DBAPICursor, PoolProxiedConnection] = {}
        try:
            schema.bring_up_to_date(self._file)
        except Unavailable:
            self.close()
            raise
        except (DBAPIError, sqlite.DriverError) as error:
            self.close()
            raise self._file.explain(getattr(error, "orig", error)) from error
        self._file.watch_wal()

    def read(self) -> AbstractContextManager[Transaction]:
        """One consistent snapshot."""
        if self._current.transaction:
            return nullcontext(self._current.transaction)
        return self._transaction(writing=False)

    def write(self) -> AbstractContextManager[Transaction]:
        """All or nothing, and on disk when the block ends."""
        if self._current.transaction:
            assert self._current.writing, "a read cannot turn into a write"
            return nullcontext(self._current.transaction)
        return self._transaction(writing=True)

    def exclusively(self, job: str, wait: bool) -> AbstractContextManager[bool]:
        """Whether this process now has a job to itself. Readers and writers are not held up."""
        return self._file.lock(job, wait)

    def scrub(self) -> bool:
        """Leave no byte of what was deleted in the store's files. False if that did not finish."""
        assert not self._current.transaction, "the deletion must be committed first"
        return self._file.scrub()

    def tables_holding(self, texts: Collection[str]) -> list[str]:
        try:
            return self._file.tables_holding(texts)
        except sqlite.DriverError as error:
            raise self._file.explain(error) from error

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._connections.pop(self._idle.pop()).close()
        self._file.close()

    @contextmanager
    def _transaction(self, writing: bool) -> Iterator[Transaction]:
        self._file.check_in_place(writing)
        current = self._current
        try:
            cursor = self._idle_cursor()
            try:
                cursor.execute(sqlite.BEGIN_WRITE if writing else sqlite.BEGIN_READ)
                current.transaction = Transaction(cursor, self._file.engine.dialect, self.clock())
                current.writing = writing
                yield current.transaction
                cursor.execute("COMMIT")
            except BaseException:
                self._connections[cursor].rollback()
                raise
            finally:
                current.transaction = None
                self._idle.append(cursor)
        except sqlite.DriverError as error:
            raise self._file.explain(error) from error

    def _idle_cursor(self) -> DBAPICursor:
        """Connections stay checked out of the pool, whose bookkeeping costs as much as a query."""
        try:
            return self._idle.pop()
        except IndexError:
            connection = self._file.engine.pool.connect()
            cursor = connection.cursor()
            self._connections[cursor] = connection
            return cursor
