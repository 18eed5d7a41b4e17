"""`store.transfer.branches`: segments of the log, passed around as files in AideMemo's layout."""

import json
import re
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from aidememo_store.base.bulk import collector_paused
from aidememo_store.base.caller import Caller
from aidememo_store.base.copies import note_written
from aidememo_store.base.documents import parse_json, read_file
from aidememo_store.base.errors import InvalidInput, NotFound, Unavailable
from aidememo_store.base.files import replacing
from aidememo_store.base.ids import new_id
from aidememo_store.base.progress import Progress, unwatched
from aidememo_store.base.store_files import open_binary
from aidememo_store.base.text import quoted
from aidememo_store.db.backup_manifest import (
    describe,
    local_folder,
    read_manifest,
    refuse_compressed,
    verify,
)
from aidememo_store.db.cursors import place_of
from aidememo_store.db.database import Database
from aidememo_store.db.snapshots import publish
from aidememo_store.db.transaction import Transaction
from aidememo_store.transfer.import_job import importing
from aidememo_store.transfer.inputs import read_lines
from aidememo_store.transfer.reading import Json
from aidememo_store.transfer.selection import withheld_notices
from aidememo_store.transfer.streaming import stream
from aidememo_store.transfer.values import KINDS, Merged, Pushed, export_notices

_NAME = re.compile(r"(?!\.+$)[A-Za-z0-9._-]{1,128}")
_MANIFEST = ".manifest.json"
_FORM = "payload"


class Branches:
    def __init__(self, db: Database) -> None:
        self._db = db

    @collector_paused()
    def push(
        self,
        caller: Caller,
        destination: str | Path,
        branch: str,
        base: str | Path | None = None,
        progress: Progress = unwatched,
    ) -> Pushed:
        """Write a segment with the caller's view, or what has changed in it since the backup
        `base`. If the branch has an equal segment already, that one is returned."""
        caller.refuse_bound("push a branch")
        # Whoever can read the folder reads the segment, and is the operator of their own store.
        view = caller.view.own.public
        top, segment_id = local_folder(destination), new_id()
        folder = top / "branches" / _checked(branch) / "segments"
        backup = read_manifest(local_folder(base)) if base else None
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=".unfinished-", dir=folder) as scratch:
                draft = Path(scratch, f"{segment_id}.jsonl")
                with self._db.read() as tx, draft.open("w", encoding="utf-8", newline="") as file:
                    after = _place_of_base(tx, backup) if backup else 0
                    counts, cursor = stream(tx, view, file.write, after or 0, 0, progress)
                    withheld = withheld_notices(tx, view, "they never travel in a branch")
                manifest = {
                    "schema": 1,
                    "branch_id": branch,
                    "segment_id": segment_id,
                    "created_at_ms": tx.now,
                    "base_backup_id": backup and backup.get("backup_id"),
                    "export_mode": "since_base" if after else "full",
                    "end_cursor": cursor,
                    "records": sum(counts[kind] for kind in KINDS),
                    **describe(draft, _FORM),
                }
                path = _equal_segment(folder, manifest) or _publish(draft, folder, manifest)
        except OSError as error:
            raise Unavailable(f"cannot write in {folder}: {error.strerror}") from None
        note_written(folder)
        notices = export_notices(counts, view) + withheld
        if after is None:
            notices.append("This store does not descend from that backup, so all of it was pushed.")
        return Pushed(_read(path), top, path, notices)

    def merge(
        self,
        caller: Caller,
        source: str | Path,
        branch: str | None = None,
        progress: Progress = unwatched,
    ) -> Merged:
        """Import every segment of one branch, or of all. A damaged one stops it before it
        starts."""
        top = local_folder(source)
        pattern = f"branches/{_checked(branch) if branch else '*'}/segments/*{_MANIFEST}"
        if not (manifests := sorted(top.glob(pattern))):
            raise NotFound(f"{top} holds no {f'branch {quoted(branch)}' if branch else 'branches'}")
        try:
            segments = list(map(_verified, manifests))
            with importing(self._db, caller, progress) as job:
                for segment in segments:
                    with open_binary(segment) as file:
                        name = str(segment.relative_to(top))
                        read_lines(job, file, name, where=f"{name}, ")
                return Merged(top, len(segments), job.store(keep_ids=True))
        except OSError as error:
            raise Unavailable(f"cannot read {error.filename}: {error.strerror}") from None


def _checked(branch: str) -> str:
    if not _NAME.fullmatch(branch):
        raise InvalidInput(f"branch {quoted(branch)} must be letters, digits, '.', '-' or '_'")
    return branch


def _place_of_base(tx: Transaction, backup: Json) -> int | None:
    """The change at which a backup was made. One of AideMemo's comes before all of ours."""
    return place_of(tx, str(backup["cursor"])) if backup.get("cursor") else 0


def _read(manifest: Path) -> Json:
    try:
        return parse_json(read_file(manifest))
    except InvalidInput as error:
        raise InvalidInput(f"{manifest} is damaged: {error}") from None


def _equal_segment(folder: Path, manifest: Json) -> Path | None:
    for path in sorted(folder.glob(f"*{_MANIFEST}"), reverse=True)[:1]:
        with suppress(InvalidInput):
            if _read(path).get("stored_sha256") == manifest["stored_sha256"] and _verified(path):
                return path
    return None


def _publish(draft: Path, folder: Path, manifest: Json) -> Path:
    """Put a segment in place. Its manifest comes last, since a merge takes none without one."""
    publish(draft, folder / draft.name)
    with replacing(path := folder / f"{draft.stem}{_MANIFEST}") as file:
        file.write(json.dumps(manifest, indent=2) + "\n")
    return path


def _verified(path: Path) -> Path:
    """Check the segment that a manifest describes, and return its path."""
    manifest = _read(path)
    if manifest.get("schema") != 1:
        raise InvalidInput(f"{path} does not have schema 1; upgrade AideMemo Workbench")
    refuse_compressed(manifest, path)
    segment = path.parent / Path(str(manifest.get("object"))).name
    if not segment.is_file():
        raise InvalidInput(f"{segment} is missing, although its manifest is there")
    verify(segment, manifest, segment, _FORM)
    return segment
