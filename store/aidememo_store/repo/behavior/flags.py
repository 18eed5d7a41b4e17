"""What is wrong with entries."""

from collections.abc import Sequence

from aidememo_store.repo.behavior.entries import living, same
from aidememo_store.repo.behavior.files import AnchoredFiles
from aidememo_store.repo.behavior.fingerprints import Fingerprints
from aidememo_store.repo.behavior.locating import MapLocator
from aidememo_store.repo.behavior.revisions import Layers
from aidememo_store.repo.behavior.values import BASE, EntryRevision, Flag, FlaggedEntry, MapEntry


def flagged(
    locator: MapLocator, layers: Layers, seen: Sequence[tuple[MapEntry, EntryRevision]]
) -> list[FlaggedEntry]:
    anchors = {anchor for entry, _ in seen for anchor in entry.anchors}
    files = AnchoredFiles(locator.checkout, anchors) if locator.checkout else None
    verified = [entry for entry, _ in seen if entry.status == "verified"]
    stale = Fingerprints(files).stale_among(locator, verified) if files else set()
    conflicts = {one.entry_id: one.layer for one in layers if one.merge is not None}
    found = []
    for entry, revision in seen:
        reasons: dict[Flag, str] = {}
        if branch := conflicts.get(entry.id):
            reasons["conflict"] = f"the version from {branch} waits to be resolved"
        if entry.problems:
            reasons["invalid"] = "; ".join(entry.problems)
        if files and (faults := list(filter(None, map(files.fault, entry.anchors)))):
            reasons["broken"] = "; ".join(faults)
        if entry.id in stale:
            reasons["stale"] = f"its files changed after it was verified on {entry.verified_date}"
        fork = living(entry.id, revision.fork)
        if revision.layer and not same(layers.entry(BASE, entry.id), fork):
            reasons["drift"] = "the base changed after this branch first edited it"
        flags: tuple[Flag, ...] = tuple(reasons)
        if entry.status == "unverified":
            flags += ("unverified",)
        why = tuple(reasons.values())
        found.append(
            FlaggedEntry(entry, revision.layer, flags, why, revision.at, revision.actor_id)
        )
    return found
