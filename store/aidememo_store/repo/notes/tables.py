"""Rows are only ever added, except that a purge blanks them. The greatest id is the latest."""

import json
import re
from enum import StrEnum

from sqlalchemy import Index
from sqlmodel import Field, SQLModel
from ulid import ULID

from aidememo_store.base.change_names import ChangeKind
from aidememo_store.db.declarations import Purge, RowExport, table_of
from aidememo_store.db.tables import Int64
from aidememo_store.repo.checkouts.identity import as_name, decoded


class NoteAction(StrEnum):
    SAVE = "save"
    LINK = "link"
    REMOVE = "remove"
    RESTORE = "restore"
    PURGE = "purge"
    """It hides every earlier row of the note, also those that arrive later."""
    ERASED = "erased"
    """What a purge leaves of a row: its id, and a digest in place of its text."""


class _Snapshotted(SQLModel):
    worktree: str | None
    """Percent-encoded, as a checkout's path is. None if git was not read."""
    branch: str | None
    head: str | None
    dirty: str | None
    """A JSON object of paths and fingerprints."""
    unlisted: int | None = Field(sa_type=Int64)


class NoteRow(_Snapshotted, table=True):
    """A version of a note, or another step in its life. Its time is that of its id."""

    __tablename__ = "am_notes"
    __table_args__ = (Index("ix_am_notes_topic", "topic", "source_id"),)

    num: int = Field(primary_key=True, sa_type=Int64)
    id: str = Field(unique=True)
    source_id: str = Field(index=True)
    repo: str
    topic: str
    action: str
    actor_id: str | None
    session_id: str | None
    text: str


class SessionStartRow(_Snapshotted, table=True):
    """The working tree as a session found it."""

    __tablename__ = "am_session_starts"

    session_id: str = Field(primary_key=True)
    source_id: str


def _require(holds: object) -> None:
    if not holds:
        raise ValueError


def _check_name(name: str) -> None:
    """Refuse a name that is unsafe as a file name, which an export makes of it."""
    _require(name and name == as_name(name))


def _check_dirty(text: str) -> None:
    paths = json.loads(text)
    _require(isinstance(paths, dict) and all(type(mark) is str for mark in paths.values()))
    "".join(paths).encode()


_SNAPSHOT = {
    "worktree": lambda path: _require("\0" not in decoded(path)),
    # It is handed to git.
    "head": lambda head: _require(re.fullmatch("[0-9a-f]{40,64}", head)),
    "dirty": _check_dirty,
}
_NOTE = {
    "id": lambda id_: _require(ULID.from_str(id_).datetime.year < 9000),
    "action": NoteAction,
    "repo": _check_name,
    "topic": _check_name,
}

notes = table_of(
    NoteRow,
    RowExport(("id",), ChangeKind.NOTE, synced=True, parsers=_NOTE | _SNAPSHOT),
    Purge.REDACT,
    prose="repo topic text worktree branch dirty",
    not_prose="head action session_id",
    noun="note version",
    record_key=("repo", "topic"),
)
session_starts = table_of(
    SessionStartRow,
    RowExport(("session_id",), parsers=_SNAPSHOT),
    Purge.REDACT,
    prose="worktree branch dirty",
    not_prose="head session_id",
    of_session=True,
)
