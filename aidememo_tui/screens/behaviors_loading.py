"""Which map the Behaviors screen shows, and all that it reads of it. It runs git."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from aidememo_store.base.caller import Caller
from aidememo_store.repo.behavior.checkout import USUAL_DEFAULTS, GitCheckout
from aidememo_store.repo.behavior.entries import living
from aidememo_store.repo.behavior.values import (
    BASE,
    Affected,
    EntryRevision,
    FlaggedEntry,
    MapConflict,
    MapLocation,
    MapSummary,
    Overlay,
)
from aidememo_store.repo.workspaces.values import Where
from aidememo_tui.background import command
from aidememo_tui.seat import Seat

_FRESH_SECONDS = 20
# Reading unasked takes at most one part in this many of the time.
_REST = 200


class MapRequest(NamedTuple):
    source_id: str | None
    repo: str
    layer: str | None = None
    """None follows the branch that is checked out."""


@dataclass(frozen=True)
class LoadedMap:
    caller: Caller
    where: Where
    place: MapLocation
    default_branch: str
    entries: list[FlaggedEntry]
    affected: Affected | None
    """None without a working tree."""
    overlays: list[Overlay]
    clashes: list[MapConflict]
    history: list[EntryRevision]
    now: int

    @property
    def branch(self) -> str | None:
        """Named in every write, so that it lands in the layer shown even after a `git switch`."""
        return None if self.place.detached else self.place.layer or self.default_branch

    @property
    def touched(self) -> dict[str, list[str]]:
        return self.affected.touched.entries if self.affected else {}

    def before(self, revision: EntryRevision) -> EntryRevision | None:
        own = revision.layer, revision.entry_id
        older = (one for one in self.history if one.id < revision.id)
        return next((one for one in older if (one.layer, one.entry_id) == own), None)

    def restorable(self, revision: EntryRevision) -> EntryRevision | None:
        """The revision, or the one that it took away."""
        candidates = revision, self.before(revision)
        return next((one for one in candidates if one and living(one.entry_id, one.text)), None)

    def command(self, *words: str, in_layer: bool = False) -> str:
        source, branch = self.place.source_id, self.branch if in_layer else None
        options = f"--repo={self.place.repo}", source and f"--source-id={source}"
        return command("behavior", *words, branch and f"--branch={branch}", *options)


def own_map(seat: Seat, directory: Path, maps: Sequence[MapSummary]) -> MapRequest | None:
    """Of the directory's repository. It may have no entry yet."""

    def under(source_id: str | None) -> MapRequest | None:
        repo = seat.store.repo.behavior.repo_of(seat.viewing(source_id).caller, Where(directory))
        return MapRequest(source_id, repo.key) if repo else None

    in_view = seat.caller.source_id
    if seat.home_source:
        return under(seat.home_source) if in_view in (None, seat.home_source) else None
    # This store gives a directory no source, so the map may be under any.
    known = [MapRequest(one.source_id, one.repo) for one in maps]
    found = map(under, dict.fromkeys(one.source_id for one in maps))
    return next((one for one in found if one in known), None) or under(in_view)


class MapLoader:
    """Every write to the store asks for a reload, but few of them are worth running git for."""

    def __init__(self, wanted: MapRequest | None = None) -> None:
        self._wanted = wanted
        self._maps: list[MapSummary] = []
        self._found: LoadedMap | None = None
        self._fresh_until = 0.0
        self._outdated = True

    def expire(self) -> None:
        self._outdated = True

    def read(self, seat: Seat, directory: Path) -> LoadedMap | None:
        """The same object as last time, unless a map changed or it is time to look at the files."""
        maps, started = seat.store.repo.behavior.maps(seat.caller), time.monotonic()
        if self._outdated or maps != self._maps or started > self._fresh_until:
            self._outdated, self._fresh_until = False, 0.0
            self._found, self._maps = _load(seat, directory, maps, self._wanted), maps
            took = time.monotonic() - started
            self._fresh_until = started + max(_FRESH_SECONDS, took * _REST)
        return self._found


def _load(
    seat: Seat, directory: Path, maps: Sequence[MapSummary], wanted: MapRequest | None
) -> LoadedMap | None:
    """Outside git, and unless one is wanted, the map that changed last."""
    if (wanted := wanted or own_map(seat, directory, maps)) is None:
        if not maps:
            return None
        latest = max(maps, key=lambda one: one.at)
        wanted = MapRequest(latest.source_id, latest.repo)
    behavior, caller = seat.store.repo.behavior, seat.viewing(wanted.source_id).caller
    where = Where(directory, wanted.repo)
    repo = behavior.repo_of(caller, where)
    top = repo.worktree if repo else None
    default = (GitCheckout(top).default if top else None) or USUAL_DEFAULTS[0]
    branch = default if wanted.layer == BASE else wanted.layer
    place, entries = behavior.show(caller, where, branch=branch)
    summary = next((one for one in maps if (one.source_id, one.repo) == wanted[:2]), None)
    has_overlays = summary and summary.branches
    return LoadedMap(
        caller,
        where,
        place,
        default,
        entries,
        behavior.affected(caller, where, branch=branch) if place.worktree else None,
        behavior.check(caller, where, offline=True).overlays if has_overlays else [],
        behavior.conflicts(caller, where) if summary and summary.conflicts else [],
        behavior.history(caller, where),
        seat.store.clock(),
    )
