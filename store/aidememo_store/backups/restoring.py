"""Puts a backup in a store's place."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from filelock import FileLock

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.errors import InvalidInput, Unavailable
from aidememo_store.base.files import PRIVATE
from aidememo_store.base.ids import new_id
from aidememo_store.base.location import Location
from aidememo_store.base.progress import Progress, unwatched
from aidememo_store.base.store_files import refuse_store_file
from aidememo_store.base.text import plural
from aidememo_store.db import snapshots
from aidememo_store.db.backup_manifest import (
    OBJECTS,
    Manifest,
    file_of,
    local_folder,
    read_manifest,
    verify,
)
from aidememo_store.db.original import archive_of
from aidememo_store.store import Store
from aidememo_store.transfer.records import RowRecord, Stamp


class Restored(NamedTuple):
    manifest: Manifest
    source: Path
    restored_store: Location
    previous_store: Path | None = None
    restored_cold_store: Path | None = None
    previous_cold_store: Path | None = None
    removed_sidecars: Sequence[Path] = ()
    notices: Sequence[str] = ()


def restore_backup(
    store: Location, address: str | Path, *, force: bool = False, progress: Progress = unwatched
) -> Restored:
    """Restore a backup. The store is not touched until a copy has been checked and opened."""
    folder = local_folder(address)
    manifest = read_manifest(folder)
    if not isinstance(store, Path):
        with TemporaryDirectory() as scratch:
            notices = _prepare(Path(scratch), folder, manifest, progress)
            # There is nowhere to keep a database's old content, so it has to be empty.
            with Store(Path(scratch, OBJECTS["database"])) as ready, Store(store) as target:
                ready.copy_into(target, progress)
        return Restored(manifest, folder, store, removed_sidecars=[], notices=notices)
    store = store.resolve()
    if store.is_relative_to(folder.resolve()) or (store.exists() and not store.is_file()):
        raise InvalidInput(f"cannot restore onto {store}; name a store file outside the backup")
    if store.exists() and not force:
        raise InvalidInput(f"{store} exists; --force replaces it, and keeps the old one beside it")
    aside = Path(f"{store}.before-restore-{new_id()}")
    cold, cold_aside = Path(f"{store}.cold.sqlite"), Path(f"{aside}.cold.sqlite")
    try:
        with _staging_folder(store) as staging:
            notices = _prepare(staging, folder, manifest, progress)
            notices += _purge_again(store, staging / OBJECTS["database"])
            sidecars = _swap(store, staging / OBJECTS["database"], aside, progress)
            sidecars += snapshots.move_with_sidecars(archive_of(store), cold_aside)
            if manifest.get("cold_database"):
                snapshots.publish(staging / OBJECTS["cold_database"], cold)
    except OSError as error:
        raise Unavailable(f"cannot restore {store}: {error.strerror}: {error.filename}") from None
    kept, new_cold, kept_cold = (p if p.exists() else None for p in (aside, cold, cold_aside))
    return Restored(
        manifest=manifest,
        source=folder,
        restored_store=store,
        previous_store=kept,
        restored_cold_store=new_cold,
        previous_cold_store=kept_cold,
        removed_sidecars=sidecars,
        notices=notices,
    )


@contextmanager
def _staging_folder(store: Path) -> Iterator[Path]:
    """A folder beside the store. The next restore clears what a killed one left in it."""
    folder = Path(f"{store}-restoring")
    store.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(f"{store}-restore.lock", mode=PRIVATE):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
        try:
            yield folder
        finally:
            shutil.rmtree(folder)


def _prepare(staging: Path, folder: Path, manifest: Manifest, progress: Progress) -> list[str]:
    progress("Checking", 0, None)
    for key, name in OBJECTS.items():
        if entry := manifest.get(key):
            file, copy = file_of(folder, entry), staging / name
            copy.touch(PRIVATE)
            refuse_store_file(file)
            shutil.copyfile(file, copy)
            verify(copy, entry, file)
            snapshots.check(copy, file)
    # Running servers must find today's tables at once, even in an older or an AideMemo backup.
    try:
        with Store(staging / OBJECTS["database"], progress=progress, back_up=False) as opened:
            return [notice.replace(str(staging), str(folder)) for notice in opened.take_notices()]
    except Unavailable as error:
        raise Unavailable(str(error).replace(str(staging), str(folder))) from None


def _purge_again(store: Path, ready: Path) -> list[str]:
    """Purge from the backup's copy what has been purged since it was made."""
    if not store.exists():
        return []
    try:
        purged, by_text = snapshots.fact_ids(store, purged=True), snapshots.purges(store)
    except Unavailable:
        return ["The old store cannot say what was purged; the backup may hold some of it."]
    purged = purged and purged & snapshots.fact_ids(ready, purged=False)
    if not (purged or by_text):
        return []
    operator, notices = Caller(operator=True), []
    with Store(ready) as opened:
        # First, since a text is read from the facts that still hold it.
        with opened.transfer.files.importing(operator, unwatched, dry_run=False) as job:
            for row in by_text:
                logged = Stamp(row["at"], ChangeAction.TEXT)
                job.staged.add(str(store), RowRecord(table="purges", values=row, logged=logged))
            notices += job.store().notices
        if purged:
            opened.upkeep.purge.facts(operator, sorted(purged))
            facts = plural(len(purged), "fact")
            notices.append(f"{facts} purged since the backup: purged in the restored store.")
    return notices


def _swap(store: Path, ready: Path, aside: Path, progress: Progress) -> list[Path]:
    """Put the copy in the store's place. Returns the sidecars that were moved away."""

    def keep_aside() -> None:
        draft = ready.with_name("previous")
        snapshots.snapshot(store, draft, partial(progress, "Keeping the old store"))
        snapshots.publish(draft, aside)

    if store.exists() and snapshots.can_overwrite(store, ready):
        snapshots.carry_fence_over(store, ready)
        snapshots.overwrite(store, ready, keep_aside, partial(progress, "Restoring"))
        return []
    sidecars = snapshots.move_with_sidecars(store, aside)
    snapshots.publish(ready, store)
    return sidecars
