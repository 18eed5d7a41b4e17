"""Recognises a store, and migrates it. Alembic is loaded only when there is work for it."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pkgutil import iter_modules
from typing import TYPE_CHECKING

from sqlalchemy import Connection, MetaData, column, inspect, select, table
from sqlmodel import SQLModel

import aidememo_store
from aidememo_store.db.backend import Backend
from aidememo_store.errors import RESTORE_ADVICE, Damaged, Unavailable
from aidememo_store.location import Location

if TYPE_CHECKING:
    from alembic.config import Config

FORMAT_VERSION = "0002"
VERSION_TABLE = "am_format"
ORIGINAL_TABLES = {"entities", "entity_names", "facts", "fact_entities", "relations", "meta"}


def bring_up_to_date(backend: Backend, location: Location) -> bool:
    """Returns whether the database also holds AideMemo's own tables."""
    with backend.engine.connect() as connection:
        connection.exec_driver_sql(backend.begin_read)
        tables = set(inspect(connection).get_table_names())
        version = _stored_version(connection, tables, location)
        connection.rollback()
        if version == FORMAT_VERSION:
            return tables >= ORIGINAL_TABLES
        from alembic import command

        backend.before_migrating()
        # Alembic reads the version again under this lock, so racing processes migrate once.
        connection.exec_driver_sql(backend.begin_write)
        command.upgrade(alembic_config(connection), FORMAT_VERSION)
        connection.commit()
        return tables >= ORIGINAL_TABLES


def declared() -> MetaData:
    """Every table. Parts of the store load on first use, and only then declare theirs."""
    for part in iter_modules(aidememo_store.__path__):
        if part.ispkg and find_spec(tables := f"aidememo_store.{part.name}.tables"):
            import_module(tables)
    return SQLModel.metadata


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "aidememo_store.db:migrations")
    return config


def _stored_version(connection: Connection, tables: set[str], path: Location) -> str | None:
    """None for an empty database, or one of AideMemo's. Any other file is refused untouched."""
    if VERSION_TABLE not in tables:
        if not tables or tables >= ORIGINAL_TABLES or not isinstance(path, Path):
            return None
        raise Unavailable(f"{path} is another program's database, not an AideMemo Workbench store")
    version: str | None = connection.scalar(
        select(column("version_num")).select_from(table(VERSION_TABLE))
    )
    if version is None:
        raise Damaged(f"{path} is damaged: it names no format; {RESTORE_ADVICE}")
    if version > FORMAT_VERSION:
        raise Unavailable(f"{path} has the newer format {version}; upgrade AideMemo Workbench")
    return version
