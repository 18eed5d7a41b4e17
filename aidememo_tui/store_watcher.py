"""Notices every write to the store, and every commit that marks a fact, and tells the workbench."""

import threading
from itertools import count
from typing import TYPE_CHECKING, Any

from aidememo_store.base.errors import StoreError
from aidememo_store.base.log_position import LogPosition
from aidememo_tui.background import tell
from aidememo_tui.seat import Seat

if TYPE_CHECKING:
    from aidememo_tui.app import Workbench

_POLL_SECONDS = 0.12
_POLLS_PER_LOOK_AT_CODE = 8


class StoreWatcher(threading.Thread):
    """It polls, since asking for the newest change is far cheaper than a redraw."""

    def __init__(self, app: "Workbench", seat: Seat, seen: LogPosition) -> None:
        super().__init__(daemon=True)
        self._app, self._seat, self._seen = app, seat, seen

    def run(self) -> None:
        was_failing, polls, marks = False, count(1), list[Any]()
        while not self._app.closing_down.wait(_POLL_SECONDS):
            before, was_marked, is_failing = self._seen, marks, False
            try:
                self._catch_up()
                if next(polls) % _POLLS_PER_LOOK_AT_CODE == 0:
                    marks = self._seat.store.repo.code.marks((self._app.seat or self._seat).caller)
            except StoreError:
                # The panes' own reads will fail too, and say why.
                is_failing = True
            if (self._seen, is_failing, marks) != (before, was_failing, was_marked):
                self._app.look_for_changes()
            was_failing = is_failing

    def _catch_up(self) -> None:
        store = self._seat.store
        if (head := store.changes.place()) == self._seen:
            return
        # A replica rewrites its log as a matter of course.
        if not (self._seat.profile or store.changes.has_passed(self._seen)):
            self._app.call_later(self._after_restore)
        if names := store.renamed_sources():
            self._app.call_later(self._follow_renames, names)
        self._seen = head

    def _follow_renames(self, new_names: dict[str, str]) -> None:
        if name := self._app.seat and new_names.get(self._app.seat.caller.source_id or ""):
            self._app.view_source(name)

    def _after_restore(self) -> None:
        # The numbers of the person's changes are about to be given to other people's.
        self._app.undo_stack.clear()
        self._app.start_over()
        tell(self._app, "The store has been restored from a backup.", warning=True)
