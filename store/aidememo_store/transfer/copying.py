"""Copies a whole store into an empty one, row for row, whatever database either is in."""

from collections.abc import Iterator, Sequence
from hashlib import blake2b

from sqlalchemy import Boolean, Table, bindparam, func, select, tuple_

from aidememo_store.base.caller import View
from aidememo_store.base.errors import InvalidInput, Unavailable
from aidememo_store.base.progress import Progress
from aidememo_store.db.database import Database
from aidememo_store.db.declarations import Export, declaration_of
from aidememo_store.db.schema import declared
from aidememo_store.db.statements import Prepared
from aidememo_store.db.transaction import Row, Transaction
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.graph.reindexing import index_by_source
from aidememo_store.memory.turns import index as turn_index
from aidememo_store.memory.turns.presence import may_see_turns

_PAGE = 2000


def copy_store(source: Database, target: Database, progress: Progress) -> dict[str, int]:
    """Copy one snapshot, in one transaction that commits only once every table has been read back
    and found equal. Returns each table's number of rows. A server gets no conversations."""
    with source.read() as old, target.write() as new:
        tables = [
            table
            for table in declared().sorted_tables
            if new.in_sqlite or declaration_of(table).export is not Export.CAPTURED
        ]
        if new.last_seq():
            raise InvalidInput(f"{target.location} is not empty; use a new store or database")
        counts = {t.name: old.value(select(func.count()).select_from(t)) for t in tables}
        done, total, digests = 0, sum(counts.values()), {}
        for table in tables:
            digests[table] = digest = blake2b()
            for rows in _pages(old, table):
                progress("Copying", done := done + len(rows), total)
                digest.update(ascii(rows).encode())
                new.insert_rows(table, table.c.keys(), rows)
        done = 0
        for table in tables:
            digest = blake2b()
            for rows in _pages(new, table):
                progress("Verifying", done := done + len(rows), total)
                digest.update(ascii(rows).encode())
            if digest.digest() != digests[table].digest():
                raise Unavailable(f"the copy of {table.name} differs, so nothing was kept")
        _index(new, progress)
        if new.in_sqlite:
            turn_index.index_afresh(new)
        elif may_see_turns(old, View(None)):
            target.notices.append(
                "Agents' conversations stay on this machine, and were not copied."
            )
    target.after_filling()
    return dict.fromkeys(declared().tables, 0) | counts


def _pages(tx: Transaction, table: Table) -> Iterator[Sequence[Row]]:
    """A table's rows, in the same order and with the same values from either database."""
    keys, names = list(table.primary_key), table.c.keys()
    first = select(table).order_by(*keys).limit(_PAGE)
    later = Prepared(first.where(tuple_(*keys) > tuple_(*(bindparam(key.name) for key in keys))))
    flags = [place for place, column in enumerate(table.c) if isinstance(column.type, Boolean)]
    rows = tx.rows(first)
    while rows:
        page = list(map(list, rows))
        for row in page if flags else ():
            for place in flags:
                row[place] = bool(row[place])
        yield page
        rows = tx.rows(later, **{key.name: page[-1][names.index(key.name)] for key in keys})


def _index(tx: Transaction, progress: Progress) -> None:
    """Build the keyword index, which is the one part that the databases keep differently."""
    nums = tx.column(select(facts.c.num).where(facts.c.deleted_at.is_(None)).order_by(facts.c.num))
    for start in range(0, len(nums), _PAGE):
        progress("Indexing", start, len(nums))
        index_by_source(tx, load_facts(tx, nums[start : start + _PAGE]))
