"""Copies SQLite files page by page, while other processes use them."""

import os
import sqlite3
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from aidememo_store.base.errors import Unavailable
from aidememo_store.base.files import PRIVATE
from aidememo_store.base.sqlite_files import WAIT_SECONDS, table_names
from aidememo_store.base.store_files import SIDECARS
from aidememo_store.db import fence, wal
from aidememo_store.db.sqlite import SqliteFile, explain

Copied = Callable[[int, int], None]
"""Takes how many pages are done, and how many there are."""

_PAGES_PER_STEP = 2048
_UNREADABLE = sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(wal.connect(path, WAIT_SECONDS)) as connection:
            yield connection
    except sqlite3.Error as error:
        raise explain(path, error) from error


def snapshot(path: Path, copy: Path, copied: Copied) -> None:
    """Copy a file as it is at one moment, WAL included, without holding up its writers."""
    copy.touch(PRIVATE, exist_ok=False)
    # Outside a transaction, each write by someone else would start the copy over.
    with (
        closing(SqliteFile(path, WAIT_SECONDS * 1000, create=False)) as file,
        file.reading() as source,
        _opened(copy) as target,
    ):
        source.backup(
            target, pages=_PAGES_PER_STEP, progress=lambda _, left, n: copied(n - left, n)
        )


def check(copy: Path, name: Path) -> None:
    """Refuse a copy whose pages do not add up, as those of the file that it is named after."""
    with closing(sqlite3.connect(copy)) as connection:
        try:
            is_sound = connection.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok"
            connection.execute("PRAGMA journal_mode=WAL")
        except sqlite3.DatabaseError as error:
            raise explain(name, error) from error
    if not is_sound:
        raise Unavailable(f"{name} is damaged; restore an earlier backup")


def head(path: Path, columns: Sequence[str]) -> Sequence[Any] | None:
    """The newest change. None for an empty store, or a file that only AideMemo has written."""
    with _opened(path) as connection:
        for log in {"am_change_log", fence.OLD_LOG} & table_names(connection):
            newest = f"SELECT {', '.join(columns)} FROM {log} ORDER BY seq DESC LIMIT 1"
            return next(connection.execute(newest), None)
    return None


def fact_ids(path: Path, purged: bool) -> set[str]:
    with _opened(path) as connection:
        chosen = "SELECT id FROM am_facts WHERE (purged_at IS NOT NULL) = ?"
        return {fact_id for (fact_id,) in connection.execute(chosen, [purged])}


def purges(path: Path) -> list[dict[str, Any]]:
    """The purges by text, oldest first. Format 1 kept none."""
    with _opened(path) as connection:
        if "am_purges" not in table_names(connection):
            return []
        connection.row_factory = sqlite3.Row
        return list(map(dict, connection.execute("SELECT * FROM am_purges ORDER BY num")))


def can_overwrite(path: Path, copy: Path) -> bool:
    """Whether SQLite can read the file, and the copy has the same page size."""
    try:
        with closing(wal.connect(path, WAIT_SECONDS)) as target:
            target.execute("SELECT count(*) FROM sqlite_master").fetchall()
            page_size = target.execute("PRAGMA page_size").fetchone()
    except sqlite3.Error as error:
        if error.sqlite_errorcode & 0xFF in _UNREADABLE:
            return False
        raise explain(path, error) from error
    with _opened(copy) as source:
        return bool(source.execute("PRAGMA page_size").fetchone() == page_size)


def carry_fence_over(path: Path, copy: Path) -> None:
    """Fence the copy too, if a process of format 1's release may have the file open."""
    with _opened(path) as target, _opened(copy) as source:
        if target.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [fence.OLD_LOG]).fetchall():
            statements = "BEGIN", *fence.for_sqlite(table_names(source)), "COMMIT"
            source.executescript(";".join(statements))


def overwrite(path: Path, copy: Path, when_locked: Callable[[], None], copied: Copied) -> None:
    """Replace a file's content in one transaction, which every process that has it open then sees.
    `when_locked` runs when no more writes can come, and the old content can still be read."""
    is_locked = False

    def stepped(status: int, left: int, total: int) -> None:
        nonlocal is_locked
        if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise Unavailable(f"{path} is locked by another process; try again")
        if status == sqlite3.SQLITE_OK and not is_locked:
            is_locked = True
            when_locked()
        copied(total - left, total)

    with _opened(copy) as source, _opened(path) as target:
        target.execute("PRAGMA journal_mode=WAL")
        # At least two steps: the first takes the lock, and the last commits.
        pages = min(_PAGES_PER_STEP, source.execute("PRAGMA page_count").fetchone()[0] // 2)
        source.backup(target, pages=pages, progress=stepped)
    wal.try_checkpoint(path)


def move_with_sidecars(path: Path, aside: Path) -> list[Path]:
    """Move a file with its sidecars, which would damage the next file there. Returns those."""
    sidecars = [ending for ending in SIDECARS if Path(f"{path}{ending}").exists()]
    for ending in [""] * path.exists() + sidecars:
        Path(f"{path}{ending}").rename(f"{aside}{ending}")
    return [Path(f"{path}{ending}") for ending in sidecars]


def publish(draft: Path, final: Path) -> None:
    """Give a finished file or folder its name, in a way that outlasts a power cut."""
    for path in (*draft.glob("*"), draft):
        _flush(path)
    draft.replace(final)
    _flush(final.parent)


def _flush(path: Path) -> None:
    # Windows cannot open a folder, and flushes only what is open for writing.
    if sys.platform == "win32" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
