"""All that is particular to keeping the store in an SQLite file."""

import errno
import os
import sqlite3
import time
import weakref
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Connection, QueuePool, create_engine
from sqlalchemy.engine.interfaces import DBAPICursor

from aidememo_store.base.errors import RESTORE_ADVICE, Damaged, NoStore, ReadOnly, Unavailable
from aidememo_store.base.store_files import release, reserve_for_sqlite
from aidememo_store.db import fence, wal
from aidememo_store.db.backend import DISTURBED, Backend
from aidememo_store.db.schema import READ_VERSION

REDB = "is a redb store; run 'aidememo export' in AideMemo, and import that file"

# A reader that upgrades to a writer fails at once, whatever the timeout, so writers lock first.
_BEGIN_WRITE = "BEGIN IMMEDIATE"
_DAMAGED = f"is damaged; 'aidememo doctor --repair' rebuilds its indexes, or else {RESTORE_ADVICE}"

_CAUSES = {
    sqlite3.SQLITE_BUSY: "is locked by another process; try again",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; check the permissions of the file and its folder",
    sqlite3.SQLITE_FULL: "cannot grow: the disk is full",
    sqlite3.SQLITE_NOTADB: f"is not an AideMemo Workbench store; if it was one, {RESTORE_ADVICE}",
    sqlite3.SQLITE_READONLY: "or its folder is read-only",
}
# SQLite has these for a quota or a limit on file sizes, and for a full disk under its -shm file.
_FAILED_WRITES = {
    sqlite3.SQLITE_IOERR_WRITE,
    sqlite3.SQLITE_IOERR_FSYNC,
    sqlite3.SQLITE_IOERR_TRUNCATE,
    sqlite3.SQLITE_IOERR_SHMOPEN,
    sqlite3.SQLITE_IOERR_SHMSIZE,
}
_NO_SIDECARS = sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY
_DENIED = errno.EACCES, errno.EPERM, errno.EROFS
_UNMERGED = "-wal", "-journal"
# Another process makes or removes the sidecars one after the other.
_SIDECAR_SECONDS = 0.5
_TEXT_COLUMNS = """
    SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c
    WHERE t.type = 'table' AND t.rootpage > 0 AND c.type NOT LIKE '%INT%'
"""


class _Identity(NamedTuple):
    """A file's name, and the file that had that name when we opened it."""

    name: str
    stat: os.stat_result

    def in_place(self) -> bool:
        try:
            return os.path.samestat(os.stat(self.name), self.stat)  # noqa: PTH116
        except OSError:
            return False

    def version(self) -> tuple[int, ...]:
        """A value that changes when the file is written to."""
        try:
            now = Path(self.name).stat()
        except OSError:
            return ()
        return now.st_mtime_ns, now.st_size


class _Connection(sqlite3.Connection):
    unlocked_at: tuple[int, ...] | None = None
    """The file's version when it was opened, if this connection takes no locks."""


class SqliteFile(Backend):
    driver_error = sqlite3.Error
    begin_read = "BEGIN"
    cache_kib = 32_000
    """For each connection."""
    _wal: _Identity | None = None
    _checkpointer: wal.Checkpointer | None = None

    def __init__(self, path: Path, lock_wait_ms: int, create: bool = True) -> None:
        self.path = path
        self._lock_wait = lock_wait_ms / 1000
        try:
            if not path.exists():
                if not create:
                    raise NoStore(path)
                self._create()
            self._file = _Identity(str(path), path.stat())
        except OSError as error:
            verb = "create" if create else "open"
            raise Unavailable(f"cannot {verb} the store {path}: {error.strerror}") from None
        if not path.is_file():
            raise Unavailable(f"{path} is not a file; a store is one SQLite file")
        if self._file.stat.st_size == 1:
            # SQLite would take it for an empty database, and write over it.
            raise Unavailable(f"{path} {_CAUSES[sqlite3.SQLITE_NOTADB]}")
        reserve_for_sqlite(path, self)
        self._start_engine()

    def _create(self) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A process that had a moved store open still shares this, and would spoil the new one.
        if (shared := Path(f"{self.path.resolve()}-shm")).exists():
            with self.lock("create", wait=True):
                if not self.path.exists():
                    wal.file_of(self.path).unlink(missing_ok=True)
                    shared.unlink(missing_ok=True)
        # SQLite gives the WAL the mode of this file.
        self.path.touch(mode=0o600)

    def _start_engine(self) -> None:
        self.engine = create_engine(
            "sqlite://",
            creator=self._connect,
            poolclass=QueuePool,
            max_overflow=-1,
            pool_use_lifo=True,
            pool_reset_on_return=None,
        )
        self.dialect = self.engine.dialect

    def _connect(self) -> sqlite3.Connection:
        """Connect, without locks if the folder is read-only and there is no WAL.

        In a sandbox, SQLite cannot make the WAL that it locks with. While nobody else has made one,
        the file alone is the store.
        """
        address, deadline = self.path.absolute().as_uri(), time.monotonic() + _SIDECAR_SECONDS
        while True:
            try:
                return self._connect_to(f"{address}?mode=rw")
            except sqlite3.OperationalError as error:
                if _code(error) not in _NO_SIDECARS or time.monotonic() > deadline:
                    raise
            version = self._file.version()
            if not any(Path(f"{self.path.resolve()}{end}").exists() for end in _UNMERGED):
                connection = self._connect_to(f"{address}?mode=ro&immutable=1")
                connection.unlocked_at, self.reads_without_locks = version, True
                return connection
            time.sleep(0.01)

    def _connect_to(self, address: str) -> _Connection:
        connection = sqlite3.connect(
            address,
            timeout=self._lock_wait,
            isolation_level=None,
            check_same_thread=False,
            factory=_Connection,
            uri=True,
        )
        try:
            fence.let_through(connection)
            connection.create_function("sha256", 1, lambda text: sha256(text.encode()).hexdigest())
            connection.executescript(
                f"{wal.WRITER}; PRAGMA foreign_keys=ON; PRAGMA cache_size=-{self.cache_kib}"
            )
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def is_disturbed(self, connection: Any) -> bool:
        return connection.unlocked_at not in (None, self._file.version())

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A connection of its own, in one transaction, to a store of any format."""
        try:
            with closing(self._connect()) as connection:
                connection.execute("BEGIN")
                connection.execute("PRAGMA schema_version")
                yield connection
                if self.is_disturbed(connection):
                    raise Unavailable(f"{self.path} {DISTURBED}")
        except sqlite3.Error as error:
            raise self.explain(error) from error

    def before_migrating(self) -> None:
        """Switch a new store to WAL. This one pragma does not always wait for locks itself."""
        deadline = time.monotonic() + self._lock_wait
        while True:
            with closing(self._connect()) as connection:
                try:
                    connection.execute("PRAGMA journal_mode=WAL")
                    return
                except sqlite3.OperationalError as error:
                    if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                        raise
            time.sleep(0.01)

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        with self.engine.connect() as connection:
            # Dropping a table in order to rebuild it would otherwise count as deleting its rows.
            connection.detach()
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
            connection.exec_driver_sql(_BEGIN_WRITE)
            yield connection

    @contextmanager
    def changing_tables(self, connection: Connection) -> Iterator[None]:
        """Check references afterwards. Those already broken are for `doctor` to report."""
        counting = "SELECT count(*) FROM pragma_foreign_key_check"
        broken = connection.exec_driver_sql(counting).scalar_one()
        yield
        if connection.exec_driver_sql(counting).scalar_one() > broken:
            raise Unavailable(f"{self.path} is unchanged: upgrading it would break its references")

    def fence(self, tables: Sequence[str]) -> list[str]:
        return fence.for_sqlite(tables)

    def begin(self, cursor: DBAPICursor, writing: bool) -> str | None:
        cursor.execute(_BEGIN_WRITE if writing else self.begin_read)
        cursor.execute(READ_VERSION)
        return rows[0][0] if (rows := cursor.fetchall()) else None

    def opened(self) -> None:
        if self._is_fenced():
            self.engine.dispose()
            with suppress(sqlite3.Error), closing(self._connect()) as connection:
                fence.remove_if_alone(connection)
            self.engine.connect().close()
        if self.reads_without_locks:
            self.engine.dispose()
            return
        # From now on our pool's connections keep the WAL alive, so SQLite never replaces it.
        with suppress(OSError):
            file, name = self._file, wal.file_of(self.path)
            self._wal = log = _Identity(str(name), name.stat())
            self._checkpointer = wal.Checkpointer(
                self.path.absolute(), lambda: file.in_place() and log.in_place()
            )
            # Scripts seldom close the SDK.
            weakref.finalize(self, self._checkpointer.stopping.set)

    def _is_fenced(self) -> bool:
        with self.engine.connect() as connection:
            view = "SELECT 1 FROM sqlite_master WHERE type = 'view' AND name = ?"
            return bool(connection.exec_driver_sql(view, (fence.OLD_LOG,)).all())

    def check_in_place(self, writing: bool) -> None:
        """Refuse to go on with files that nobody could open again."""
        log = self._wal if writing else None
        if not self._file.in_place() or (log and not log.in_place()):
            raise Unavailable(f"{self.path} was replaced or removed while open; restart to reopen")

    @contextmanager
    def lock(self, job: str, wait: bool) -> Iterator[bool]:
        from filelock import FileLock, Timeout

        lock = FileLock(f"{self.path.resolve()}-{job}.lock", mode=0o600)
        try:
            lock.acquire(blocking=wait)
        except Timeout:
            yield False
            return
        except OSError as error:
            failure = ReadOnly if error.errno in _DENIED else Unavailable
            raise failure(f"cannot lock {lock.lock_file}: {error.strerror}") from None
        try:
            yield True
        finally:
            lock.release()

    def scrub(self) -> bool:
        """Rewrite the file from its live rows and empty the WAL, so that nothing deleted lingers.
        False if another process held on to the old pages for too long."""
        with closing(self._connect()) as connection:
            try:
                connection.executescript("PRAGMA temp_store=MEMORY; VACUUM")
                return wal.empty(self.path, self._lock_wait)
            except sqlite3.OperationalError:
                return False

    def tables_holding(self, texts: Collection[str]) -> list[str]:
        """Of all tables in the file, ours or not, those with one of these texts in a cell."""
        with closing(self._connect()) as connection:
            return sorted(
                {
                    table
                    for table, column in connection.execute(_TEXT_COLUMNS).fetchall()
                    for text in texts
                    if connection.execute(
                        f"SELECT 1 FROM {_name(table)} WHERE instr({_name(column)}, ?)", [text]
                    ).fetchone()
                }
            )

    def problem(self) -> str | None:
        with closing(self._connect()) as connection:
            try:
                [(said,)] = connection.execute("PRAGMA integrity_check(1)")
                if said != "ok":
                    return str(said).removeprefix("*** in database main ***\n")
                for table, _, parent, _ in connection.execute("PRAGMA foreign_key_check"):
                    return f"{table} refers to a row that {parent} has lost"
            except sqlite3.DatabaseError as error:
                if not isinstance(self.explain(error), Damaged):
                    raise
                return "some of its pages cannot be read"
        return None

    def reindex(self) -> None:
        with closing(self._connect()) as connection:
            connection.executescript("BEGIN IMMEDIATE; REINDEX; COMMIT")

    def size(self) -> int:
        return self.path.stat().st_size + wal.size_of(self.path)

    def close(self) -> None:
        if self._checkpointer:
            self._checkpointer.stop()
        # Short commands that overlap would otherwise each leave the checkpoint to the next.
        is_in_place = self._wal and self._wal.in_place() and self._file.in_place()
        if is_in_place and wal.size_of(self.path) > wal.LIMIT_BYTES:
            wal.try_checkpoint(self.path)
        self._wal = None
        super().close()
        release(self)

    def explain(self, error: BaseException) -> Unavailable:
        return explain(self.path, error)


def explain(path: Path, error: BaseException) -> Unavailable:
    # The driver's own error has no code, and quotes the text.
    if _code(error) == sqlite3.SQLITE_CORRUPT or str(error).startswith("Could not decode"):
        return Damaged(f"{path} {_DAMAGED}")
    cause = _CAUSES.get(_code(error), f"failed: {error}")
    if getattr(error, "sqlite_errorcode", 0) in _FAILED_WRITES:
        cause = "cannot be written: the disk is full or failing, or a quota is used up"
    if _code(error) == sqlite3.SQLITE_NOTADB and not wal.file_of(path).exists():
        with path.open("rb") as file:
            if file.read(4) == b"redb":
                cause = REDB
    failure = ReadOnly if _code(error) == sqlite3.SQLITE_READONLY else Unavailable
    return failure(f"{path} {cause}")


def _name(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def _code(error: BaseException) -> int:
    """The primary result code, without its extension."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
