"""Turns events into the entries that an op adds up, and decides which of them count."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import tzinfo
from decimal import Decimal

from aidememo_store.aggregate.dates import DATES, read_dates
from aidememo_store.aggregate.durations import read_durations
from aidememo_store.aggregate.events import Event
from aidememo_store.aggregate.money import read_money
from aidememo_store.aggregate.phrases import Reading
from aidememo_store.aggregate.values import Op
from aidememo_store.ids import short_id
from aidememo_store.text import one_line

EVENTS = "events"
EXCLUDED = "left out by request"
_ONE_EVENT = Reading(0, 0, Decimal(1), EVENTS)
_OWN_TIME = Reading(0, 0, Decimal(1), DATES)
_LONGEST_TEXT = 80


@dataclass(slots=True)
class Entry:
    event: Event
    reading: Reading
    time: int
    reason: str = ""
    """Why it does not count, although it is clear."""

    @property
    def text(self) -> str:
        return one_line(self.event.content[self.reading.start : self.reading.end], _LONGEST_TEXT)


def read_entries(op: Op, events: list[Event], zone: tzinfo) -> list[Entry]:
    if op.sums:
        return _amounts(events, read_money if op is Op.SUM_CURRENCY else read_durations)
    if op.reads_dates:
        return _dates(events, zone)
    return [Entry(event, _ONE_EVENT, event.time) for event in events]


def _amounts(events: list[Event], read: Callable[[str], list[Reading]]) -> list[Entry]:
    entries = []
    num, readings = 0, list[Reading]()
    for event in events:
        if event.num != num:
            num, readings = event.num, read(event.content)
        for reading in readings:
            entries.append(Entry(event, reading, event.time))
    return entries


def _dates(events: list[Event], zone: tzinfo) -> list[Entry]:
    """Earliest first. A fact that names no date happened at its own time."""
    entries: dict[tuple[int, int, int], Entry] = {}
    for event in events:
        for reading in read_dates(event.content, event.time, zone) or [_OWN_TIME]:
            moment = event.time if reading is _OWN_TIME or reading.doubt else int(reading.value)
            # "On 4 March" is one date however often its fact was observed.
            entries.setdefault((moment, event.num, reading.start), Entry(event, reading, moment))
    return [entries[key] for key in sorted(entries)]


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
