"""Rows are only ever added. Of an entry's rows in one layer, the greatest id is the latest."""

import re
from collections.abc import Callable

from sqlalchemy import Index
from sqlmodel import Field, SQLModel
from ulid import ULID

from aidememo_store.base.change_names import ChangeKind
from aidememo_store.db.declarations import Export, Purge, RowExport, table_of
from aidememo_store.db.tables import Int64
from aidememo_store.repo.behavior import names


class BehaviorRow(SQLModel, table=True):
    """See `values.EntryRevision`."""

    __tablename__ = "am_behaviors"
    __table_args__ = (
        Index("ix_am_behaviors_entry", "source_id", "repo", "layer", "entry_id", "id"),
    )

    num: int = Field(primary_key=True, sa_type=Int64)
    id: str = Field(unique=True)
    source_id: str
    repo: str
    layer: str
    entry_id: str
    at: int = Field(sa_type=Int64)
    actor_id: str | None
    action: str
    text: str | None
    fork: str | None
    merge: str | None
    start: str | None
    tip: str | None


class KnownFingerprintRow(SQLModel, table=True):
    """Derived: the fingerprint of files that have these blob ids."""

    __tablename__ = "am_known_fingerprints"

    source_id: str = Field(primary_key=True)
    blobs: str = Field(primary_key=True)
    fingerprint: str = Field(primary_key=True)


def _like(pattern: str) -> Callable[[str], None]:
    def parse(text: str | None) -> None:
        if text is not None and not re.fullmatch(pattern, text):
            raise ValueError

    return parse


# These become file names and git's arguments.
_PARSERS: dict[str, Callable[[str], object]] = {
    "id": ULID.from_str,
    "repo": _like(r"\w[\w.-]{0,63}"),
    "layer": _like(f"|{names.BRANCH.pattern}"),
    "entry_id": _like(names.ENTRY_ID.pattern),
    "start": _like(names.COMMIT.pattern),
    "tip": _like(names.COMMIT.pattern),
}
known_fingerprints = table_of(
    KnownFingerprintRow, Export.DERIVED, Purge.KEEP, not_prose="blobs fingerprint"
)
behaviors = table_of(
    BehaviorRow,
    RowExport(("id",), ChangeKind.BEHAVIOR, synced=True, parsers=_PARSERS),
    Purge.REDACT,
    prose="repo layer entry_id text fork merge",
    not_prose="action start tip",
    noun="behavior revision",
    record_key=("repo", "entry_id"),
)
