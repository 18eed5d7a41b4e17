"""Reads and lays out the canvas, in a thread, and only when it may look different."""

from typing import TYPE_CHECKING, NamedTuple

from aidememo_store.base.caller import View
from aidememo_store.base.log_position import Place
from aidememo_store.memory.sessions.values import CANVAS_FACTS, Canvas
from aidememo_store.work.tracking.values import Checklist
from aidememo_tui.seat import Seat

if TYPE_CHECKING:
    from aidememo_tui.panes.canvas_blocks import Block

_WIDEST_LABEL = 76
_FEATURES_SHOWN = 500


class Wanted(NamedTuple):
    session_id: str | None
    """None for the most recently active one."""
    width: int
    limit: int = CANVAS_FACTS
    as_source: bool = False


class Drawn(NamedTuple):
    wanted: Wanted
    view: View
    place: Place
    """The change up to which it is known to be right."""
    canvas: Canvas
    blocks: "list[Block]"
    checklist: Checklist


def draw(seat: Seat, wanted: Wanted, before: Drawn | None, reading: bool) -> Drawn | None:
    """While the person is `reading` the evidence, new facts do not push the oldest out."""
    # Imported here, off the main thread, so that the first frame does not wait for the renderers.
    from aidememo_tui.panes.canvas_blocks import lay_out, source_lines
    from aidememo_tui.widgets.diagram import BOX_MARGIN

    sessions, caller, place = seat.store.sessions, seat.caller, seat.store.changes.place()
    if before and (before.wanted, before.view) != (wanted, caller.view):
        before = None
    if before and not seat.store.changes.has_passed(before.place):
        before = None
    if before and not sessions.touched_since(before.canvas.session, before.place.seq):
        return before._replace(place=place)
    if wanted.session_id is None:
        if not (latest := sessions.recent(caller, 1)):
            return None
        wanted = wanted._replace(session_id=latest[0].id)
    checklist = seat.store.work.checkpoints.checklist(caller, wanted.session_id, _FEATURES_SHOWN)
    if wanted.as_source:
        canvas = sessions.canvas(
            caller, wanted.session_id, limit=wanted.limit, include_superseded=True
        )
        blocks = source_lines(canvas.markdown, wanted.width)
        return Drawn(wanted, caller.view, place, canvas, blocks, checklist)
    label_width = min(max(wanted.width - BOX_MARGIN, 12), _WIDEST_LABEL)
    canvas = sessions.canvas(
        caller, wanted.session_id, include_superseded=True, label_width=label_width
    )
    if before and reading:
        arrived = max(canvas.session.fact_count - before.canvas.session.fact_count, 0)
        wanted = wanted._replace(limit=wanted.limit + arrived)
    thread = sessions.thread(caller, canvas.session, wanted.limit)
    blocks = lay_out(canvas, thread, wanted.width, label_width, seat.zone)
    return Drawn(wanted, caller.view, place, canvas, blocks, checklist)
