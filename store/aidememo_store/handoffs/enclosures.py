"""Copies a note, or the behaviours that a session's changes touch, into a brief."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from aidememo_store.caller import Caller
from aidememo_store.handoffs.values import ENCLOSURE_BYTES, Brief
from aidememo_store.notes.wording import as_enclosure
from aidememo_store.workspaces.values import Where

if TYPE_CHECKING:
    from aidememo_store.store import Store

_CUT = "\n… and more. 'aidememo behavior affected' lists them all."
_NONE_TOUCHED = "The changes touch no entry of the behavior map, so none is enclosed."


def enclose(
    store: "Store",
    caller: Caller,
    where: Where,
    brief: Brief,
    topic: str | None,
    behaviors: bool,
    sending: bool = False,
) -> tuple[Brief, list[str]]:
    """Also returns the notices. A sender who is in no session passes on the note's, which is
    started if need be when `sending`."""
    if topic:
        note = store.notes.get(caller, where, topic)
        brief = replace(brief, note=as_enclosure(note, store.zone()))
        if not (brief.session_id or caller.session_id):
            if sending:
                store.handoffs.check_sendable(brief)
                brief = replace(brief, session_id=store.notes.session_of(caller, note).id)
            else:
                brief = replace(brief, session_id=note.session_id)
    if not behaviors:
        return brief, []
    session = store.sessions.get(caller, brief.session_id)
    where, start = store.notes.starts.place_of(caller, where, session)
    reader = replace(caller, source_id=session.source_id)
    touched = store.behavior.touched_text(reader, where, start and start.head).strip()
    return replace(brief, behaviors=_fitted(touched) or None), [] if touched else [_NONE_TOUCHED]


def with_progress(brief: Brief, sections: Sequence[str]) -> Brief:
    """Add a session's progress and features to the note, for a store that lacks their records."""
    note = "\n\n".join(filter(None, (brief.note, *sections)))
    return replace(brief, note=_fitted(note, "\n… and more.") or None)


def _fitted(text: str, ending: str = _CUT) -> str:
    if len(encoded := text.encode()) <= ENCLOSURE_BYTES:
        return text
    kept = encoded[: ENCLOSURE_BYTES - len(ending.encode())].decode(errors="ignore")
    return (kept.rpartition("\n")[0] or kept) + ending
