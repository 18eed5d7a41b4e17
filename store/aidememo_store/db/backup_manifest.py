"""A backup's `manifest.json`, in AideMemo's layout."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from aidememo_store.base.documents import load_json, read_file
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.files import PRIVATE, replacing
from aidememo_store.base.location import Location
from aidememo_store.base.store_files import open_binary
from aidememo_store.base.text import quoted
from aidememo_store.base.times import system_clock
from aidememo_store.db import snapshots
from aidememo_store.db.cursors import MARKED, cursor_of

Manifest = dict[str, Any]

SCHEMA = 1
MANIFEST = "manifest.json"
OBJECTS = {"database": "wiki.sqlite", "cold_database": "wiki.cold.sqlite"}


def local_folder(address: str | Path) -> Path:
    # A path keeps only one of the two slashes.
    if scheme := re.match(r"([a-zA-Z][a-zA-Z0-9+]+):/", str(address)):
        raise InvalidInput(
            f"{scheme[1]}:// is not supported; use a local folder, and copy it with your own tools"
        )
    return Path(address).expanduser().absolute()


def write_manifest(folder: Path, backup_id: str, store: Location) -> Manifest:
    """Describe the copies that are in the folder."""
    head = snapshots.head(folder / OBJECTS["database"], MARKED)
    manifest: Manifest = {
        "schema": SCHEMA,
        "backup_id": backup_id,
        "created_at_ms": system_clock()(),
        "backend": "sqlite",
        "source_store": str(store),
        **{key: describe(folder / n) for key, n in OBJECTS.items() if (folder / n).exists()},
        "head": head and head[0],
        "cursor": head and cursor_of(head),
    }
    with replacing(folder / MANIFEST, PRIVATE) as out:
        out.write(json.dumps(manifest, indent=2) + "\n")
    return manifest


def describe(file: Path, form: str = "sqlite") -> Manifest:
    """A file's entry in a manifest. `form` is what the manifest calls the unpacked file."""
    return {"object": file.name, "compression": "none", **_measured(file, form)}


def _measured(file: Path, form: str) -> Manifest:
    with open_binary(file) as opened:
        digest, size = hashlib.file_digest(opened, "sha256").hexdigest(), opened.tell()
    measures = {"bytes": size, "sha256": digest}
    return {f"{name}_{key}": value for name in ("stored", form) for key, value in measures.items()}


def refuse_compressed(entry: Manifest, name: object) -> None:
    if (compression := entry.get("compression") or "none") != "none":
        raise InvalidInput(f"{name} is compressed with {quoted(str(compression))}: not supported")


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        inside = sorted(found.parent for found in folder.glob(f"backup-*/{MANIFEST}"))
        hint = f"; the newest one in it is {inside[-1]}" if inside else f": it has no {MANIFEST}"
        raise NotFound(f"{folder} is not a backup{hint}")
    try:
        manifest = load_json(read_file(path), path)
    except ValueError as error:
        raise InvalidInput(f"{path} is damaged: {error}") from None
    if not isinstance(manifest, dict) or not manifest.get("database"):
        raise InvalidInput(f"{path} is not the manifest of a backup")
    if manifest.get("schema") != SCHEMA:
        raise InvalidInput(f"{path} does not have schema {SCHEMA}; upgrade AideMemo Workbench")
    return manifest


def file_of(folder: Path, entry: object) -> Path:
    """The file that a part of the manifest describes."""
    name = entry.get("object") if isinstance(entry, dict) else None
    if not (isinstance(entry, dict) and isinstance(name, str) and Path(name).name == name):
        raise InvalidInput(f"{folder / MANIFEST} is damaged: it names no file of the backup")
    refuse_compressed(entry, name)
    if not (folder / name).is_file():
        raise NotFound(f"the backup is incomplete: {folder / name} is missing")
    return folder / name


def verify(copy: Path, entry: Manifest, name: Path, form: str = "sqlite") -> None:
    for key, value in _measured(copy, form).items():
        if entry.get(key) != value:
            raise InvalidInput(f"{name} is damaged: it does not match the manifest's {key}")
