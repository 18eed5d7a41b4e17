"""Ends an overlay: its entries land in the base, or are dropped."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Literal

from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.errors import Conflict, InvalidInput, NotFound
from aidememo_store.base.git.running import ask_git
from aidememo_store.base.text import quoted
from aidememo_store.repo.behavior import entries, writing
from aidememo_store.repo.behavior.branch_states import BranchStates
from aidememo_store.repo.behavior.entries import living, same
from aidememo_store.repo.behavior.locating import MapLocator
from aidememo_store.repo.behavior.revisions import Layers
from aidememo_store.repo.behavior.values import (
    BASE,
    EntryRevision,
    MapConflict,
    MapEntry,
    Promoted,
    SavedEntry,
)

Outcome = Literal["copied", "merged", "removed", "conflicts"]


def promote(locator: MapLocator, branch: str, force: bool, offline: bool) -> Promoted:
    before = locator.layers()
    held = _overlay(locator, before, branch)
    if not force and (overlay := BranchStates(locator, offline).overlay(held)).state != "merged":
        why = "" if overlay.state == "open" else f" ({overlay.reason})"
        raise InvalidInput(f"{quoted(branch)} is not known to be merged{why}; force promotes it")
    planned = [(one, *_promotion_of(one, before.entry(BASE, one.entry_id))) for one in held]
    promoted = Promoted(branch, [], [], [], [])
    with locator.db.write() as tx:
        layers = locator.layers()
        bases = [(BASE, one.entry_id) for one in held]
        if layers.of(branch) != held or any(layers.held(*k) != before.held(*k) for k in bases):
            raise Conflict("the map changed during the promotion; try again")
        for one, outcome, text in planned:
            getattr(promoted, outcome).append(one.entry_id)
            if outcome == "conflicts":
                kept = {"fork": one.fork, "start": one.start, "tip": one.tip, "merge": text}
                layers.append(tx, ChangeAction.CONFLICT, branch, one.entry_id, one.text, **kept)
            else:
                layers.append(tx, ChangeAction.PROMOTE, BASE, one.entry_id, text)
                layers.append(tx, ChangeAction.PROMOTE, branch, one.entry_id, None)
    return promoted


def waiting_conflicts(layers: Layers) -> list[MapConflict]:
    found = []
    for one in layers:
        if one.merge is not None:
            base, theirs = layers.entry(BASE, one.entry_id), living(one.entry_id, one.text)
            texts = base.text if base else None, one.fork or None, theirs.text if theirs else None
            found.append(MapConflict(one.layer, one.entry_id, *texts, one.merge))
    return found


def resolve(
    locator: MapLocator, branch: str, entry_id: str, document: str, force: bool
) -> SavedEntry:
    draft = writing.prepare(locator, entry_id, document)
    with locator.db.write() as tx:
        layers = locator.layers()
        if not (held := layers.held(branch, entry_id)) or held.merge is None:
            raise NotFound(f"{entry_id} has no conflict from {quoted(branch)}")
        if draft.header and not force:
            writing.require_fresh(locator, draft, layers.entry(BASE, entry_id))
        text = draft.entry.text if draft.entry else None
        layers.append(tx, ChangeAction.RESOLVE, BASE, entry_id, text)
        layers.append(tx, ChangeAction.RESOLVE, branch, entry_id, None)
    return SavedEntry(entry_id, BASE, draft.entry, True, draft.notices)


def drop(locator: MapLocator, branch: str, entry_id: str | None) -> list[str]:
    with locator.db.write() as tx:
        held = _overlay(locator, layers := locator.layers(), branch)
        if not (chosen := [one.entry_id for one in held if entry_id in (None, one.entry_id)]):
            raise NotFound(f"the overlay of {quoted(branch)} has no entry {entry_id}")
        for name in chosen:
            layers.append(tx, ChangeAction.DROP, branch, name, None)
    return chosen


def _overlay(locator: MapLocator, layers: Layers, branch: str) -> list[EntryRevision]:
    if not (held := layers.of(branch)):
        others = f"; these have: {', '.join(layers.branches)}" if layers.branches else ""
        raise NotFound(f"{quoted(branch)} has no overlay in {locator.repo}{others}")
    return held


def _promotion_of(held: EntryRevision, base: MapEntry | None) -> tuple[Outcome, str | None]:
    fork, theirs = living(held.entry_id, held.fork), living(held.entry_id, held.text)
    is_valid = not (theirs and theirs.problems)
    if is_valid and (same(base, fork) or same(base, theirs)):
        return ("copied", theirs.text) if theirs else ("removed", None)
    if base is None or theirs is None:
        ours, other = (
            _mergeable(one) or entries.tombstone(held.entry_id) for one in (base, theirs)
        )
        return "conflicts", f"<<<<<<< base\n{ours}=======\n{other}>>>>>>> {held.layer}\n"
    text = _merge_file(held.layer, base, fork, theirs)
    return "conflicts" if entries.parse(held.entry_id, text).problems else "merged", text


def _mergeable(entry: MapEntry | None) -> str:
    """An entry's text as unverified, so that the two sides' dates cause no conflict."""
    if entry is None or entry.problems:
        return entry.text if entry else ""
    plain = replace(entry, status="unverified", verified_date=None, fingerprint=None)
    return entries.rendered(plain)


def _merge_file(branch: str, base: MapEntry, fork: MapEntry | None, theirs: MapEntry) -> str:
    with tempfile.TemporaryDirectory() as folder:
        sides = {"base": base, "fork": fork, "branch": theirs}
        for name, entry in sides.items():
            Path(folder, name).write_bytes(_mergeable(entry).encode())
        labels = "-Lbase", "-Lfork", f"-L{branch}"
        # Its exit code counts the conflicts.
        merged = ask_git(Path(folder), "merge-file", "-p", *labels, *sides, answers=range(128))
    return merged.stdout.decode()
