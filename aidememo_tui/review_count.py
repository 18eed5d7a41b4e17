"""Keeps the count on Review's tab up to date, at little cost however busy the store is."""

import time
from typing import TYPE_CHECKING

from aidememo_tui.background import Loader
from aidememo_tui.seat import Seat

if TYPE_CHECKING:
    from aidememo_tui.app import Workbench

_SHORTEST_PAUSE_SECONDS = 1
_PAUSE_PER_SECOND_COUNTED = 50


class ReviewCount:
    def __init__(self, app: "Workbench") -> None:
        self._app, self._loader = app, Loader(app)
        self._is_pausing, self._is_stale = True, False

    def start(self) -> None:
        self._is_stale = True
        self._count_if_stale()

    def expire(self) -> None:
        """The store or the view has changed."""
        self._is_stale = True
        if not self._is_pausing:
            self._count_if_stale()

    def _count_if_stale(self) -> None:
        self._is_pausing, self._is_stale = self._is_stale, False
        if self._is_pausing:
            self._loader.request(self._count, self._show, lambda _: self._pause(0))

    def _count(self, seat: Seat) -> tuple[int, float]:
        queues, began = seat.store.review.queues, time.thread_time()
        total = queues.waiting(seat.caller, 1).total + queues.findings(seat.caller, 1).total
        return total, time.thread_time() - began

    def _show(self, counted: tuple[int, float]) -> None:
        total, seconds = counted
        # Review counts for itself while it is shown.
        if getattr(self._app.screen, "PLACE", "") != "review":
            self._app.report(reviewing=total)
        self._pause(seconds)

    def _pause(self, seconds_counted: float) -> None:
        pause = max(_PAUSE_PER_SECOND_COUNTED * seconds_counted, _SHORTEST_PAUSE_SECONDS)
        self._app.set_timer(pause, self._count_if_stale)
