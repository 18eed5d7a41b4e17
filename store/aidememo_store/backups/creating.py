"""Makes a backup."""

import json
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from aidememo_store.backups.manifest import (
    MANIFEST,
    OBJECTS,
    SCHEMA,
    Manifest,
    describe,
    local_folder,
)
from aidememo_store.db import snapshots
from aidememo_store.db.original import archive_of
from aidememo_store.errors import NotFound, Unavailable
from aidememo_store.exchange.cursors import MARKED, cursor_of
from aidememo_store.files import PRIVATE, replacing
from aidememo_store.ids import new_id
from aidememo_store.location import Location
from aidememo_store.progress import Progress, unwatched
from aidememo_store.store import Store
from aidememo_store.times import system_clock


class Backup(NamedTuple):
    manifest: Manifest
    destination: Path
    manifest_uri: Path
    database_uri: Path
    cold_database_uri: Path | None


def create_backup(store: Location, address: str | Path, progress: Progress = unwatched) -> Backup:
    """A new folder in that one, which gets its name only when it is complete."""
    parent = local_folder(address)
    if isinstance(store, Path) and not (store.is_file() and store.stat().st_size):
        raise NotFound(f"there is no store at {store}")
    final = parent / new_id("backup-")
    manifest: Manifest = {
        "schema": SCHEMA,
        "backup_id": final.name,
        "created_at_ms": system_clock()(),
        "backend": "sqlite",
        "source_store": str(store),
    }
    try:
        parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".unfinished-backup-", dir=parent) as name:
            _fill(Path(name), store, manifest, progress)
            snapshots.publish(Path(name), final)
    except OSError as error:
        raise Unavailable(f"cannot write a backup in {parent}: {error.strerror}") from None
    cold = final / OBJECTS["cold_database"] if "cold_database" in manifest else None
    return Backup(manifest, final, final / MANIFEST, final / OBJECTS["database"], cold)


def _fill(draft: Path, store: Location, manifest: Manifest, progress: Progress) -> None:
    main = draft / OBJECTS["database"]
    if isinstance(store, Path):
        for name, file in zip(OBJECTS.values(), (store, archive_of(store)), strict=True):
            if file.exists():
                snapshots.snapshot(file, draft / name, partial(progress, "Copying"))
                progress("Checking", 0, None)
                snapshots.check(draft / name, file)
    else:
        with Store(store) as source, Store(main) as copy:
            source.copy_into(copy, progress)
    manifest |= {key: describe(draft / n) for key, n in OBJECTS.items() if (draft / n).exists()}
    head = snapshots.head(main, MARKED)
    manifest |= {"head": head and head[0], "cursor": head and cursor_of(head)}
    with replacing(draft / MANIFEST, PRIVATE) as out:
        out.write(json.dumps(manifest, indent=2) + "\n")
