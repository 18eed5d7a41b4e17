"""Reads a session for the canvas, in a thread, and only when it may look different."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from aidememo_store.base.caller import View
from aidememo_store.base.log_position import LogPosition
from aidememo_store.work.tracking.values import Checklist
from aidememo_tui.seat import Seat

if TYPE_CHECKING:
    from aidememo_store.work.sessions.timeline import Timeline

FIRST_FACTS, FACTS_AT_A_TIME = 200, 10_000
"""A session opens with its latest facts, and gets the others once the person stays on it."""
_FEATURES_SHOWN = 500


class CanvasRequest(NamedTuple):
    session_id: str | None
    """None for the most recently active one."""
    limit: int = FIRST_FACTS


class LoadedCanvas(NamedTuple):
    request: CanvasRequest
    view: View
    place: LogPosition
    """The change up to which it is known to be right."""
    timeline: "Timeline"
    checklist: Checklist


def load_canvas(
    seat: Seat, request: CanvasRequest, before: LoadedCanvas | None
) -> LoadedCanvas | None:
    # Off the main thread, where it would hold up the keys.
    import_module("aidememo_tui.rendering.markdown")
    store, caller, place = seat.store, seat.caller, seat.store.changes.place()
    if (
        before
        and (before.request, before.view) == (request, caller.view)
        and store.changes.has_passed(before.place)
        and not store.sessions.touched_since(before.timeline.thread.session, before.place.seq)
    ):
        return before._replace(place=place)
    if request.session_id is None:
        if not (latest := store.sessions.recent(caller, 1)):
            return None
        request = request._replace(session_id=latest[0].id)
    timeline = store.sessions.timeline(caller, request.session_id, request.limit)
    checklist = store.work.checkpoints.checklist(caller, request.session_id, _FEATURES_SHOWN)
    return LoadedCanvas(request, caller.view, place, timeline, checklist)
