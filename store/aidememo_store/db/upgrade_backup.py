"""The backup that is made before a store's format is upgraded."""

import glob
import shutil
from collections.abc import Callable
from hashlib import blake2b
from pathlib import Path

from aidememo_store.base.errors import Unavailable
from aidememo_store.base.files import PRIVATE
from aidememo_store.base.ids import new_id
from aidememo_store.base.location import Location
from aidememo_store.base.settings import home
from aidememo_store.db import snapshots
from aidememo_store.db.backup_manifest import MANIFEST, OBJECTS, write_manifest
from aidememo_store.db.original import archive_of
from aidememo_store.db.schema import FORMAT_VERSION

# It is in the folder until the upgrade has been committed.
_UNFINISHED = ".upgrading"


def folders(store: Location) -> list[Path]:
    """The store's upgrade backups on this machine, oldest first."""
    stem = _stem(store)
    return sorted(stem.parent.glob(f"{glob.escape(stem.name)}*"))


def create(store: Location, copy_to: Callable[[Path], None]) -> Path:
    """Make the backup, under the upgrade's lock. It replaces what an interrupted upgrade left."""
    this_format = f"{_stem(store)}{int(FORMAT_VERSION)}-"
    for earlier in folders(store):
        is_left_over = (earlier / _UNFINISHED).exists() or not (earlier / MANIFEST).exists()
        if is_left_over and str(earlier).startswith(this_format):
            discard(earlier)
    folder = Path(new_id(this_format))
    try:
        _fill(folder, store, copy_to)
    except (OSError, Unavailable) as error:
        discard(folder)
        cause = error.strerror if isinstance(error, OSError) else error
        raise Unavailable(
            f"{store} needs a backup in {folder.parent} before its format is upgraded, "
            f"and is unchanged: {cause}"
        ) from error
    return folder


def keep(folder: Path) -> None:
    (folder / _UNFINISHED).unlink()


def discard(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def _fill(folder: Path, store: Location, copy_to: Callable[[Path], None]) -> None:
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700)
    (folder / _UNFINISHED).touch(PRIVATE)
    # The store may be inside a checkout.
    (folder / ".gitignore").write_text("*\n", "utf-8")
    copy_to(folder / OBJECTS["database"])
    if isinstance(store, Path) and (archive := archive_of(store)).exists():
        snapshots.snapshot(archive, folder / OBJECTS["cold_database"], lambda *_: None)
    write_manifest(folder, new_id("backup-"), store)
    snapshots.publish(folder, folder)


def _stem(store: Location) -> Path:
    if isinstance(store, Path):
        return Path(f"{store.resolve()}.before-format-")
    address = blake2b(str(store).encode(), digest_size=4).hexdigest()
    return home() / "backups" / f"postgresql-{address}.before-format-"
