"""Recognises a store and its format."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, MetaData, Table, inspect
from sqlmodel import SQLModel

import aidememo_store
from aidememo_store.base.errors import RESTORE_ADVICE, Damaged, Unavailable
from aidememo_store.base.location import Location
from aidememo_store.db.declarations import Declaration, declaration_of

FORMAT_VERSION = "0002"
VERSION_TABLE = "am_format"
READ_VERSION = f"SELECT version_num FROM {VERSION_TABLE}"
ORIGINAL_TABLES = {"entities", "entity_names", "facts", "fact_entities", "relations", "meta"}


class FoundFormat(NamedTuple):
    version: str | None
    """None if the database has no table of ours."""
    holds_original: bool
    """Whether it has AideMemo's own tables."""


def look_at(connection: Connection, location: Location) -> FoundFormat:
    """Find the store's format. Another program's file, or a newer format, is refused untouched."""
    tables = set(inspect(connection).get_table_names())
    holds_original = tables >= ORIGINAL_TABLES
    if VERSION_TABLE not in tables:
        if not tables or holds_original or not isinstance(location, Path):
            return FoundFormat(None, holds_original)
        raise Unavailable(
            f"{location} is another program's database, not an AideMemo Workbench store"
        )
    version: str | None = connection.exec_driver_sql(READ_VERSION).scalar()
    if version is None or version > FORMAT_VERSION:
        raise wrong_format(location, version)
    return FoundFormat(version, holds_original)


def wrong_format(location: Location, version: str | None) -> Unavailable:
    if version is None:
        return Damaged(f"{location} is damaged: it names no format; {RESTORE_ADVICE}")
    if version > FORMAT_VERSION:
        return Unavailable(f"{location} has the newer format {version}; upgrade AideMemo Workbench")
    return Unavailable(f"{location} was put back to format {version} while open; restart to reopen")


@cache
def declared() -> MetaData:
    """Every table. Parts of the store load on first use, and only then declare theirs."""
    package = Path(aidememo_store.__file__).parent
    for file in sorted(package.rglob("tables.py")):
        import_module(".".join(file.relative_to(package.parent).with_suffix("").parts))
    return SQLModel.metadata


def declarations() -> dict[Table, Declaration]:
    """Every table, in the order of their names, with what it says of itself."""
    return {table: declaration_of(table) for _, table in sorted(declared().tables.items())}
