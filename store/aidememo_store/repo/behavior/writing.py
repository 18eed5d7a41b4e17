"""Saves and removes entries."""

from dataclasses import replace
from difflib import unified_diff
from typing import NamedTuple

from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.redaction import Redactor, redaction_notices
from aidememo_store.base.text import one_line, quoted
from aidememo_store.repo.behavior import entries
from aidememo_store.repo.behavior.entries import REMOVED, Header
from aidememo_store.repo.behavior.files import AnchoredFiles
from aidememo_store.repo.behavior.fingerprints import Fingerprints, remember
from aidememo_store.repo.behavior.locating import MapLocator
from aidememo_store.repo.behavior.revisions import Layers
from aidememo_store.repo.behavior.values import (
    AREA_ENTRIES,
    BASE,
    ENTRY_BYTES,
    MapEntry,
    SavedEntry,
    StaleRead,
    hash_of,
    with_header,
)


class EntryDraft(NamedTuple):
    entry_id: str
    header: Header | None
    entry: MapEntry | None
    """None if its status is `removed`."""
    notices: list[str]
    blobs: str | None = None


def prepare(locator: MapLocator, entry_id: str, document: str) -> EntryDraft:
    """Check a document against git and the files, before the write lock is taken."""
    redactor = Redactor()
    header, text = entries.split_header(redactor.text(document, "the entry", ENTRY_BYTES))
    entry, notices = entries.parse(entry_id, text), redaction_notices(redactor.kinds)
    problems = list(entry.problems)
    files = AnchoredFiles(locator.checkout, entry.anchors) if locator.checkout else None
    if files and entry.status != REMOVED:
        for anchor in entry.anchors:
            named = f"anchor {quoted(str(anchor))}"
            if link := files.link_on(anchor):
                problems.append(f"{named} follows the symbolic link {quoted(link)}")
            elif not anchor.is_directory and files.is_directory(anchor.path):
                problems.append(f"{named} is a directory: end it with /")
            elif fault := files.fault(anchor):
                notices.append(f"It is flagged broken while {one_line(fault)}.")
    if problems:
        raise InvalidInput(f"{entry_id} is not valid: {'; '.join(problems)}")
    if entry.status == REMOVED:
        return EntryDraft(entry_id, header, None, notices)
    if entry.status == "verified":
        locator.working_tree("saving an entry as verified")
    prints = Fingerprints(files) if files else None
    fingerprint = prints.of(entry) if prints else None
    blobs = prints.blobs(entry) if prints and entry.status == "verified" else None
    # The template's optional labels may have been left empty.
    unused = {f"{label}:" for label in ("Must not", "Gotchas") if label not in entry.sections}
    lines = (line.rstrip() for line in entry.body.split("\n"))
    body = "\n".join(line for line in lines if line not in unused)
    text = entries.rendered(replace(entry, fingerprint=fingerprint, body=body))
    notices += locator.place.notices
    return EntryDraft(entry_id, header, entries.parse(entry_id, text), notices, blobs)


def save(
    locator: MapLocator, entry_id: str, document: str, force: bool, rebased: bool
) -> SavedEntry:
    layer = locator.layer_to_write()
    draft = prepare(locator, entry_id, document)
    if (entry := draft.entry) is None:
        raise InvalidInput("status must be verified or unverified; 'remove' removes an entry")
    commits = _commits(locator, layer)
    with locator.db.write() as tx:
        layers = locator.layers()
        current = layers.entry(layer, entry_id)
        if not force:
            require_fresh(locator, draft, current)
        # Saving an unchanged base entry on a branch starts no overlay.
        is_base = current and current.text == entry.text and not layers.held(layer, entry_id)
        overlay = _overlay(layers, layer, entry_id, commits, rebased)
        changed = not is_base and layers.append(
            tx, ChangeAction.SAVE, layer, entry_id, entry.text, **overlay
        )
        if changed and draft.blobs and entry.fingerprint:
            remember(tx, locator.caller.source_id or "", draft.blobs, entry.fingerprint)
    count = sum(one.area == entry.area for one, _ in layers.seen_from(layer))
    if count > AREA_ENTRIES:
        draft.notices.append(f"{entry.area} has {count} entries; split it above {AREA_ENTRIES}.")
    return SavedEntry(entry_id, BASE if is_base else layer, entry, changed, draft.notices)


def remove(locator: MapLocator, entry_id: str) -> SavedEntry:
    layer = locator.layer_to_write()
    commits = _commits(locator, layer)
    with locator.db.write() as tx:
        layers = locator.layers()
        if layers.entry(layer, entry_id) is None:
            raise NotFound(f"{locator.repo} has no entry {entry_id}")
        if layer and layers.entry(BASE, entry_id):
            overlay = _overlay(layers, layer, entry_id, commits, rebased=False)
            tombstone = entries.tombstone(entry_id)
            layers.append(tx, ChangeAction.REMOVE, layer, entry_id, tombstone, **overlay)
        else:
            layers.append(tx, ChangeAction.REMOVE, layer, entry_id, None)
    return SavedEntry(entry_id, layer, None, True, [])


def require_fresh(locator: MapLocator, draft: EntryDraft, current: MapEntry | None) -> None:
    """Raise `StaleRead` unless the draft was started from the current entry."""
    entry_id, header, now = draft.entry_id, draft.header, current.text if current else ""
    if header is None:
        if current is None:
            return
        cause = "exists already; start from what 'show' gives, first line included"
    elif header.entry_id != entry_id:
        cause = f"was not what you read: the first line names {quoted(header.entry_id)}"
    elif header.hash == hash_of(now):
        return
    else:
        cause = f"was {'changed' if current else 'removed'} after you read it"
    earlier = (one.text for one in locator.history(entry_id))
    read = next((text for text in earlier if text and header and hash_of(text) == header.hash), "")
    before = read or (draft.entry.text if draft.entry else "")
    labels = "as you read it" if read else "yours", "as it is now"
    changes = unified_diff(before.splitlines(), now.splitlines(), *labels, lineterm="", n=1)
    first_line = with_header(entry_id, locator.place.layer, now, (), "").strip()
    raise StaleRead(f"{entry_id} {cause}", "\n".join(changes), first_line)


def _commits(locator: MapLocator, layer: str) -> tuple[str | None, str | None]:
    """Where the branch left the default one, and where it is."""
    if layer and locator.checkout and (tip := locator.checkout.tip(layer)):
        return locator.checkout.merge_base(tip), tip
    return None, None


def _overlay(
    layers: Layers, layer: str, entry_id: str, commits: tuple[str | None, str | None], rebased: bool
) -> dict[str, str | None]:
    if layer == BASE:
        return {}
    base, own = layers.held(BASE, entry_id), layers.held(layer, entry_id)
    fork = own.fork if own and not rebased else base.text if base else None
    branched_at, tip = commits
    start = next((one.start for one in layers.of(layer) if one.start), branched_at)
    return {"fork": fork, "start": start, "tip": tip}


def restore(locator: MapLocator, revision_id: str) -> SavedEntry:
    ending = revision_id.strip().upper()
    with locator.db.write() as tx:
        found = [one for one in locator.history() if ending and one.id.endswith(ending)]
        if len(found) != 1:
            raise NotFound(
                f"{quoted(revision_id)} is not one revision of {locator.repo}; see history"
            )
        if (old := found[0]).text is None:
            raise InvalidInput(f"that revision took {old.entry_id} away; restore the one before it")
        kept = {"fork": old.fork, "merge": old.merge, "start": old.start, "tip": old.tip}
        layers = locator.layers()
        changed = layers.append(tx, ChangeAction.RESTORE, old.layer, old.entry_id, old.text, **kept)
    return SavedEntry(old.entry_id, old.layer, entries.living(old.entry_id, old.text), changed, [])
