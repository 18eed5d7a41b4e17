"""A ticket, a lesson and a result often state the same outage. It should count once."""

from collections.abc import Iterable
from decimal import Decimal

from aidememo_store.aggregate.entries import Entry
from aidememo_store.aggregate.events import Event
from aidememo_store.ids import short_id


def mark_likely_repeats(entries: Iterable[Entry]) -> list[Entry]:
    """Mark and return the amounts that an earlier fact of the same session states too.

    One fact that states an amount twice means two. So do facts observed at different times.
    """
    told: dict[tuple[str, str, Decimal], _Tellings] = {}
    repeats = []
    for entry in entries:
        if session_id := entry.event.session_id:
            key = session_id, entry.reading.unit, entry.reading.value
            if (tellings := told.get(key)) is None:
                told[key] = _Tellings(entry.event)
            elif original := tellings.repeated_by(entry.event):
                entry.reason = f"likely repeats fact {short_id(original.fact_id)}"
                repeats.append(entry)
    return repeats


class _Tellings:
    """The counted mentions of one amount in one session."""

    __slots__ = ("_by_time", "_counted", "_latest", "_told")

    def __init__(self, first: Event) -> None:
        self._counted = [first]
        self._by_time = {first.observed_at: [first]}
        self._latest, self._told = first, 1

    def repeated_by(self, event: Event) -> Event | None:
        """The earlier event that this one tells again; with None, it now counts itself."""
        self._told = self._told + 1 if event is self._latest else 1
        self._latest = event
        observed_at = event.observed_at
        if observed_at is not None and observed_at not in self._by_time:
            # The first time given is taken to be that of what was told without one.
            self._by_time[observed_at] = self._by_time.pop(None, [])
        earlier = self._counted if observed_at is None else self._by_time[observed_at]
        if self._told <= len(earlier):
            return earlier[self._told - 1]
        self._counted.append(event)
        self._by_time.setdefault(observed_at, []).append(event)
        return None
