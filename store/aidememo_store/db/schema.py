"""Recognises a store, and migrates it. Alembic is loaded only when there is work for it."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pkgutil import iter_modules
from typing import TYPE_CHECKING

from sqlalchemy import Connection, MetaData, column, inspect, select, table
from sqlmodel import SQLModel

import aidememo_store
from aidememo_store.db import sqlite
from aidememo_store.errors import Unavailable

if TYPE_CHECKING:
    from alembic.config import Config

FORMAT_VERSION = "0001"
VERSION_TABLE = "am_format"


def bring_up_to_date(file: sqlite.SqliteFile) -> None:
    with file.engine.connect() as connection:
        connection.exec_driver_sql(sqlite.BEGIN_READ)
        version = _stored_version(connection, file.path)
        connection.rollback()
        if version == FORMAT_VERSION:
            return
        from alembic import command

        file.use_wal()
        # Alembic reads the version again under this lock, so racing processes migrate once.
        connection.exec_driver_sql(sqlite.BEGIN_WRITE)
        command.upgrade(alembic_config(connection), FORMAT_VERSION)
        connection.commit()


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


def _stored_version(connection: Connection, path: Path) -> str | None:
    """None for an empty database. Any other that is not ours is refused untouched."""
    tables = inspect(connection).get_table_names()
    if not tables:
        return None
    if VERSION_TABLE not in tables:
        if {"facts", "fact_entities", "entity_names"} <= set(tables):
            raise Unavailable(
                f"{path} was written by AideMemo, whose files this version cannot open"
            )
        raise Unavailable(f"{path} is another program's database, not an AideMemo Workbench store")
    version: str | None = connection.scalar(
        select(column("version_num")).select_from(table(VERSION_TABLE))
    )
    if version is None:
        raise Unavailable(f"{path} is damaged: it names no format; restore a backup")
    if version > FORMAT_VERSION:
        raise Unavailable(f"{path} has the newer format {version}; upgrade AideMemo Workbench")
    return version
