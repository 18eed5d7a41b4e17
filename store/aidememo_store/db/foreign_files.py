"""Reads another tool's SQLite file, and changes no byte in its folder."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from aidememo_store.base.errors import Unavailable
from aidememo_store.base.sqlite_files import WAIT_SECONDS, table_names
from aidememo_store.base.store_files import SIDECARS, refuse_store_file


class ForeignDatabase:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        # Text that is not UTF-8 is then refused with its row, not with the file.
        db.text_factory = lambda text: text.decode(errors="surrogateescape")
        db.execute("BEGIN")
        self.tables = table_names(db)

    def count(self, table: str) -> int:
        return int(self._db.execute(f"SELECT count(*) FROM {table}").fetchone()[0])

    def rows(self, table: str) -> Iterator[dict[str, Any]]:
        """A table's rows, or none if it is missing. Columns differ between a tool's versions."""
        if table in self.tables:
            cursor = self._db.execute(f"SELECT * FROM {table}")
            names = [column[0] for column in cursor.description]
            yield from (dict(zip(names, row, strict=True)) for row in cursor)


@contextmanager
def snapshot(path: Path) -> Iterator[ForeignDatabase]:
    """The file as it is at one moment, with what is still in its WAL."""
    refuse_store_file(file := path.resolve())
    beside = {ending for ending in SIDECARS if Path(f"{file}{ending}").exists()}
    with ExitStack() as stack:
        if not beside - {"-shm"}:
            mode = "immutable=1"
        elif beside == {"-wal", "-shm"}:
            mode = "mode=ro&readonly_shm=1"
        else:
            # It needs recovering, which writes.
            copy, mode = Path(stack.enter_context(tempfile.TemporaryDirectory()), "copy"), "mode=rw"
            for ending in ("", *beside):
                shutil.copyfile(f"{file}{ending}", f"{copy}{ending}")
            file = copy
        try:
            db = sqlite3.connect(f"{file.as_uri()}?{mode}", timeout=WAIT_SECONDS, uri=True)
            yield ForeignDatabase(stack.enter_context(closing(db)))
        except sqlite3.Error as error:
            raise Unavailable(f"cannot read {path}: {error}") from error
