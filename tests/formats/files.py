"""The files of one format version, in tests/fixtures/format-N.

Databases are kept gzipped: most of their pages are nearly empty, and nothing can migrate one in
place by opening it.
"""

import gzip
import shutil
from pathlib import Path

from aidememo_store.db.schema import FORMAT_VERSION

FIXTURES = Path(__file__).parents[1] / "fixtures"
CURRENT = FIXTURES / f"format-{int(FORMAT_VERSION)}"
RELEASED = {FIXTURES / "format-1"}
"""Users have stores of these formats, so their fixtures are never made again."""

STORE, REPLICA, EXPORT, SEEN = "store.sqlite", "replica.sqlite", "export.jsonl", "seen.json"
BACKUP, SHARED = "backup", "shared"


def pack(folder, fixture):
    shutil.rmtree(fixture, ignore_errors=True)
    shutil.copytree(folder, fixture)
    for file in list(fixture.rglob("*.sqlite")):
        Path(f"{file}.gz").write_bytes(gzip.compress(file.read_bytes(), mtime=0))
        file.unlink()


def unpack(fixture, folder):
    shutil.copytree(fixture, folder)
    for file in list(folder.rglob("*.gz")):
        file.with_suffix("").write_bytes(gzip.decompress(file.read_bytes()))
        file.unlink()
    return folder
