"""Looks into a store's file or an export without opening it as a store, which could change it."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from aidememo_store.base.documents import parse_json
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.location import Location
from aidememo_store.base.store_files import is_sidecar, open_binary

WAIT_SECONDS = 30
_HEADER_BYTES = 1000


def open_read_only(file: Path) -> sqlite3.Connection:
    # Without a WAL, this leaves no files beside it and works in a read-only folder.
    mode = "mode=ro" if Path(f"{file.resolve()}-wal").exists() else "immutable=1"
    return sqlite3.connect(f"{file.resolve().as_uri()}?{mode}", uri=True, timeout=WAIT_SECONDS)


def table_names(db: sqlite3.Connection) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def holds_facts(location: Location) -> bool:
    """Whether a store has facts, in AideMemo's tables or ours. PostgreSQL is assumed to."""
    if not isinstance(location, Path):
        return True
    if location.is_file() and not is_sidecar(location):
        with suppress(sqlite3.Error), closing(open_read_only(location)) as db:
            tables = sorted(table_names(db) & {"facts", "am_facts"})
            return any(db.execute(f"SELECT 1 FROM {name} LIMIT 1").fetchone() for name in tables)
    return False


def facts_in_export(path: Path) -> int:
    """How many facts one of our exports says that it holds; 0 for any other file, or none."""
    with suppress(OSError, InvalidInput):
        if path.is_file():
            with open_binary(path) as file:
                count = parse_json(file.readline(_HEADER_BYTES)).get("facts")
            return count if isinstance(count, int) else 0
    return 0
