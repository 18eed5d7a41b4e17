"""One transaction: how statements run, and how each write enters the change log."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from itertools import repeat
from typing import Any, NamedTuple, cast

from sqlalchemy import ClauseElement, Column, Table, bindparam, column, func, insert, select, update
from sqlalchemy import table as table_named
from sqlalchemy.engine.interfaces import DBAPICursor

from aidememo_store.base.caller import GLOBAL, Caller, WorkingFolder
from aidememo_store.base.change_names import ChangeKind
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.times import Zone
from aidememo_store.db.backend import Backend
from aidememo_store.db.statements import Prepared, among, listed, prepared
from aidememo_store.db.tables import actors, changes, written_in

Statement = Prepared | ClauseElement
Row = Sequence[Any]

REPLICA_SEQS_FROM = 2**40
"""Only a replica's log reaches this far. The numbers below are its server's."""


class Change(NamedTuple):
    seq: int
    at: int
    source_id: str
    actor_id: str | None
    person: str | None
    kind: str
    action: str
    num: int


@prepared
def _insertion(table: Table, columns: tuple[str, ...]) -> ClauseElement:
    # Without `inline`, PostgreSQL would be asked to return the new key.
    return insert(table).values({name: bindparam(name) for name in columns}).inline()


@prepared
def _update(table: Table, columns: tuple[str, ...]) -> ClauseElement:
    values: dict[str, Any] = {name: bindparam(f"new_{name}") for name in columns}
    return update(table).where(table.c.num == bindparam("row")).values(values)


@prepared
def _selection(table: Table, wanted: tuple[str, ...], key: tuple[str, ...]) -> ClauseElement:
    return select(*table.c[wanted]).where(*(table.c[name] == bindparam(name) for name in key))


@prepared
def _deletion(table: Table, key: tuple[str, ...]) -> ClauseElement:
    return table.delete().where(*(table.c[name] == bindparam(name) for name in key))


@prepared
def _selection_among(table: Table, wanted: tuple[str, ...], key: str) -> ClauseElement:
    return select(*table.c[wanted]).where(among(table.c[key], "keys"))


@prepared
def _deletion_among(table: Table, key: str) -> ClauseElement:
    return table.delete().where(among(table.c[key], "keys"))


@prepared
def _greatest(table: Table, name: str) -> ClauseElement:
    return select(func.max(table.c[name]))


@prepared
def _checkout_at() -> ClauseElement:
    """The latest checkout at a path, preferring the source's own: a folder may have had several."""
    held = table_named("am_checkouts", *map(column, ("num", "path", "source_id"))).c
    found = select(held.num).where(held.path == bindparam("path"))
    return found.order_by(held.source_id != bindparam("source"), held.num.desc()).limit(1)


class Transaction:
    __slots__ = (
        "_backend",
        "_cursor",
        "_dialect",
        "_results",
        "mirroring",
        "now",
        "writing",
        "zone",
    )

    def __init__(self, cursor: DBAPICursor, backend: Backend, now: int, zone: Zone) -> None:
        self._cursor = self._results = cursor
        self._backend = backend
        self._dialect = backend.dialect
        self.now = now
        self.zone = zone
        self.mirroring = self.writing = False

    @property
    def in_sqlite(self) -> bool:
        return self._dialect.name == "sqlite"

    def rows(self, statement: Statement, **given: Any) -> Sequence[Row]:
        self.run(statement, **given)
        return self._results.fetchall()

    def first(self, statement: Statement, **given: Any) -> Row | None:
        rows = self.rows(statement, **given)
        return rows[0] if rows else None

    def value(self, statement: Statement, **given: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(statement, **given)
        return rows[0][0] if rows else None

    def column(self, statement: Statement, **given: Any) -> list[Any]:
        return [row[0] for row in self.rows(statement, **given)]

    def mapping(self, statement: Statement, **given: Any) -> dict[Any, Any]:
        """The second of two columns, by the first."""
        return dict(cast(Sequence[tuple[Any, Any]], self.rows(statement, **given)))

    def dicts(self, statement: Statement, **given: Any) -> list[dict[str, Any]]:
        """Each row's values, by the names of their columns."""
        rows = self.rows(statement, **given)
        names = [name for name, *_ in self._results.description]
        return [dict(zip(names, row, strict=True)) for row in rows]

    def select(self, table: Table, /, *columns: str, **key: Any) -> Sequence[Row]:
        """These columns of the rows that have the key's values. None matches nothing."""
        return self.rows(_selection(table, columns, tuple(key)), **key)

    def select_among(self, key: Column[Any], values: Iterable[Any], *columns: str) -> Sequence[Any]:
        """These columns of the rows whose `key` is one of the values."""
        return self.rows(_selection_among(key.table, columns, key.name), keys=listed(values))

    def lookup(self, column: Column[Any], /, **key: Any) -> Any:
        """One column of the row that has the key's values, or None."""
        return self.value(_selection(column.table, (column.name,), tuple(key)), **key)

    def has(self, table: Table, /, **key: Any) -> bool:
        """Whether a row has the key's values. It reads all that do, so the key should be narrow."""
        return bool(self.select(table, next(iter(key)), **key))

    def delete(self, table: Table, /, **key: Any) -> None:
        self.run(_deletion(table, tuple(key)), **key)

    def delete_among(self, key: Column[Any], values: Iterable[Any]) -> None:
        self.run(_deletion_among(key.table, key.name), keys=listed(values))

    def run(self, statement: Statement, **given: Any) -> None:
        if not isinstance(statement, Prepared):
            statement = Prepared(statement)
        sql, parameters = statement.compiled(self._dialect)
        cursor = self._backend.keeping_plans(self._cursor) if statement.keeps_plan else self._cursor
        cursor.execute(sql, [given.get(name, built_in) for name, built_in in parameters])
        self._results = cursor

    def insert(self, table: Table, /, **row: Any) -> None:
        self.run(_insertion(table, tuple(row)), **row)

    def insert_many(self, table: Table, /, **columns: Any) -> None:
        """Insert rows given column by column: as a sequence, or as one value for all rows."""
        filled: dict[str, Iterable[Any]] = {}
        for name, values in columns.items():
            # The driver is slow to bind None, so a column of nothing else is left out.
            if isinstance(values, list | tuple | range):
                if isinstance(values, range) or values.count(None) < len(values):
                    filled[name] = values
            elif values is not None:
                filled[name] = repeat(values)
        if all(isinstance(values, repeat) for values in filled.values()):
            return
        sql, parameters = _insertion(table, tuple(filled)).compiled(self._dialect)
        names = [name for name, _ in parameters]
        rows = list(zip(*map(filled.__getitem__, names), strict=False))
        self._backend.insert_rows(self._cursor, sql, table, names, rows)

    def insert_rows(
        self, table: Table, names: Iterable[str], rows: Sequence[Row], /, **shared: Any
    ) -> None:
        """Insert rows that hold the values of these columns, each with the `shared` ones too."""
        if rows:
            columns = dict(zip(names, zip(*rows, strict=True), strict=True))
            self.insert_many(table, **columns | shared)

    def update(self, table: Table, num: int, /, **values: Any) -> None:
        given = {f"new_{name}": value for name, value in values.items()}
        self.run(_update(table, tuple(values)), row=num, **given)

    def last_seq(self) -> int:
        return self.value(_greatest(changes, "seq")) or 0

    def last_num(self, table: Table) -> int:
        return self.value(_greatest(table, "num")) or 0

    def log(self, writer: Caller, kind: ChangeKind, action: StrEnum, num: int | None = None) -> int:
        """Record one change to record `num`, or a creation: the new record takes its number."""
        return self.log_many(writer, kind, [action], [num])[0]

    def log_many(
        self, writer: Caller, kind: ChangeKind, actions: Sequence[str], nums: Iterable[int | None]
    ) -> range:
        """Record changes and return their numbers. Writers take turns, so those are in order."""
        first = self._next_seq()
        if writer.read_only:
            raise InvalidInput("this workbench is read-only")
        if writer.source_id == GLOBAL:
            writer.require_operator("changing a global fact")
        seqs = range(first, first + len(actions))
        source_id = writer.source_id or ""
        self.insert_many(
            changes,
            seq=seqs,
            at=self.now,
            source_id=source_id,
            actor_id=writer.actor_id,
            person=writer.person,
            # The driver is slow to bind an enum.
            kind=str(kind),
            action=list(map(str, actions)),
            num=[num or seq for num, seq in zip(nums, seqs, strict=True)],
        )
        self.note_folder(writer, seqs)
        self._note_actor(writer.who, source_id)
        return seqs

    def log_earlier(self, made: Sequence[Change]) -> None:
        """Record changes that were made elsewhere, under numbers that the caller has reserved."""
        if made:
            self._next_seq()
            self.insert_rows(changes, Change._fields, sorted(made))
        for actor_id, source_id in {(one.person or one.actor_id, one.source_id) for one in made}:
            self._note_actor(actor_id, source_id)

    def log_unattributed(
        self, source_id: str, kind: ChangeKind, action: StrEnum, num: int, at: int
    ) -> int:
        """Record a change that the store makes by itself, so that no actor is named."""
        seq = self.last_seq() + 1
        self.log_earlier([Change(seq, at, source_id, None, None, kind, action, num)])
        return seq

    def _next_seq(self) -> int:
        if (last := self.last_seq()) >= REPLICA_SEQS_FROM and not self.mirroring:
            raise InvalidInput("this is a replica of a server's project; make that change there")
        return last + 1

    def checkout_num(self, folder: WorkingFolder) -> int:
        """The number of the folder's checkout, or 0 outside git."""
        asked = {"path": folder.path, "source": folder.source_id}
        return (folder.in_git and self.value(_checkout_at(), **asked)) or 0

    def note_folder(self, writer: Caller, seqs: range) -> None:
        """Record that these changes were made in the folder that gave the writer its source."""
        if not (seqs and (folder := writer.folder) and folder.source_id == writer.source_id):
            return
        num = self.checkout_num(folder)
        where = {"checkout_num": num, "path": "" if folder.in_git else folder.path}
        self.insert(written_in, seq=seqs[0], last_seq=seqs[-1], source_id=folder.source_id, **where)

    def _note_actor(self, actor_id: str | None, source_id: str) -> None:
        if actor_id and not self.has(actors, actor_id=actor_id, source_id=source_id):
            self.insert(actors, actor_id=actor_id, source_id=source_id)
