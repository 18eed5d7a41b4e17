"""Finds a text in the cells of any table, and replaces it. The schema says where text can be."""

from typing import Any, NamedTuple

from sqlalchemy import ClauseElement, Column, Table, UniqueConstraint, bindparam, func, or_, select

from aidememo_store.base.redaction import MARK
from aidememo_store.db.declarations import RowExport, declaration_of, is_text
from aidememo_store.db.functions import Position
from aidememo_store.db.schema import declared
from aidememo_store.db.statements import prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.upkeep.purge.spelling import BREAKS, CUT, LeakedText


class LeakedRow(NamedTuple):
    """A row that holds the text."""

    table: Table
    row: dict[str, Any]
    columns: list[str]

    @property
    def key(self) -> dict[str, Any]:
        return {column.name: self.row[column.name] for column in self.table.primary_key}

    @property
    def erasable(self) -> list[str]:
        return [name for name in self.columns if name in declaration_of(self.table).prose]


@prepared
def _likely_rows(table: Table) -> ClauseElement:
    texts = [column for column in table.c if is_text(column)]
    with_core = (Position(func.lower(column), bindparam("core", "")) > 0 for column in texts)
    broken = (Position(column, mark) > 0 for column in texts for mark in (CUT, *BREAKS))
    return select(table).where(or_(*with_core, *broken))


def holders(tx: Transaction, leaked: LeakedText, *tables: Table) -> list[LeakedRow]:
    """The rows that hold the text, in these tables or else in all."""
    found = []
    for table in tables or declared().sorted_tables:
        texts = [column for column in table.c if is_text(column)]
        if not texts:
            continue
        for row in tx.dicts(_likely_rows(table), core=leaked.core):
            if held := [one.name for one in texts if leaked.is_in(row[one.name] or "")]:
                found.append(LeakedRow(table, row, held))
    return found


def replace_in(tx: Transaction, holder: LeakedRow, leaked: LeakedText, name: str) -> bool:
    """Puts the redaction mark in the text's place, or `name` in a row that is found by the text.
    Returns whether the row has changed."""
    table, row = holder.table, holder.row
    is_key = any(_is_key(table.c[column]) for column in holder.erasable)
    values = {}
    for column in holder.erasable:
        for mark in (name,) if is_key else (MARK, name):
            if _can_be_read(table, column, new := leaked.replaced(row[column], mark)):
                values[column] = new
                break
    if not values:
        return False
    if _is_taken(tx, table, row, values):
        tx.delete(table, **holder.key)
    else:
        tx.run(table.update().filter_by(**holder.key).values(values))
    return True


def _row_export(table: Table) -> RowExport:
    export = declaration_of(table).export
    return export if isinstance(export, RowExport) else RowExport(())


def _is_key(column: Column[Any]) -> bool:
    table = column.table
    keys = [*table.constraints, *table.indexes]
    return column.name in _row_export(table).key or any(
        column.name in getattr(key, "columns", ()) for key in keys
    )


def _can_be_read(table: Table, column: str, value: str) -> bool:
    try:
        _row_export(table).parsers.get(column, str)(value)
    except ValueError:
        return False
    return True


def _is_taken(tx: Transaction, table: Table, row: dict[str, Any], values: dict[str, str]) -> bool:
    """Whether the new values repeat another row's key, which differed only in the spelling."""
    unique = (one for one in table.constraints if isinstance(one, UniqueConstraint))
    keys = (key.columns.keys() for key in (table.primary_key, *unique))
    return any(
        tx.first(select(table).filter_by(**{name: (row | values)[name] for name in key}))
        for key in keys
        if values.keys() & key
    )
