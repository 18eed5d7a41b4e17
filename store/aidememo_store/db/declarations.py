"""What each table says beside its model, so that export, purge and source moves need no lists."""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

from sqlalchemy import Column, String, Table
from sqlmodel import SQLModel

from aidememo_store.base.change_names import ChangeKind

_NEVER_PROSE = {"id", "short_id", "source_id", "actor_id", "person", "readers"}


class Export(Enum):
    IN_RECORDS = auto()
    """Inside the record of a fact, entity, session or the like; see `transfer.records`."""
    DERIVED = auto()
    """Left out, since it can be made again from other tables."""
    LOCAL = auto()
    """Left out, since it means nothing in another store."""
    CAPTURED = auto()
    """It is from agents' conversations, which stay on this machine: no remote caller sees it."""


class RowExport(NamedTuple):
    """The table is exported row by row. An arriving row is added unless the store has its key."""

    key: tuple[str, ...]
    kind: ChangeKind | None = None
    """If set, a row's `num` is that of a change, and an arriving one is logged as this kind."""
    synced: bool = False
    """Branches and sync carry it too."""
    into_empty: bool = False
    """It speaks of its store's whole log, so it would be wrong in a store with other facts."""
    may_lack_fact: bool = False
    """A row whose fact has not arrived is skipped, and is no error."""
    parsers: Mapping[str, Callable[[str], object]] = {}
    """For the texts that are parsed later: what raises ValueError for a damaged one."""


class Purge(Enum):
    KEEP = auto()
    """No purge changes it. Only for a table without prose."""
    REDACT = auto()
    """A purged text is replaced in its prose. The rows outlast a purged fact."""
    WITH_FACT = auto()
    """As `REDACT`, but a purged fact's rows are deleted."""
    WHOLE_FACT = auto()
    """As `WITH_FACT`, and a purged text found here purges the whole fact."""
    REMOVE = auto()
    """Rows that are found by a purged text, or were made from it, are deleted."""


class Declaration(NamedTuple):
    export: Export | RowExport
    purge: Purge
    prose: list[str]
    noun: str
    source: str | None
    with_global: bool
    record_key: tuple[str, ...]
    of_session: bool
    own_id: str | None


def table_of(
    model: type[SQLModel],
    export: Export | RowExport,
    purge: Purge,
    *,
    prose: str = "",
    not_prose: str = "",
    noun: str | None = None,
    source: str = "source_id",
    with_global: bool = False,
    record_key: tuple[str, ...] = (),
    of_session: bool = False,
    own_id: str | None = None,
) -> Table:
    """Declare how a model's table is treated, and return the table.

    Args:
        prose: The columns that hold whatever somebody typed, names and paths included.
        not_prose: The other text columns, which a purge never changes: the store's own ids, hashes
            and words, and names that decide who may read. `_NEVER_PROSE` need not be repeated.
        noun: A row, for people. By default from the table's name; "" if rows are not counted.
        source: The column that holds a row's source, if the table has it.
        with_global: A source's view of it includes the global source's rows.
        record_key: Rows that agree in these columns leave a source together, with their folder.
        of_session: Its rows leave a source with the session in `session_id`.
        own_id: An id that is unique only in its source, so that a merge must keep two apart.
    """
    table = SQLModel.metadata.tables[str(model.__tablename__)]
    texts = {column.name for column in table.c if is_text(column)} - _NEVER_PROSE
    if wrong := texts ^ {*prose.split(), *not_prose.split()}:
        raise TypeError(
            f"{table.name}: declare each text column as prose or not_prose; see {sorted(wrong)}"
        )
    if prose and purge is Purge.KEEP:
        raise TypeError(f"{table.name} holds prose, so a purge must reach it")
    if noun is None:
        noun = table.name.removeprefix("am_").removesuffix("s").replace("_", " ")
    table.info["declaration"] = Declaration(
        export=export,
        purge=purge,
        prose=prose.split(),
        noun=noun,
        source=source if source in table.c else None,
        with_global=with_global,
        record_key=record_key,
        of_session=of_session,
        own_id=own_id,
    )
    return table


def declaration_of(table: Table) -> Declaration:
    declaration: Declaration = table.info["declaration"]
    return declaration


def is_text(column: Column[Any]) -> bool:
    return isinstance(getattr(column.type, "impl", column.type), String)
