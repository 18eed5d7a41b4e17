"""Reads the tables of AideMemo's own SQLite files, in either layout."""

import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from hashlib import blake2b
from itertools import product
from pathlib import Path
from typing import NamedTuple

from aidememo_store.base.sqlite_files import WAIT_SECONDS, open_read_only, table_names
from aidememo_store.db import wal
from aidememo_store.db.schema import ORIGINAL_TABLES, VERSION_TABLE
from aidememo_store.db.sqlite import explain
from aidememo_store.db.statements import listed

# Its ids are random within a millisecond, so only the row id tells what was written first.
_KINDS = {
    "entities": ("entity", "id", "rowid"),
    "facts": ("fact", "id", "created_at, rowid"),
    "relations": ("relation", "source_id || ' ' || relation_type || ' ' || target_id", "rowid"),
    "search_feedback": ("feedback", "key", "rowid"),
}


Cleaner = Callable[[str], str]
"""Gives a text without what was purged."""


class OriginalRecord(NamedTuple):
    where: str
    kind: str
    id: str
    json: bytes
    archived: bool


def archive_of(path: Path) -> Path:
    """The archive: `wiki.sqlite.cold.sqlite` for a store, `wiki.cold.sqlite` in a backup."""
    beside_a_store = Path(f"{path}.cold.sqlite")
    return beside_a_store if beside_a_store.exists() else path.with_suffix(".cold.sqlite")


class OriginalTables:
    """One snapshot of a file and of its archive."""

    def __init__(self, main: sqlite3.Connection, archive: sqlite3.Connection | None) -> None:
        self._main, present = main, table_names(main)
        self.is_aidememos = present >= ORIGINAL_TABLES
        self.is_ours = VERSION_TABLE in present
        self._parts = [(main, table, False) for table in _KINDS if table in present]
        if archive and "facts" in table_names(archive):
            self._parts.insert(2, (archive, "facts", True))

    def size(self) -> int:
        counts = (db.execute(f"SELECT count(*) FROM {table}") for db, table, _ in self._parts)
        return sum(count.fetchone()[0] for count in counts)

    def rows(self) -> Iterator[OriginalRecord]:
        """Every record, read from its JSON. The other columns only index that."""
        for db, table, archived in self._parts:
            kind, key, order = _KINDS[table]
            query = f"SELECT {key}, CAST(record_json AS BLOB) FROM {table} ORDER BY {order}"
            for name, record in db.execute(query):
                yield OriginalRecord(f"{kind} {name}", kind, name, record, archived)

    def newest_fact_id(self) -> str | None:
        newest = "SELECT id FROM facts ORDER BY rowid DESC LIMIT 1"
        return next((fact_id for (fact_id,) in self._main.execute(newest)), None)

    def fingerprint(self) -> str:
        """A hash of all records. It is a sum, because a vacuum may reorder the rows."""
        total = 0
        for db, table, archived in self._parts:
            for (record,) in db.execute(f"SELECT CAST(record_json AS BLOB) FROM {table}"):
                total += int.from_bytes(blake2b(record, digest_size=16).digest()) << archived
        return f"{total:x}"


@contextmanager
def reading(path: Path) -> Iterator[OriginalTables]:
    """Open a file and its archive through SQLite, since all of the data may be in their WALs."""
    with ExitStack() as stack:

        def snapshot(file: Path) -> sqlite3.Connection:
            try:
                db = stack.enter_context(closing(open_read_only(file)))
                db.execute("BEGIN")
                table_names(db)
            except sqlite3.Error as error:
                raise explain(file, error) from error
            return db

        archive = archive_of(path)
        try:
            yield OriginalTables(snapshot(path), snapshot(archive) if archive.exists() else None)
        except sqlite3.Error as error:
            raise explain(path, error) from error


def forget(path: Path, fact_ids: Collection[str], cleaners: Collection[Cleaner] = ()) -> bool:
    """Delete facts from a file and its archive, clean its entities' and relations' records, and
    rewrite the archive. False if one is busy."""
    these = "IN (SELECT value FROM json_each(?))"
    for file in filter(Path.exists, (path, archive_of(path))):
        try:
            with closing(wal.connect(file, WAIT_SECONDS)) as db:
                with db:
                    db.execute("BEGIN IMMEDIATE")
                    present = table_names(db)
                    for table in present & {"facts", "fact_entities", "facts_fts"}:
                        key = "id" if table == "facts" else "fact_id"
                        db.execute(f"DELETE FROM {table} WHERE {key} {these}", [listed(fact_ids)])
                    for table, clean in product(present & {"entities", "relations"}, cleaners):
                        _clean_records(db, table, clean)
                    if "facts_fts" in present:
                        db.execute("INSERT INTO facts_fts(facts_fts) VALUES ('optimize')")
                if file != path:
                    db.execute("VACUUM")
                    if not wal.empty(file, WAIT_SECONDS):
                        return False
        except sqlite3.Error:
            return False
    return True


def _clean_records(db: sqlite3.Connection, table: str, clean: Cleaner) -> None:
    records = db.execute(f"SELECT rowid, CAST(record_json AS BLOB) FROM {table}").fetchall()
    for row, record in records:
        if (cleaned := clean(text := record.decode(errors="replace"))) != text:
            changing = f"UPDATE {table} SET record_json = ? WHERE rowid = ?"
            db.execute(changing, [cleaned.encode(), row])
