"""Notes as files: `<repo>/<topic>.md` and `<topic>.prev.md`, each dated by its mtime."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from aidememo_store.base.caller import Caller, all_of
from aidememo_store.base.copies import note_written
from aidememo_store.base.errors import InvalidInput, StoreError, Unavailable
from aidememo_store.base.files import PRIVATE, replacing
from aidememo_store.base.ids import id_at
from aidememo_store.base.limits import FACT_BYTES, KIB
from aidememo_store.base.redaction import Redactor
from aidememo_store.base.store_files import read_text
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.repo.notes.locating import PREVIOUS_SUFFIX
from aidememo_store.repo.notes.purging import digest, rows_at
from aidememo_store.repo.notes.rows import append, history_at, latest
from aidememo_store.repo.notes.service import Notes, cleaned
from aidememo_store.repo.notes.tables import NoteAction, notes
from aidememo_store.repo.notes.values import Note, NoteAddress
from aidememo_store.repo.workspaces.repos import find_repo
from aidememo_store.repo.workspaces.values import Where


class NoteFile(NamedTuple):
    text: str
    at: int


class NoteFolders:
    """`store.repo.notes.folders`: exports notes to files, and imports them."""

    def __init__(self, db: Database, service: Notes) -> None:
        self._db = db
        self._notes = service

    def export(
        self, caller: Caller, where: Where | None, folder: Path, force: bool = False
    ) -> list[Path]:
        """Writes the listed notes, each with the version before it."""
        caller.refuse_bound("export")
        listed = self._notes.newest(caller, where)
        histories = (self._notes.history(caller, note.address) for note in listed)
        return _write_files(folder.expanduser(), filter(None, histories), force)

    def take_in(
        self,
        caller: Caller,
        directory: Path | None,
        filed: Mapping[NoteAddress, Sequence[NoteFile]],
        dry_run: bool,
    ) -> int:
        """Import notes that were read from files. Returns how many versions were new."""
        repo = find_repo(self._db, caller, Where(directory)) if directory else None
        if repo and not dry_run and any(address[:2] == repo[:2] for address in filed):
            # From here on, a namesake of the importer's repository cannot take these for its own.
            find_repo(self._db, caller, Where(directory), keep=True)
        with self._db.write() as tx:
            return sum(_take_in(tx, caller, *one, dry_run) for one in filed.items())


def read_file(path: Path, redactor: Redactor) -> NoteFile:
    try:
        if not path.is_file():
            raise InvalidInput("not a file")
        if (status := path.stat()).st_size > 2 * FACT_BYTES:
            raise InvalidInput(f"over the limit of {FACT_BYTES // KIB} KiB")
        text = read_text(path)
    except UnicodeError:
        raise InvalidInput("not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise InvalidInput(f"cannot read it: {error.strerror}") from None
    return NoteFile(cleaned(text, redactor), status.st_mtime_ns // 1_000_000)


def _take_in(
    tx: Transaction, caller: Caller, address: NoteAddress, filed: Sequence[NoteFile], dry_run: bool
) -> int:
    """Adds those of a note's files, oldest first, that are new here. Returns how many."""
    history = history_at(tx, all_of(address.source_id), address)
    rows = rows_at(tx, address, "id", "action", "text")
    known = {text for _, action, text in rows if action == NoteAction.SAVE}
    erased = {text for _, action, text in rows if action == NoteAction.ERASED}
    purge_id = max((id_ for id_, action, _ in rows if action == NoteAction.PURGE), default="")
    current, added = latest(tx, history) if history.versions else None, 0
    for place, (text, at) in enumerate(filed):
        # A copied folder has new times, which must not put the earlier version last.
        at = max(min(at, filed[-1].at, tx.now) - (len(filed) - 1 - place), 0)
        id_ = id_at(at, of=(*address, text))
        before = filed[place - 1].text if place else None
        went_back = current and current.text == before != text and at > current.saved_at
        is_known = before == text or (text in known and not went_back)
        is_purged = id_ < purge_id or digest(text) in erased
        if is_known or is_purged or tx.has(notes, id=id_):
            continue
        if not dry_run:
            nobody = replace(caller, actor_id=None, person=None)
            append(tx, nobody, history, NoteAction.SAVE, text, id_=id_)
        added += 1
    return added


def _write_files(folder: Path, histories: Iterable[Sequence[Note]], force: bool) -> list[Path]:
    """Write notes as files; unless forced, none if that would lose a text that the store lacks."""
    planned: dict[Path, Note] = {}
    for history in histories:
        _, repo, topic = history[-1].address
        for note, suffix in zip(reversed(history), ("", PREVIOUS_SUFFIX), strict=False):
            if (path := folder / repo / f"{topic}{suffix}.md") in planned:
                raise InvalidInput(f"two sources have {note.address.name}; export one at a time")
            if not force and os.path.lexists(path) and not _is_among(path, history):
                raise InvalidInput(f"{path} holds another text; import it first, or give --force")
            planned[path] = note
    try:
        for path, note in planned.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path, PRIVATE) as file:
                file.write(f"{note.text}\n")
            note_written(path)
            os.utime(path, ns=(note.saved_at * 1_000_000,) * 2)
    except OSError as error:
        raise Unavailable(f"cannot write {error.filename}: {error.strerror}") from None
    return list(planned)


def _is_among(path: Path, history: Sequence[Note]) -> bool:
    try:
        return read_file(path, Redactor()).text in {note.text for note in history}
    except StoreError:
        return False
