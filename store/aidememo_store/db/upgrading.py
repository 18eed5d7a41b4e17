"""Creates a store's tables, or migrates an older store after backing it up, in one transaction."""

import threading
from contextlib import closing, nullcontext
from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection, Executable, MetaData, column, func, inspect, select, table, text

from aidememo_store.base.location import Location
from aidememo_store.base.progress import Progress
from aidememo_store.db import snapshots, upgrade_backup
from aidememo_store.db.backend import Backend
from aidememo_store.db.schema import FORMAT_VERSION, VERSION_TABLE, look_at
from aidememo_store.db.sqlite import SqliteFile
from aidememo_store.db.transaction import REPLICA_SEQS_FROM

_FIRST_FORMAT = "0001"
_ROWS_AT_ONCE = 2000
# The keyword index is the one part that the databases keep differently.
_NOT_COPIED = VERSION_TABLE, "am_terms", "am_postings"
_TERMS = text("SELECT doc, string_agg(term, ' ') AS terms FROM am_postings GROUP BY doc")
_ADD_TERMS = text("INSERT INTO am_terms (rowid, terms) VALUES (:doc, :terms)")
# It keeps the connection in a global, so another thread's statements would reach this store.
_ALEMBIC = threading.Lock()


def upgrade(
    backend: Backend, location: Location, is_new: bool, back_up: bool, progress: Progress
) -> list[str]:
    """Bring a store to today's format, and return what the person should know about that."""
    backend.before_migrating()
    if not is_new:
        progress("Upgrading the store", 0, None)
    # Other processes wait here, where no timeout ends the wait.
    with (
        nullcontext() if is_new else backend.lock("upgrade", wait=True),
        backend.migrating() as connection,
    ):
        found = look_at(connection, location)
        if found.version == FORMAT_VERSION:
            return []
        if found.version is None:
            _migrate_and_commit(backend, connection, None)
            return []
        said = f"Upgraded {location} from format {int(found.version)} to {int(FORMAT_VERSION)}"
        # A replica can be pulled again, and its backup would keep what the server purges.
        if not back_up or _is_replica(connection, found.version):
            _migrate_and_commit(backend, connection, found.version)
            return [said]
        folder = _back_up(connection, location, found.version, progress)
        try:
            backend.note_backup(connection, folder)
            progress("Migrating", 0, None)
            _migrate_and_commit(backend, connection, found.version)
        except Exception:
            # With the connection lost, the commit may have happened.
            if not connection.invalidated:
                upgrade_backup.discard(folder)
            raise
        upgrade_backup.keep(folder)
        said += f", after a backup for the earlier release: {folder}"
        return [f"{said}. Run 'aidememo doctor': it finds old credentials, dates and set-ups"]


def run_migrations(connection: Connection, version: str) -> None:
    """Migrate to a version, inside the connection's transaction."""
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "aidememo_store.db:migrations")
    with _ALEMBIC:
        command.upgrade(config, version)


def _migrate_and_commit(backend: Backend, connection: Connection, version: str | None) -> None:
    with backend.changing_tables(connection):
        run_migrations(connection, FORMAT_VERSION)
    if version == _FIRST_FORMAT:
        for statement in backend.fence(inspect(connection).get_table_names()):
            connection.exec_driver_sql(statement)
    connection.commit()


def _is_replica(connection: Connection, version: str) -> bool:
    log = table("am_changes" if version == _FIRST_FORMAT else "am_change_log")
    last = connection.scalar(select(func.max(column("seq"))).select_from(log))
    return bool(last and last >= REPLICA_SEQS_FROM)


def _back_up(connection: Connection, location: Location, version: str, progress: Progress) -> Path:
    """Back up the store. The connection holds the write lock, so no write is missed."""

    def copy_to(file: Path) -> None:
        if isinstance(location, Path):
            snapshots.snapshot(location, file, lambda *pages: progress("Backing up", *pages))
        else:
            _copy_from_postgres(connection, version, file)

    return upgrade_backup.create(location, copy_to)


def _copy_from_postgres(source: Connection, version: str, file: Path) -> None:
    """Copy a store into an SQLite file of the same format, which our models may not describe."""
    with closing(SqliteFile(file, lock_wait_ms=0)) as backend:
        backend.before_migrating()
        with backend.migrating() as target:
            run_migrations(target, version)
            tables = MetaData()
            tables.reflect(target, only=lambda name, _: not name.startswith(_NOT_COPIED))
            copies: list[tuple[Executable, Executable]] = [(_TERMS, _ADD_TERMS)]
            copies += [(select(one), one.insert()) for one in tables.tables.values()]
            for query, insertion in copies:
                streamed = source.execute(query, execution_options={"yield_per": _ROWS_AT_ONCE})
                for rows in streamed.mappings().partitions(_ROWS_AT_ONCE):
                    target.execute(insertion, list(map(dict, rows)))
            target.commit()
