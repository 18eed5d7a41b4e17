"""Opens the database and hands out transactions."""

import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from json import JSONDecodeError
from pathlib import Path
from typing import TypeVar

from sqlalchemy import PoolProxiedConnection
from sqlalchemy.engine.interfaces import DBAPICursor
from sqlalchemy.exc import DBAPIError

from aidememo_store.base.errors import RESTORE_ADVICE, Damaged, NoStore, ReadOnly, Unavailable
from aidememo_store.base.location import Location
from aidememo_store.base.progress import Progress, unwatched
from aidememo_store.base.settings import home
from aidememo_store.base.times import Clock, Zone, utc
from aidememo_store.base.watching import watcher
from aidememo_store.db import schema
from aidememo_store.db.backend import DISTURBED, Backend
from aidememo_store.db.sqlite import SqliteFile
from aidememo_store.db.sqlite_memory import SqliteMemory
from aidememo_store.db.transaction import Transaction

T = TypeVar("T")


class _Current(threading.local):
    transaction: Transaction | None = None


def _backend_for(location: Location, lock_wait_ms: int, create: bool) -> Backend:
    if isinstance(location, Path):
        return SqliteFile(location, lock_wait_ms, create)
    try:
        from aidememo_store.db.postgres import Postgres
    except ImportError:
        raise Unavailable(
            "PostgreSQL needs psycopg: install AideMemo Workbench with the extra [postgres]"
        ) from None
    return Postgres(location, lock_wait_ms)


class _DryRun(Exception):
    """Rolls a dry run back."""


class Database:
    """Hands out transactions, to any thread. One that is opened inside another joins it, so that
    store methods compose into one atomic write."""

    def __init__(
        self,
        location: Location,
        clock: Clock,
        lock_wait_ms: int,
        *,
        zone: Zone = utc,
        create: bool = True,
        back_up: bool = True,
        progress: Progress = unwatched,
        in_memory: bool = False,
    ) -> None:
        """Open or create the database. `in_memory` gives an empty one under that name."""
        self.location = location
        self.clock = clock
        self.zone = zone
        self.notices: list[str] = []
        """What the person should know about this opening."""
        self._backend = (
            SqliteMemory() if in_memory else _backend_for(location, lock_wait_ms, create)
        )
        self._current = _Current()
        self._idle: list[DBAPICursor] = []
        self._connections: dict[DBAPICursor, PoolProxiedConnection] = {}
        try:
            with self._explained():
                found = self._bring_up_to_date(create, back_up, progress)
        except BaseException:
            self.close()
            raise
        self.original = location if found.holds_original and isinstance(location, Path) else None
        """The file, if it also holds AideMemo's own tables."""
        self.out_of_reach = self._backend.out_of_reach

    @property
    def exists(self) -> bool:
        """False while a missing store is being read as an empty one."""
        return True

    @property
    def in_transaction(self) -> bool:
        return self._current.transaction is not None

    def provisionally(self, work: Callable[[], T]) -> T:
        """Run work whose writes are no reason to create a missing store. It runs again once the
        store is there, and has to give the same result."""
        return work()

    @contextmanager
    def atomically(self, dry_run: bool) -> Iterator[None]:
        """Join the writes inside in one transaction, which a dry run rolls back."""
        with suppress(_DryRun), self.write():
            yield
            if dry_run:
                raise _DryRun

    def upgrade_backups(self) -> list[str]:
        """The folders that hold the store as it was before an upgrade of its format."""
        from socket import gethostname

        from aidememo_store.db.upgrade_backup import folders

        found = [str(folder) for folder in folders(self.location)]
        with self._explained():
            for host, folder in self._backend.noted_backups():
                # Only its owner can tell whether it is still there.
                is_ours = host == gethostname() and Path(folder).is_relative_to(home())
                if folder not in found and (not is_ours or Path(folder).exists()):
                    found.append(f"{folder} on {host}")
        return found

    def read(self) -> AbstractContextManager[Transaction]:
        """A transaction that reads one consistent snapshot."""
        if self._current.transaction:
            return nullcontext(self._current.transaction)
        return self._transaction(writing=False)

    def write(self) -> AbstractContextManager[Transaction]:
        """A transaction that writes all or nothing, and is on disk when the block ends."""
        if self._current.transaction:
            assert self._current.transaction.writing, "a read cannot turn into a write"
            return nullcontext(self._current.transaction)
        return self._transaction(writing=True)

    def exclusively(self, job: str, wait: bool) -> AbstractContextManager[bool]:
        """Lock a job against other processes, and give whether that worked. Writes go on."""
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

    def _bring_up_to_date(
        self, create: bool, back_up: bool, progress: Progress
    ) -> schema.FoundFormat:
        with self._backend.engine.connect() as connection:
            connection.exec_driver_sql(self._backend.begin_read)
            found = schema.look_at(connection, self.location)
            connection.rollback()
        if not (create or found.version or found.holds_original):
            raise NoStore(self.location)
        if found.version != schema.FORMAT_VERSION:
            # Alembic is loaded only when there is work for it.
            from aidememo_store.db.upgrading import upgrade

            is_new = found.version is None
            try:
                with self._explained():
                    self.notices += upgrade(self._backend, self.location, is_new, back_up, progress)
            except ReadOnly as error:
                if is_new:
                    raise
                raise ReadOnly(
                    f"{self.location} needs its format upgraded, and is read-only here; "
                    "run 'aidememo stats' once where it can be written"
                ) from error
        self._backend.opened()
        return found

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
            cursor = self._begin(writing)
            try:
                current.transaction = Transaction(cursor, backend, self.clock(), self.zone)
                current.transaction.writing = writing
                yield current.transaction
                self._commit(cursor, writing)
            except BaseException:
                self._abandon(cursor)
                raise
            else:
                self._release(cursor)
            finally:
                current.transaction = None
        except backend.driver_error as error:
            raise backend.explain(error) from error
        except JSONDecodeError as error:
            # What comes from outside is checked where it is parsed, so this was stored.
            raise Damaged(f"a record in {self.location} is damaged; {RESTORE_ADVICE}") from error

    def _begin(self, writing: bool) -> DBAPICursor:
        """Begin a transaction on an idle or new connection, passing over any that were lost.

        Connections stay checked out of the pool, whose bookkeeping costs as much as a query.
        """
        while True:
            try:
                cursor, is_new = self._idle.pop(), False
            except IndexError:
                connection = self._backend.engine.pool.connect()
                cursor, is_new = connection.cursor(), True
                self._connections[cursor] = connection
            try:
                if (version := self._backend.begin(cursor, writing)) != schema.FORMAT_VERSION:
                    raise schema.wrong_format(self.location, version)
            except BaseException as error:
                is_lost = self._abandon(cursor)
                if is_new or not (is_lost and isinstance(error, self._backend.driver_error)):
                    raise
            else:
                return cursor

    def _commit(self, cursor: DBAPICursor, writing: bool) -> None:
        if writing:
            watcher.get().before_commit()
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
        self._release(cursor)
        return False

    def _release(self, cursor: DBAPICursor) -> None:
        connection = self._connections[cursor]
        if not self._backend.reads_without_locks:
            self._idle.append(cursor)
            return
        # Such a connection would never see a later write.
        is_disturbed = self._backend.is_disturbed(connection.driver_connection)
        self._connections.pop(cursor).invalidate()
        if is_disturbed:
            raise Unavailable(f"{self.location} {DISTURBED}")
