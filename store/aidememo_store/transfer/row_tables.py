"""The tables that travel row by row. A row is added unless the store has one with its key.

An export holds them all. Branches and sync carry those that are about the work itself.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import (
    Boolean,
    ClauseElement,
    ColumnElement,
    Integer,
    Table,
    UniqueConstraint,
    select,
    true,
    union,
)

from aidememo_store.base.caller import View
from aidememo_store.base.change_names import ChangeKind
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import quoted
from aidememo_store.base.times import is_in_calendar
from aidememo_store.db.declarations import RowExport, declaration_of
from aidememo_store.db.schema import declarations, declared
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.tables import Int64, changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.sessions.tables import session_names, sessions
from aidememo_store.repo.workspaces.rekeying import Rekeying
from aidememo_store.transfer.import_writer import ImportWriter, nums_by_id
from aidememo_store.transfer.loading import stamps_of
from aidememo_store.transfer.moved_facts import MOVED_FACTS, merge_moved_fact
from aidememo_store.transfer.records import RowRecord, Stamp
from aidememo_store.transfer.staging import Located
from aidememo_store.upkeep.purge.tables import purges
from aidememo_store.work.tracking.tables import checkpoints

Values = dict[str, Any]

ROW_TABLES: dict[str, RowExport] = {
    table.name.removeprefix("am_"): one.export
    # Repositories first, since they decide the keys of the notes and maps that follow.
    for table, one in sorted(declarations().items(), key=lambda pair: pair[0].name != "am_repos")
    if isinstance(one.export, RowExport)
}


def _in_view(table: Table, view: View) -> ColumnElement[bool] | None:
    """Whether a row is in the view. None for a table that only an export of everything holds."""
    if "source_id" in table.c:
        return visible(table, view)
    if "fact_num" in table.c:
        return table.c.fact_num.in_(select(facts.c.num).where(visible(facts, view)))
    if view.source_id is None or table is purges:
        return true()
    source = declaration_of(table).source
    return table.c[source] == view.source_id if source else None


@prepared
def _ids(view: View) -> ClauseElement:
    in_reach = visible(facts, view._replace(source_id=None, with_global=True))
    return select(facts.c.num, facts.c.id).where(among(facts.c.num, "nums"), in_reach)


def _facts_named(row: Values) -> list[Any]:
    return [row["fact_num"]] if "fact_num" in row else str(row.get("told", "")).split()


def _translated(row: Values, names: dict[str, Any]) -> Values:
    """The row with its facts' numbers as ids, or the other way round."""
    if "told" in row:
        told = (str(names[one]) for one in _facts_named(row) if one in names)
        return row | {"told": f" {' '.join(told)} "}
    return row | {"fact_num": names.get(str(row["fact_num"]))} if "fact_num" in row else row


def row_records(tx: Transaction, view: View) -> Iterator[RowRecord]:
    return _records(tx, view, dict.fromkeys(ROW_TABLES, true()))


def changed_row_records(tx: Transaction, view: View, seqs: range) -> Iterator[RowRecord]:
    """The notes, maps, progress, features, runs and purges of these changes, with the repositories
    and session names that go with them."""
    tables, in_range = declared().tables, changes.c.seq.between(seqs.start, seqs.stop - 1)
    kinds = set(tx.column(select(changes.c.kind).distinct().where(in_range)))
    wanted: dict[str, ColumnElement[bool]] = {}
    if not kinds.isdisjoint((ChangeKind.NOTE, ChangeKind.BEHAVIOR)):
        wanted["repos"] = true()
    for name, export in ROW_TABLES.items():
        if export.synced and export.kind in kinds:
            touched = select(changes.c.num).where(in_range, changes.c.kind == export.kind)
            wanted[name] = tables[f"am_{name}"].c.num.in_(touched)
    if not kinds.isdisjoint((ChangeKind.SESSION, ChangeKind.PROGRESS)):
        touched = select(changes.c.num).where(in_range)
        wanted["session_names"] = session_names.c.session_id.in_(
            union(
                select(sessions.c.id).where(sessions.c.num.in_(touched)),
                select(checkpoints.c.session_id).where(checkpoints.c.num.in_(touched)),
            )
        )
    wanted["purges"] = purges.c.num.between(seqs.start, seqs.stop - 1)
    return _records(tx, view, wanted)


def _records(
    tx: Transaction, view: View, wanted: Mapping[str, ColumnElement[bool]]
) -> Iterator[RowRecord]:
    for name, chosen in wanted.items():
        export, table = ROW_TABLES[name], declared().tables[f"am_{name}"]
        if (where := _in_view(table, view)) is None:
            continue
        if not (rows := tx.dicts(select(table).where(where, chosen).order_by(*table.primary_key))):
            continue
        cited = {int(num) for row in rows for num in _facts_named(row) if num}
        ids = {str(num): id_ for num, id_ in tx.rows(_ids(view), nums=listed(cited))}
        stamps = stamps_of(tx, (row["num"] for row in rows if export.kind))
        for row in rows:
            num, source_id = row.pop("num", None), row.pop("source_id", None)
            logged = Stamp(*stamps[num]) if export.kind else None
            if logged and "seq" in row:
                # A mark takes its place in the log right after the last change that it covers.
                logged.seq = row.pop("seq")
            values = _translated(row, ids)
            yield RowRecord(table=name, values=values, source_id=source_id or None, logged=logged)


class RowMerger:
    """Adds the arriving rows that this store lacks."""

    def __init__(self, import_writer: ImportWriter) -> None:
        self._import_writer = import_writer
        self._tables = declared().tables
        self._present: dict[str, Counter[tuple[Any, ...]]] = {}
        self._rekeying = Rekeying(import_writer.tx)
        self._added: set[tuple[Any, ...]] = set()
        earlier = select(facts.c.num).where(facts.c.num < import_writer.first_num).limit(1)
        self._was_empty = import_writer.tx.first(earlier) is None

    def __call__(self, located: Sequence[Located[RowRecord]]) -> None:
        cited = (str(one) for _, record in located for one in _facts_named(record.values))
        nums, report = nums_by_id(self._import_writer.tx, facts, cited), self._import_writer.report
        for where, record in located:
            try:
                is_new = self._merge(record, _translated(record.values, nums))
            except InvalidInput as error:
                report.refuse(where, str(error))
            else:
                (report.added if is_new else report.skipped)["row"] += 1

    def _merge(self, record: RowRecord, row: Values) -> bool:
        if record.table == MOVED_FACTS:
            return merge_moved_fact(self._import_writer, record)
        if record.table not in ROW_TABLES:
            raise InvalidInput(f"unknown table {quoted(record.table)}")
        import_writer, tx = self._import_writer, self._import_writer.tx
        export, table = ROW_TABLES[record.table], self._tables[f"am_{record.table}"]
        row |= {"source_id": record.source_id or ""} if "source_id" in table.c else {}
        is_stray = export.may_lack_fact and row.get("fact_num", 0) is None
        if is_stray or (export.into_empty and not self._was_empty):
            return False
        row = checked_row(table, row)
        for name in row.keys() & export.parsers:
            try:
                export.parsers[name](row[name])
            except (ValueError, RecursionError):
                raise InvalidInput(f"{name} {quoted(row[name])} cannot be read") from None
        row = self._rekeying(record.table, row)
        if export.kind and not record.logged:
            raise InvalidInput("logged is missing")
        if record.table not in self._present:
            stored = tx.rows(select(*table.c[export.key]))
            self._present[record.table] = Counter(map(tuple, stored))
        present, key = self._present[record.table], tuple(row.get(name) for name in export.key)
        # Several segments of one merge may hold the same row.
        is_sent_again = export.synced or record.table in ("repos", "purges")
        is_unique = any(isinstance(one, UniqueConstraint) for one in table.constraints)
        may_repeat = "num" in table.c and not (is_sent_again or is_unique)
        if present[key] > 0 or (record.table, key) in self._added:
            # Where rows can be equal, each stands for one that arrives.
            present[key] -= may_repeat
            return record.table == "runs" and self._finish_run(table, row)
        if export.kind and record.logged:
            home = tx.lookup(facts.c.source_id, num=row.get("fact_num", 0))
            source_id = home or row.get("view") or record.source_id
            # A request to publish is logged as a change to its fact.
            subject = row["fact_num"] if export.kind == ChangeKind.PUBLISH else None
            row["num"] = import_writer.log(record.logged, source_id, export.kind, subject)
            row |= {"seq": row["num"]} if "seq" in table.c else {}
        elif "num" in table.c:
            row["num"] = tx.last_num(table) + 1
        if not may_repeat:
            self._added.add((record.table, key))
        tx.insert(table, **row)
        return True

    def _finish_run(self, runs: Table, row: Values) -> bool:
        """Take over a run's ending if it is later than ours. A run is the one row that changes."""
        tx, key = self._import_writer.tx, {name: row[name] for name in ROW_TABLES["runs"].key}
        ours = select(*runs.c["num", "finished_at"]).filter_by(**key, started_at=row["started_at"])
        num, ended_at = tx.first(ours) or (0, None)
        if is_later := num and row.get("finished_at", 0) > (ended_at or 0):
            ending = Stamp(row["finished_at"], row["status"], row["actor_id"])
            self._import_writer.log(ending, row["source_id"], ChangeKind.RUN, num)
            tx.update(runs, num, **row)
        return bool(is_later)


def checked_row(table: Table, row: Values) -> Values:
    """Check a row against the table's columns. The numbers that the store gives are left out."""
    checked = {}
    for column in table.c:
        value, is_flag = row.get(column.name), isinstance(column.type, Boolean)
        is_whole = isinstance(value, int) and -(2**63) <= value < 2**63
        fits = (
            is_whole if is_flag or isinstance(column.type, Integer | Int64) else type(value) is str
        )
        if column.name in ("num", "seq") or (value is None and column.nullable):
            continue
        if not fits:
            raise InvalidInput(f"{column.name} is missing, or names nothing that is here")
        if is_whole and column.name.rpartition("_")[2] == "at" and not is_in_calendar(value or 0):
            raise InvalidInput(f"{column.name} {value} is outside the calendar")
        checked[column.name] = bool(value) if is_flag else int(value or 0) if is_whole else value
    return checked
