from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from aidememo_store.base.limits import KIB
from aidememo_store.memory.sessions.values import Session

ADVISED_BYTES = 4 * KIB
LISTED_NOTES = 50


class Snapshot(NamedTuple):
    """A working tree at one moment."""

    worktree: Path
    branch: str | None
    """None on a detached HEAD."""
    head: str | None
    """None before the first commit."""
    dirty: Mapping[str, str]
    """Each modified or untracked path, with a fingerprint of what it held."""
    unlisted: int = 0
    """Dirty paths beyond those."""


class NoteAddress(NamedTuple):
    source_id: str | None
    repo: str
    topic: str

    @property
    def name(self) -> str:
        return f"{self.repo}/{self.topic}"


@dataclass(frozen=True, slots=True)
class Note:
    """One version of a note."""

    id: str
    address: NoteAddress
    text: str
    actor_id: str | None
    saved_at: int
    snapshot: Snapshot | None
    version: int
    versions: int
    session_id: str | None
    removed: bool


class SavedNote(NamedTuple):
    note: Note
    changed: bool
    notices: list[str]


@dataclass(frozen=True, slots=True)
class Drift:
    """What has happened in a working tree since a note was saved."""

    now: Snapshot
    new_commits: int = 0
    commits: list[str] = field(default_factory=list)
    """The latest of those, each as its short hash and subject."""
    lost_commits: int = 0
    """In the history at the save, and not in today's."""
    unknown_commit: bool = False
    """This checkout lacks the commit of the save."""
    became_dirty: list[str] = field(default_factory=list)
    became_clean: list[str] = field(default_factory=list)
    changed_again: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    """With `renamed`, of the paths under `Files:`."""
    renamed: dict[str, str] = field(default_factory=dict)


class Approvals(NamedTuple):
    """What the writer says that the user asked for. Nothing here acts on it."""

    claim: str
    same_repo: bool | None
    """None when it cannot be told, and so for `same_branch`."""
    same_branch: bool | None


@dataclass(frozen=True, slots=True)
class ResumedNote:
    note: Note
    drift: Drift | None
    unread: str | None
    """Why there is no drift."""
    read_elsewhere: bool
    """The working tree that was read is not the caller's."""
    saved_elsewhere: bool
    """The note was saved in another working tree than the one that was read."""
    approvals: Approvals | None
    session: Session | None
