"""Copies a note, or the behaviors that a session's changes touch, into a brief."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from aidememo_store.base.caller import Caller
from aidememo_store.base.times import Zone
from aidememo_store.repo.notes.wording import as_enclosure
from aidememo_store.repo.workspaces.values import Where
from aidememo_store.work.handoffs.enclosures import cut_to_fit
from aidememo_store.work.handoffs.values import Brief

if TYPE_CHECKING:
    from aidememo_store.repo.behavior.service import BehaviorMaps
    from aidememo_store.repo.notes.service import Notes
    from aidememo_store.work.handoffs.service import Handoffs
    from aidememo_store.work.sessions.service import Sessions

_THE_REST = "'aidememo behavior affected' lists them all."
_NONE_TOUCHED = "The changes touch no entry of the behavior map, so none is enclosed."


@dataclass(frozen=True)
class Enclosures:
    notes: "Notes"
    behavior: "BehaviorMaps"
    sessions: "Sessions"
    handoffs: "Handoffs"
    zone: Zone

    def enclose(
        self,
        caller: Caller,
        where: Where,
        brief: Brief,
        topic: str | None,
        behaviors: bool,
        sending: bool = False,
    ) -> tuple[Brief, list[str]]:
        """Return the brief with its enclosures, and the notices. A sender who is in no session
        passes on the note's, which is started if need be when `sending`."""
        if topic:
            note = self.notes.get(caller, where, topic)
            brief = replace(brief, note=as_enclosure(note, self.zone()))
            if not (brief.session_id or caller.session_id):
                if sending:
                    self.handoffs.check_sendable(brief)
                    brief = replace(brief, session_id=self.notes.session_of(caller, note).id)
                else:
                    brief = replace(brief, session_id=note.session_id)
        if not behaviors:
            return brief, []
        session = self.sessions.get(caller, brief.session_id)
        where, start = self.notes.starts.place_of(caller, where, session)
        reader = caller.in_source(session.source_id)
        touched = self.behavior.touched_text(reader, where, start and start.head).strip()
        brief = replace(brief, behaviors=cut_to_fit(touched, _THE_REST) or None)
        return brief, [] if touched else [_NONE_TOUCHED]
