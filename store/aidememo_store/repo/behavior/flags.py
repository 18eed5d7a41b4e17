"""What is wrong with entries."""

from collections.abc import Iterator, Sequence

from aidememo_store.repo.behavior.entries import living, same
from aidememo_store.repo.behavior.files import AnchoredFiles
from aidememo_store.repo.behavior.fingerprints import Fingerprints
from aidememo_store.repo.behavior.locating import MapLocator
from aidememo_store.repo.behavior.revisions import Layers
from aidememo_store.repo.behavior.values import BASE, EntryRevision, Flag, FlaggedEntry, MapEntry


def flagged(
    site: MapLocator, layers: Layers, seen: Sequence[tuple[MapEntry, EntryRevision]]
) -> list[FlaggedEntry]:
    anchors = {anchor for entry, _ in seen for anchor in entry.anchors}
    files = AnchoredFiles(site.checkout, anchors) if site.checkout else None
    verified = [entry for entry, _ in seen if entry.status == "verified"]
    stale = Fingerprints(files).stale_among(site, verified) if files else set()
    clashes = {one.entry_id: one.layer for one in layers if one.merge is not None}
    found = []
    for entry, revision in seen:
        reasons = dict(
            _reasons(entry, revision, layers, files, clashes.get(entry.id), entry.id in stale)
        )
        flags: tuple[Flag, ...] = tuple(reasons)
        if entry.status == "unverified":
            flags += ("unverified",)
        why = tuple(reasons.values())
        found.append(
            FlaggedEntry(entry, revision.layer, flags, why, revision.at, revision.actor_id)
        )
    return found


def _reasons(
    entry: MapEntry,
    revision: EntryRevision,
    layers: Layers,
    files: AnchoredFiles | None,
    clash: str | None,
    is_stale: bool,
) -> Iterator[tuple[Flag, str]]:
    if clash:
        yield "conflict", f"the version from {clash} waits to be resolved"
    if entry.problems:
        yield "invalid", "; ".join(entry.problems)
    if files and (faults := list(filter(None, map(files.fault, entry.anchors)))):
        yield "broken", "; ".join(faults)
    if is_stale:
        yield "stale", f"its files changed after it was verified on {entry.verified_date}"
    if revision.layer and not same(layers.entry(BASE, entry.id), living(entry.id, revision.fork)):
        yield "drift", "the base changed after this branch first edited it"
