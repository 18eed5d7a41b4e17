"""Reads a file, a stream or another store into the staging area."""

import os
import re
import stat
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

from aidememo_store.base.documents import parse_json
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import LINE_BYTES
from aidememo_store.base.progress import Progress
from aidememo_store.base.store_files import open_binary
from aidememo_store.db import original
from aidememo_store.db.sqlite import REDB
from aidememo_store.transfer.formats import refuse_foreign_line
from aidememo_store.transfer.import_job import ImportJob
from aidememo_store.transfer.reading import NewerFormat
from aidememo_store.transfer.records import FactRecord

BETWEEN_REPORTS = 1000
_NOT_LINES = {
    (b"\xff\xfe", b"\xfe\xff"): "is UTF-16 text; save it as UTF-8",
    (b"[", b"\xef\xbb\xbf["): "is one JSON list; give a record on each line, as jq -c '.[]' does",
    (b"redb",): REDB,
    (b"SQLite format 3\0",): "is a store; give its path instead",
    (b"\x1f\x8b", b"PK\x03\x04", b"\x28\xb5\x2f\xfd"): "is compressed; unpack it first",
}
_BARE_CR = re.compile(rb"\}[ \t]*+\r[ \t\r]*+\{")


def filled_lines(file: BinaryIO, name: str, progress: Progress) -> Iterator[tuple[int, bytes]]:
    """Each line that is not blank, with its number."""
    size, done = size_of(file), 0
    for number, line in enumerate(iter(partial(file.readline, LINE_BYTES + 1), b""), 1):
        if number == 1:
            for starts, cause in _NOT_LINES.items():
                if line.startswith(starts):
                    raise InvalidInput(f"{name} {cause}")
            if _BARE_CR.search(line):
                raise InvalidInput(f"{name} ends its lines with CR alone; save it with LF or CRLF")
        if len(line) > LINE_BYTES:
            raise InvalidInput(f"line {number} of {name} is over the limit of 64 MiB")
        done += len(line)
        if number % BETWEEN_REPORTS == 0:
            progress("Reading", done, size)
        if line.removeprefix(b"\xef\xbb\xbf").strip():
            yield number, line
    if not done:
        raise InvalidInput(f"{name} is empty")


def read_lines(job: ImportJob, file: BinaryIO, name: str, where: str = "") -> None:
    """Stage the record on each line. `where` goes before the number of a bad line."""
    for number, line in filled_lines(file, name, job.progress):
        place = f"{where}line {number}"
        try:
            for record in list(job.reader.line(parse_json(line))):
                job.staged.add(place, record)
        except NewerFormat:
            raise
        except InvalidInput as error:
            if not job.staged.counts:
                refuse_foreign_line(line, name)
            job.report.refuse(place, str(error))


def read_tables(job: ImportJob, file: original.OriginalTables) -> set[str]:
    """Stage the records of a store of AideMemo's. Returns the id of each record that the file has,
    even of one that cannot be read."""
    size, ids = file.size(), set()
    for done, row in enumerate(file.rows()):
        if done % BETWEEN_REPORTS == 0:
            job.progress("Reading AideMemo's records", done, size)
        ids.add(row.id)
        try:
            record = job.reader.record(row.kind, parse_json(row.json))
        except InvalidInput as error:
            job.report.refuse(row.where, str(error))
            continue
        if row.archived and isinstance(record, FactRecord):
            record.archived_at = record.updated_at
        job.staged.add(row.where, record)
    return ids


def is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with open_binary(path) as file:
        return file.read(16) == b"SQLite format 3\0"


def size_of(file: BinaryIO) -> int | None:
    try:
        status = os.fstat(file.fileno())
    except OSError:
        return None
    return status.st_size if stat.S_ISREG(status.st_mode) else None
