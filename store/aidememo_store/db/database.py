"""Opens the database and hands out transactions."""

import threading
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from json import JSONDecodeError
from pathlib import Path

from sqlalchemy import PoolProxiedConnection
from sqlalchemy.engine.interfaces import DBAPICursor
from sqlalchemy.exc import DBAPIError

from aidememo_store.db import schema
from aidememo_store.db.backend import Backend
from aidememo_store.db.sqlite import SqliteFile
from aidememo_store.db.transaction import Transaction
from aidememo_store.errors import RESTORE_ADVICE, Damaged, Unavailable
from aidememo_store.location import Location
from aidememo_store.times import Clock


class _Current(threading.local):
    transaction: Transaction | None = None
    writing = False


def _backend_for(location: Location, lock_wait_ms: int) -> Backend:
    if isinstance(location, Path):
        return SqliteFile(location, lock_wait_ms)
    try:
        from aidememo_store.db.postgres import Postgres
    except ImportError:
        raise Unavailable(
            "PostgreSQL needs psycopg: install AideMemo Workbench with the extra [postgres]"
        ) from None
    return Postgres(location, lock_wait_ms)


class Database:
    """Safe to share between threads. A transaction opened inside another joins it, so that
    store methods compose into one atomic write."""

    def __init__(self, location: Location, clock: Clock, lock_wait_ms: int) -> None:
        self.location = location
        self.clock = clock
        self._backend = _backend_for(location, lock_wait_ms)
        self._current = _Current()
        self._idle: list[DBAPICursor] = []
        self._connections: dict[DBAPICursor, PoolProxiedConnection] = {}
        try:
            with self._explained():
                holds_original = schema.bring_up_to_date(self._backend, location)
        except Unavailable:
            self.close()
            raise
        self._backend.opened()
        self.original = location if holds_original and isinstance(location, Path) else None
        """The file, if it also holds AideMemo's own tables."""
        self.out_of_reach = self._backend.out_of_reach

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
        return self._backend.lock(job, wait)

    def scrub(self) -> bool:
        """Leave no byte of what was deleted in the store's files. False if that did not finish."""
        assert not self._current.transaction, "the deletion must be committed first"
        with self._explained():
            return self._backend.scrub()

    def tables_holding(self, texts: Collection[str]) -> list[str]:
        with self._explained():
            return self._backend.tables_holding(texts)

    def problem(self) -> str | None:
        with self._explained():
            return self._backend.problem()

    def reindex(self) -> None:
        with self._explained():
            self._backend.reindex()

    def after_filling(self) -> None:
        with self._explained():
            self._backend.after_filling()

    def size(self) -> int:
        with self._explained():
            return self._backend.size()

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._connections.pop(self._idle.pop()).close()
        self._backend.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, self._backend.driver_error) as error:
            raise self._backend.explain(getattr(error, "orig", error)) from error

    @contextmanager
    def _transaction(self, writing: bool) -> Iterator[Transaction]:
        backend, current = self._backend, self._current
        backend.check_in_place(writing)
        try:
            cursor = self._begun(backend.begin_write if writing else backend.begin_read)
            try:
                current.transaction = Transaction(cursor, backend, self.clock())
                current.writing = writing
                yield current.transaction
                self._commit(cursor, writing)
            except BaseException:
                self._abandon(cursor)
                raise
            else:
                self._idle.append(cursor)
            finally:
                current.transaction = None
        except backend.driver_error as error:
            raise backend.explain(error) from error
        except JSONDecodeError as error:
            # What comes from outside is checked where it is parsed, so this was stored.
            raise Damaged(f"a record in {self.location} is damaged; {RESTORE_ADVICE}") from error

    def _begun(self, begin: str) -> DBAPICursor:
        """Connections stay checked out of the pool, whose bookkeeping costs as much as a query.
        Those that were lost while idle, as in a restart of the server, are passed over."""
        while True:
            try:
                cursor, is_new = self._idle.pop(), False
            except IndexError:
                connection = self._backend.engine.pool.connect()
                cursor, is_new = connection.cursor(), True
                self._connections[cursor] = connection
            try:
                cursor.execute(begin)
            except BaseException as error:
                is_lost = self._abandon(cursor)
                if is_new or not (is_lost and isinstance(error, self._backend.driver_error)):
                    raise
            else:
                return cursor

    def _commit(self, cursor: DBAPICursor, writing: bool) -> None:
        try:
            cursor.execute("COMMIT")
        except self._backend.driver_error as error:
            if writing and self._backend.is_lost(self._connections[cursor].driver_connection):
                cause = self._backend.explain(error)
                raise Unavailable(f"{cause}. The write may have been saved; check") from error
            raise

    def _abandon(self, cursor: DBAPICursor) -> bool:
        """Roll back. Returns whether the connection is lost."""
        connection = self._connections[cursor]
        try:
            connection.rollback()
        except self._backend.driver_error:
            self._connections.pop(cursor).invalidate()
            return True
        self._idle.append(cursor)
        return False
