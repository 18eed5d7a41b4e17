"""Makes a backup."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from aidememo_store.base.copies import note_written
from aidememo_store.base.errors import NotFound, Unavailable
from aidememo_store.base.ids import new_id
from aidememo_store.base.location import Location
from aidememo_store.base.progress import Progress, unwatched
from aidememo_store.db import snapshots
from aidememo_store.db.backup_manifest import (
    MANIFEST,
    OBJECTS,
    Manifest,
    local_folder,
    write_manifest,
)
from aidememo_store.db.original import archive_of
from aidememo_store.store import Store


class Backup(NamedTuple):
    manifest: Manifest
    destination: Path
    manifest_uri: Path
    database_uri: Path
    cold_database_uri: Path | None


def create_backup(store: Location, address: str | Path, progress: Progress = unwatched) -> Backup:
    """Back a store up into a new folder there, which is named only when it is complete."""
    parent = local_folder(address)
    if isinstance(store, Path) and not (store.is_file() and store.stat().st_size):
        raise NotFound(f"there is no store at {store}")
    final = parent / new_id("backup-")
    try:
        parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".unfinished-backup-", dir=parent) as name:
            _fill(Path(name), store, progress)
            manifest = write_manifest(Path(name), final.name, store)
            snapshots.publish(Path(name), final)
    except OSError as error:
        raise Unavailable(f"cannot write a backup in {parent}: {error.strerror}") from None
    note_written(final)
    cold = final / OBJECTS["cold_database"] if "cold_database" in manifest else None
    return Backup(manifest, final, final / MANIFEST, final / OBJECTS["database"], cold)


def _fill(draft: Path, store: Location, progress: Progress) -> None:
    main = draft / OBJECTS["database"]
    if isinstance(store, Path):
        for name, file in zip(OBJECTS.values(), (store, archive_of(store)), strict=True):
            if file.exists():
                snapshots.snapshot(file, draft / name, partial(progress, "Copying"))
                progress("Checking", 0, None)
                snapshots.check(draft / name, file)
    else:
        with Store(store, if_missing="refuse") as source, Store(main) as copy:
            source.copy_into(copy, progress)
