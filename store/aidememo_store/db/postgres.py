"""All that is particular to keeping the store in PostgreSQL."""

import re
import socket
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import psycopg
from psycopg import errors, sql
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Connection, QueuePool, Table, create_engine
from sqlalchemy.dialects.postgresql.base import PGDialect
from sqlalchemy.engine.interfaces import DBAPICursor

from aidememo_store.base.errors import InvalidInput, ReadOnly, StoreError, Unavailable
from aidememo_store.base.location import DatabaseUrl
from aidememo_store.base.text import one_line
from aidememo_store.db import fence
from aidememo_store.db.backend import Backend
from aidememo_store.db.schema import READ_VERSION, VERSION_TABLE

# Unless the address says otherwise. Keepalives notice a server that vanished without a word.
_DEFAULTS = {
    "application_name": "aidememo",
    "connect_timeout": 10,
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
}
_COPY_FROM_ROWS = 8
_OUR_TABLES = """SELECT relname FROM pg_class
    JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE nspname = current_schema() AND relkind = 'r' AND relname ~ '^am_'"""
_COLUMNS = f"""SELECT table_name, column_name FROM information_schema.columns
    WHERE table_schema = current_schema() AND table_name IN ({_OUR_TABLES})"""
# How SQLSTATE codes begin: connection, authorisation, no database, resources, shutdown, system.
_OUTAGES = "08", "28", "3D", "53", "57P", "58"
_OVER_A_LIMIT = "54"
_CAUSES: dict[type[BaseException], str] = {
    errors.LockNotAvailable: "is locked by another process; try again",
    errors.DiskFull: "cannot grow: the disk is full",
    errors.ReadOnlySqlTransaction: "is read-only",
}


def _lock_key(job: str) -> str:
    """The key of a job's lock. Stores in other schemas do not wait for one another."""
    return f"hashtext('aidememo {job}'), hashtext(current_schema())"


class Postgres(Backend):
    driver_error = psycopg.Error
    begin_read = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    out_of_reach = ("PostgreSQL's write-ahead log, its server log and its replicas",)

    def __init__(self, url: DatabaseUrl, lock_wait_ms: int) -> None:
        self._url = url
        try:
            self._parameters: dict[str, Any] = _DEFAULTS | conninfo_to_dict(url.with_password)
            # Part of a password that was not escaped would be read, and shown, as the host.
            meant = conninfo_to_dict(str(url))
            if any(self._parameters.get(key) != value for key, value in meant.items()):
                raise ValueError
        except (psycopg.Error, ValueError):
            raise InvalidInput(
                f"{url} is not a valid address; percent-encode any @, / or % in its password"
            ) from None
        self._parameters["client_encoding"] = "UTF8"
        self._lock_wait_ms = lock_wait_ms
        # After the lock, each statement sees all that earlier writers have committed.
        self._begin_write = (
            f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = {lock_wait_ms};"
            "SET LOCAL idle_in_transaction_session_timeout = '2min';"
            # One write may grow a table far beyond the size that a kept plan was made for.
            "SET LOCAL plan_cache_mode = force_custom_plan;"
            f"{fence.POSTGRES_PASS};"
            f"SELECT pg_advisory_xact_lock({_lock_key('write')})"
        )
        # Values are merged into the SQL by libpq, so the planner sees them.
        self.dialect = PGDialect(paramstyle="format")  # type: ignore[no-untyped-call]
        self.engine = create_engine(
            "postgresql+psycopg://",
            creator=self._connect,
            poolclass=QueuePool,
            max_overflow=-1,
            pool_reset_on_return=None,
            use_native_hstore=False,
        )

    def _connect(self) -> psycopg.Connection[Any]:
        connection = psycopg.connect(
            **self._parameters,
            autocommit=True,
            cursor_factory=psycopg.ClientCursor,
        )
        # Compiling a query takes longer than any of ours runs.
        connection.execute("SET jit = off")
        return connection

    def before_migrating(self) -> None:
        with self._connect() as connection:
            if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
                raise Unavailable(f"{self._url} has the encoding {encoding}; a store needs UTF8")

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        with self.engine.connect() as connection:
            try:
                connection.exec_driver_sql(self._begin_write)
                # It is idle while the backup is checksummed.
                connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
                yield connection
            finally:
                connection.rollback()

    @contextmanager
    def changing_tables(self, connection: Connection) -> Iterator[None]:
        """Lock all tables first. One by one, a reader could deadlock with the migration's end."""
        if tables := connection.exec_driver_sql(_OUR_TABLES).scalars().all():
            connection.exec_driver_sql(f"LOCK {', '.join(tables)}")
        yield

    def fence(self, tables: Sequence[str]) -> list[str]:
        return fence.for_postgres(tables)

    def note_backup(self, connection: Connection, folder: Path) -> None:
        """Record it in the format table's comment, since other machines cannot look for it."""
        line = f"Backed up on {socket.gethostname()} to {folder}"
        comment = "\n".join([*self._format_comment().splitlines(), line])
        noting = sql.SQL("COMMENT ON TABLE {} IS {}").format(sql.Identifier(VERSION_TABLE), comment)
        connection.connection.cursor().execute(noting)

    def noted_backups(self) -> list[tuple[str, str]]:
        return re.findall(r"^Backed up on (\S+) to (.+)$", self._format_comment(), re.MULTILINE)

    def _format_comment(self) -> str:
        with self._connect() as connection:
            asking = "SELECT obj_description(to_regclass(%s), 'pg_class')"
            return connection.execute(asking, [VERSION_TABLE]).fetchall()[0][0] or ""

    def begin(self, cursor: DBAPICursor, writing: bool) -> str | None:
        cursor.execute(f"{self._begin_write if writing else self.begin_read}; {READ_VERSION}")
        while cursor.nextset():
            pass
        return row[0] if (row := cursor.fetchone()) else None

    def is_lost(self, connection: Any) -> bool:
        return bool(connection.closed)

    def keeping_plans(self, cursor: DBAPICursor) -> DBAPICursor:
        # This kind sends values apart from the SQL, and prepares a statement that recurs.
        return cast(DBAPICursor, psycopg.Cursor(cast(psycopg.Cursor[Any], cursor).connection))

    def insert_rows(
        self,
        cursor: DBAPICursor,
        one: str,
        table: Table,
        columns: Sequence[str],
        rows: Sequence[Sequence[Any]],
    ) -> None:
        if len(rows) < _COPY_FROM_ROWS:
            for row in rows:
                cursor.execute(one, row)
            return
        names = sql.SQL(", ").join(map(sql.Identifier, columns))
        statement = sql.SQL("COPY {} ({}) FROM STDIN").format(sql.Identifier(table.name), names)
        with cast(psycopg.Cursor[Any], cursor).copy(statement) as copy:
            for row in rows:
                copy.write_row(row)

    @contextmanager
    def lock(self, job: str, wait: bool) -> Iterator[bool]:
        taking = f"SELECT pg{'' if wait else '_try'}_advisory_lock({_lock_key(job)})"
        try:
            with self._connect() as connection:
                yield connection.execute(taking).fetchall()[0][0] is not False
        except psycopg.Error as error:
            raise self.explain(error) from None

    def scrub(self) -> bool:
        """Rewrite the tables, and gather the statistics again, since those hold sample values."""
        with self._connect() as connection:
            connection.execute(f"SET lock_timeout = {self._lock_wait_ms}")
            try:
                self._vacuum(connection, "FULL, ANALYZE")
            except errors.LockNotAvailable:
                return False
        return True

    def tables_holding(self, texts: Collection[str]) -> list[str]:
        holding = sql.SQL("SELECT 1 FROM {} WHERE strpos({}, %s) > 0 LIMIT 1")
        with self._connect() as connection:
            return sorted(
                {
                    table
                    for table, column in connection.execute(f"{_COLUMNS} AND data_type = 'text'")
                    for text in texts
                    if connection.execute(
                        holding.format(sql.Identifier(table), sql.Identifier(column)), [text]
                    ).fetchone()
                }
            )

    def after_filling(self) -> None:
        onward = sql.SQL("SELECT setval(pg_get_serial_sequence({}, {}), max({})) FROM {}")
        with self._connect() as connection:
            for table, column in connection.execute(f"{_COLUMNS} AND column_default IS NOT NULL"):
                names = sql.Identifier(column), sql.Identifier(table)
                connection.execute(onward.format(table, column, *names))
            self._vacuum(connection, "ANALYZE")

    def size(self) -> int:
        total = f"SELECT sum(pg_total_relation_size(relname::text)) FROM ({_OUR_TABLES}) AS ours"
        with self._connect() as connection:
            return int(connection.execute(total).fetchall()[0][0])

    def explain(self, error: BaseException) -> StoreError:
        # Further lines may quote stored text.
        said = one_line(str(error).partition("\n")[0], 300)
        # The driver files much under OperationalError that says nothing of the server's health.
        state = getattr(error, "sqlstate", None) or ""
        if state.startswith(_OVER_A_LIMIT):
            return InvalidInput(f"it is too long for PostgreSQL; shorten it: {said}")
        is_operational = isinstance(error, psycopg.OperationalError | psycopg.InterfaceError)
        is_outage = is_operational and (not state or state.startswith(_OUTAGES))
        fallback = f"is not available: {said}" if is_outage else f"failed: {said}"
        failure = ReadOnly if isinstance(error, errors.ReadOnlySqlTransaction) else Unavailable
        return failure(f"{self._url} {_CAUSES.get(type(error), fallback)}")

    @staticmethod
    def _vacuum(connection: psycopg.Connection[Any], options: str) -> None:
        for (table,) in connection.execute(_OUR_TABLES):
            connection.execute(f'VACUUM ({options}) "{table}"')
