"""The behavior map as JSON, for the tool, the commands and the SDK."""

from aidememo_mcp.tool import Json, with_notices
from aidememo_store.base.text import one_line
from aidememo_store.repo.behavior.values import (
    SUMMARY_LENGTH,
    Affected,
    EntryRevision,
    FlaggedEntry,
    MapCheck,
    MapConflict,
    MapListing,
    MapLocation,
    SavedEntry,
    layer_name,
)

_PATHS_NAMED = 5


def _place(place: MapLocation) -> Json:
    unchecked = {"unchecked": list(place.unchecked)} if place.unchecked else {}
    return {"repo": place.repo, "layer": layer_name(place.layer), **unchecked}


def _flagged(one: FlaggedEntry) -> Json:
    reasons = {"reasons": list(one.reasons)} if one.reasons else {}
    return {"id": one.entry.id, "flags": list(one.flags), **reasons}


def brief(one: FlaggedEntry) -> Json:
    return _flagged(one) | {"expect": one_line(one.entry.expect, SUMMARY_LENGTH)}


def whole(one: FlaggedEntry) -> Json:
    return _flagged(one) | {"text": one.document}


def listing(found: MapListing, in_full: bool) -> Json:
    entries = list(map(whole if in_full else brief, found.entries))
    reply = _place(found.place) | {"total": len(entries), "entries": entries}
    return with_notices(reply, found.place.notices)


def clash(one: MapConflict) -> Json:
    return {"id": one.entry_id, "branch": one.branch, "text": one.draft()}


def affected(found: Affected) -> Json:
    touched = found.touched
    reply = _place(found.place) | {
        "since": found.since,
        "changed": len(found.paths),
        "entries": [
            whole(one) | {"paths": touched.entries[one.entry.id][:_PATHS_NAMED]}
            for one in found.entries
        ],
        "areas": list(touched.areas),
        "same_area": list(map(brief, found.neighbours)),
        "unclaimed": list(touched.unclaimed),
    }
    return with_notices(reply, found.place.notices)


def checked(found: MapCheck) -> Json:
    reply = _place(found.place) | {
        "ok": found.ok,
        "total": found.total,
        "flagged": list(map(_flagged, found.flagged)),
        "crowded": found.crowded,
        "overlays": [one._asdict() | {"entries": len(one.entries)} for one in found.overlays],
    }
    return with_notices(reply, found.notices)


def written(done: SavedEntry) -> Json:
    reply = {
        "id": done.entry_id,
        "layer": layer_name(done.layer),
        "hash": done.entry and done.entry.hash,
        "changed": done.changed,
    }
    return with_notices(reply, done.notices)


def revision(one: EntryRevision) -> Json:
    return {
        "revision": one.id,
        "id": one.entry_id,
        "layer": layer_name(one.layer),
        "at": one.at,
        "actor_id": one.actor_id,
        "action": one.action,
        "text": one.text,
    }
