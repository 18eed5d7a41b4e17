"""`store.repo.behavior`. A `branch` chooses the layer; by default, the checked-out one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from aidememo_store.base import limits
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.imported import ImportReport
from aidememo_store.base.settings import Settings
from aidememo_store.base.text import one_line, quoted
from aidememo_store.base.times import to_datetime
from aidememo_store.db.database import Database
from aidememo_store.repo.behavior import names, ownership, promoting, revisions, writing
from aidememo_store.repo.behavior.branch_states import BranchStates
from aidememo_store.repo.behavior.entries import rendered
from aidememo_store.repo.behavior.flags import flagged
from aidememo_store.repo.behavior.locating import MapLocator, repo_at
from aidememo_store.repo.behavior.values import (
    AREA_ENTRIES,
    BASE,
    Affected,
    EntryRevision,
    ExportedMap,
    FlaggedEntry,
    MapCheck,
    MapConflict,
    MapListing,
    MapSummary,
    Promoted,
    SavedEntry,
    Touched,
    with_header,
)
from aidememo_store.repo.workspaces.values import Repo, Where

_PACKET_BYTES = 6 * limits.KIB


class BehaviorMaps:
    def __init__(self, db: Database, settings: Settings) -> None:
        self._db = db
        self._settings = settings

    def maps(self, caller: Caller) -> list[MapSummary]:
        """List the maps in view. Read one as its source, with `Where(directory, repo)`."""
        with self._db.read() as tx:
            return list(revisions.summaries(tx, caller.view))

    def show(
        self, caller: Caller, where: Where, name: str | None = None, *, branch: str | None = None
    ) -> MapListing:
        """The whole map, or the area or the entry with this name."""
        locator = MapLocator(self._db, caller, where, branch)
        layers = locator.layers()
        seen = layers.seen_from(locator.place.layer)
        if name := (name or "").strip().lower().rstrip("/"):
            known = [entry for entry, _ in seen]
            if not (seen := [one for one in seen if name in (one[0].id, one[0].area)]):
                area = name.partition("/")[0]
                near = [one.id for one in known if one.area == area] or {e.area for e in known}
                others = f"; it has {one_line(', '.join(sorted(near)), 300)}" if near else ""
                raise NotFound(f"the map of {locator.repo} has no {quoted(name)}{others}")
        return MapListing(locator.place, flagged(locator, layers, seen))

    def get(
        self, caller: Caller, where: Where, entry_id: str, *, branch: str | None = None
    ) -> FlaggedEntry:
        return self.show(caller, where, names.entry_id(entry_id), branch=branch).entries[0]

    def save(
        self,
        caller: Caller,
        where: Where,
        entry_id: str,
        document: str,
        *,
        branch: str | None = None,
        force: bool = False,
        rebased: bool = False,
    ) -> SavedEntry:
        """Save an entry. Raises `StaleRead` unless an edit began from its current `document`."""
        locator = MapLocator(self._db, caller, where, branch, keep=True)
        return writing.save(locator, names.entry_id(entry_id), document, force, rebased)

    def confirm(
        self,
        caller: Caller,
        where: Where,
        entry_id: str,
        *,
        branch: str | None = None,
        seen: FlaggedEntry | None = None,
    ) -> SavedEntry:
        """Record that an entry was verified today and still holds as it is written. Raises
        `StaleRead` if it is no longer as it was `seen`."""
        found = seen or self.get(caller, where, entry_id, branch=branch)
        if faults := [flag for flag in ("invalid", "broken") if flag in found.flags]:
            why = "; ".join(found.reasons)
            raise InvalidInput(f"{found.entry.id} is {faults[0]}: {why}; correct it and save it")
        today = to_datetime(self._db.clock()).astimezone(self._settings.zone()).date().isoformat()
        text = rendered(replace(found.entry, status="verified", verified_date=today))
        document = with_header(found.entry.id, found.layer, found.entry.text, (), text)
        return self.save(caller, where, entry_id, document, branch=branch)

    def remove(
        self, caller: Caller, where: Where, entry_id: str, *, branch: str | None = None
    ) -> SavedEntry:
        return writing.remove(MapLocator(self._db, caller, where, branch), names.entry_id(entry_id))

    def touched(self, caller: Caller, where: Where, paths: Sequence[str]) -> Touched:
        """The entries and areas that paths touch: `affected` without the costly flags."""
        locator = MapLocator(self._db, caller, where)
        layers = locator.layers()
        seen = layers.seen_from(locator.place.layer if layers.branches else BASE)
        changed = ownership.from_top(locator, paths)
        return ownership.touched_by([entry for entry, _ in seen], changed)

    def affected(
        self,
        caller: Caller,
        where: Where,
        paths: Sequence[str] = (),
        *,
        since: str | None = None,
        branch: str | None = None,
    ) -> Affected:
        """The entries that paths touch, with flags; by default, the branch's changed paths."""
        if paths and since:
            raise InvalidInput("give paths or since, not both")
        locator = MapLocator(self._db, caller, where, branch)
        if not (changed := ownership.from_top(locator, paths)):
            since, changed = locator.working_tree("listing changes").changes(since)
        layers = locator.layers()
        seen = layers.seen_from(locator.place.layer)
        touched = ownership.touched_by([entry for entry, _ in seen], changed)
        found = flagged(locator, layers, [one for one in seen if one[0].area in touched.areas])
        hit = [one for one in found if one.entry.id in touched.entries]
        rest = [one for one in found if one.entry.id not in touched.entries]
        return Affected(locator.place, since, changed, touched, hit, rest)

    def touched_text(self, caller: Caller, where: Where, since: str | None = None) -> str:
        """For a packet: the entries that the changes since a commit touch, as plain text."""
        if (repo := repo_at(self._db, caller, where)) is None or repo.worktree is None:
            return ""
        found = self.affected(caller, where, since=since).entries
        blocks: list[str] = []
        for one in found:
            flags = f" [{', '.join(one.flags)}]" if one.flags else ""
            parts = {**one.entry.sections, "Verify": one.entry.verify}
            lines = (f"  {label}: {one_line(text, 400)}" for label, text in parts.items())
            block = "\n".join([one.entry.id + flags, *lines])
            if len("\n".join([*blocks, block]).encode()) > _PACKET_BYTES:
                left = len(found) - len(blocks)
                blocks.append(f"{left} more: 'aidememo behavior affected' lists them.")
                break
            blocks.append(block)
        return "\n".join(blocks)

    def check(
        self, caller: Caller, where: Where, *, branch: str | None = None, offline: bool = False
    ) -> MapCheck:
        """Report flagged entries and overlays. Unless `offline`, `gh` may take 15 seconds."""
        locator = MapLocator(self._db, caller, where, branch)
        layers, states = locator.layers(), BranchStates(locator, offline)
        found = flagged(locator, layers, layers.seen_from(locator.place.layer))
        sizes = Counter(one.entry.area for one in found)
        crowded = {area: size for area, size in sizes.items() if size > AREA_ENTRIES}
        overlays = [states.overlay(layers.of(name)) for name in layers.branches]
        notices = locator.place.notices + states.notices
        with_flags = [one for one in found if one.flags]
        return MapCheck(locator.place, len(found), with_flags, crowded, overlays, notices)

    def promote(
        self,
        caller: Caller,
        where: Where,
        branch: str,
        *,
        force: bool = False,
        offline: bool = False,
    ) -> Promoted:
        locator = MapLocator(self._db, caller, where)
        layer = locator.overlay_of(names.branch_name(branch))
        return promoting.promote(locator, layer, force, offline)

    def conflicts(self, caller: Caller, where: Where) -> list[MapConflict]:
        return promoting.waiting_conflicts(MapLocator(self._db, caller, where).layers())

    def resolve(
        self,
        caller: Caller,
        where: Where,
        branch: str,
        entry_id: str,
        document: str,
        *,
        force: bool = False,
    ) -> SavedEntry:
        """Settle a conflict with this document. One with `status: removed` removes the entry."""
        locator = MapLocator(self._db, caller, where)
        branch = locator.overlay_of(names.branch_name(branch))
        return promoting.resolve(locator, branch, names.entry_id(entry_id), document, force)

    def drop(
        self, caller: Caller, where: Where, branch: str, entry_id: str | None = None
    ) -> list[str]:
        """Discard an overlay or one of its entries. Returns their ids."""
        chosen = None if entry_id is None else names.entry_id(entry_id)
        locator = MapLocator(self._db, caller, where)
        return promoting.drop(locator, locator.overlay_of(names.branch_name(branch)), chosen)

    def history(
        self, caller: Caller, where: Where, entry_id: str | None = None
    ) -> list[EntryRevision]:
        """The revisions of one entry or of all, in every layer, newest first."""
        locator = MapLocator(self._db, caller, where)
        return locator.history(names.entry_id(entry_id) if entry_id else None)

    def restore(self, caller: Caller, where: Where, revision_id: str) -> SavedEntry:
        """Put a revision back in its layer. The end of its id is enough."""
        return writing.restore(MapLocator(self._db, caller, where), revision_id)

    def export(
        self, caller: Caller, where: Where, destination: Path, *, force: bool = False
    ) -> ExportedMap:
        """Write the map to `destination/REPO/`. Only `force` replaces files that others wrote."""
        from aidememo_store.repo.behavior import exporting

        return exporting.export(MapLocator(self._db, caller, where), destination, force)

    def take_in(
        self,
        caller: Caller,
        where: Where,
        arriving: Sequence[EntryRevision],
        *,
        dry_run: bool = False,
    ) -> ImportReport:
        """Import entries that the importer has checked and redacted."""
        from aidememo_store.repo.behavior import importing

        locator = MapLocator(self._db, caller, where, keep=not dry_run)
        return importing.take_in(locator, arriving, dry_run)

    def repo_of(self, caller: Caller, where: Where) -> Repo | None:
        """The repository that `where` points at. None outside git, unless a key is named."""
        return repo_at(self._db, caller, where) if any(where) else None
