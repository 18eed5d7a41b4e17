"""What the behavior map returns. This module imports no database code."""

from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Literal, NamedTuple

from aidememo_store.base.errors import Conflict
from aidememo_store.base.limits import KIB

Flag = Literal["conflict", "invalid", "broken", "stale", "drift", "unverified"]
OverlayState = Literal["open", "merged", "closed", "gone", "unknown"]

TOP = "./"
"""The top of the repository, as a folder that an anchor may lie in."""
BASE = ""
"""The layer of the default branch. Any other layer is named by its branch."""
MAX_ANCHORS = 3
BODY_BYTES = 1200
ENTRY_BYTES = 16 * KIB
AREA_ENTRIES = 15
SUMMARY_LENGTH = 90
HASH_LENGTH = 12


def hash_of(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:HASH_LENGTH]


def layer_name(layer: str) -> str:
    return f"branch:{layer}" if layer else "base"


def with_header(entry_id: str, layer: str, read: str, flags: tuple[Flag, ...], text: str) -> str:
    """`text`, under the line that tells a later save which version was `read`."""
    fields = f"id={entry_id} layer={layer_name(layer)} hash={hash_of(read)}"
    return f"<!-- behavior-map {fields} flags={','.join(flags) or 'none'} -->\n{text}"


def template(entry_id: str) -> str:
    return (
        f"---\nid: {entry_id}\nstatus: unverified  # or verified, with verified_date: YYYY-MM-DD\n"
        "anchors:  # 1 to 3 of path, path::symbol and dir/\n  - \n"
        "verify:  # a command, or judgment: what to look at\n---\n"
        "Trigger: \nExpect: \nMust not: \nGotchas: \n"
    )


class Anchor(NamedTuple):
    path: str
    """From the top of the repository. A directory's ends with a slash."""
    symbol: str | None = None

    @property
    def is_directory(self) -> bool:
        return self.path.endswith("/")

    def __str__(self) -> str:
        return f"{self.path}::{self.symbol}" if self.symbol else self.path


@dataclass(frozen=True, kw_only=True)
class MapEntry:
    id: str
    text: str
    """As it is stored: front matter and body."""
    status: str
    anchors: tuple[Anchor, ...]
    verify: str
    verified_date: str | None
    states: tuple[str, ...]
    fingerprint: str | None
    body: str
    sections: dict[str, str]
    """Of the body, by label: Trigger, Expect, Must not and Gotchas."""
    problems: tuple[str, ...]
    """Only an imported entry can have any."""

    @property
    def area(self) -> str:
        return self.id.partition("/")[0]

    @property
    def hash(self) -> str:
        return hash_of(self.text)

    @property
    def expect(self) -> str:
        return self.sections.get("Expect", "")


class FlaggedEntry(NamedTuple):
    """An entry as a branch sees it."""

    entry: MapEntry
    layer: str
    flags: tuple[Flag, ...]
    reasons: tuple[str, ...]
    """A line for each flag but `unverified`."""
    at: int
    actor_id: str | None

    @property
    def document(self) -> str:
        """What to edit and hand to `save`."""
        text = self.entry.text
        return with_header(self.entry.id, self.layer, text, self.flags, text)


class MapLocation(NamedTuple):
    source_id: str | None
    repo: str
    worktree: Path | None
    layer: str
    """What is read on top of the base, and written."""
    detached: bool
    """A write must name its branch."""

    @property
    def unchecked(self) -> tuple[Flag, ...]:
        return () if self.worktree else ("broken", "stale")

    @property
    def notices(self) -> list[str]:
        missing = f"No working tree of {self.repo} is known here: broken and stale are unchecked."
        return [missing] if self.unchecked else []


class MapListing(NamedTuple):
    place: MapLocation
    entries: list[FlaggedEntry]
    """By id."""


class Touched(NamedTuple):
    """What some paths mean to the map. Paths are from the top of the repository."""

    entries: dict[str, list[str]]
    """The entries anchored to one of the paths, with those paths."""
    areas: dict[str, list[MapEntry]]
    """The areas that own one of the paths, with all of their entries."""
    unclaimed: dict[str, list[str]]
    """The paths that no area owns, by their directory: `src/cart/`, or `./` for the top."""
    mapped: bool
    """Whether the repository has any entry."""


class Affected(NamedTuple):
    place: MapLocation
    since: str | None
    """The commit that was compared with, if any."""
    paths: list[str]
    touched: Touched
    entries: list[FlaggedEntry]
    """Those anchored to a path."""
    neighbours: list[FlaggedEntry]
    """The rest of their areas."""


class Overlay(NamedTuple):
    branch: str
    entries: list[str]
    conflicts: list[str]
    state: OverlayState
    reason: str

    @property
    def needs_attention(self) -> bool:
        return bool(self.conflicts) or self.state in ("merged", "closed", "gone")


class MapCheck(NamedTuple):
    place: MapLocation
    total: int
    flagged: list[FlaggedEntry]
    crowded: dict[str, int]
    """The areas with more than `AREA_ENTRIES`."""
    overlays: list[Overlay]
    """All of them, open ones too."""
    notices: list[str]

    @property
    def ok(self) -> bool:
        waiting = any(one.needs_attention for one in self.overlays)
        return not (self.flagged or self.crowded or waiting)


class MapConflict(NamedTuple):
    """An entry that could not be promoted. A text is None where there is no such entry."""

    branch: str
    entry_id: str
    base: str | None
    fork: str | None
    """The base, when the branch first changed the entry."""
    theirs: str | None
    """The branch's."""
    merged: str
    """With git's markers."""

    def draft(self, text: str | None = None) -> str:
        """What to edit and hand to `resolve`, which refuses it if the base changes meanwhile."""
        return with_header(self.entry_id, BASE, self.base or "", ("conflict",), text or self.merged)


class SavedEntry(NamedTuple):
    entry_id: str
    layer: str
    entry: MapEntry | None
    """None after a removal."""
    changed: bool
    notices: list[str]


class Promoted(NamedTuple):
    branch: str
    copied: list[str]
    merged: list[str]
    """These are now unverified."""
    removed: list[str]
    conflicts: list[str]


class EntryRevision(NamedTuple):
    """An entry in one layer, after one change."""

    id: str
    layer: str
    entry_id: str
    at: int
    actor_id: str | None
    action: str
    text: str | None
    """None once the layer no longer holds the entry."""
    fork: str | None = None
    merge: str | None = None
    """Set while a conflict waits."""
    start: str | None = None
    """The commit at which the branch started."""
    tip: str | None = None
    """The branch's commit at the time."""


class MapSummary(NamedTuple):
    source_id: str | None
    repo: str
    entries: int
    """In the base."""
    branches: list[str]
    conflicts: int
    at: int


class ExportedMap(NamedTuple):
    folder: Path
    entries: int
    written: int
    deleted: int
    notices: list[str]


class StaleRead(Conflict):
    """A save that did not start from the entry as it is now."""

    def __init__(self, message: str, changes: str = "", header: str | None = None) -> None:
        super().__init__(message)
        self.changes = changes
        """A diff from the version that was read, or else from the refused text, to the present."""
        self.header = header
        """The first line for another try, once the changes are taken in."""
