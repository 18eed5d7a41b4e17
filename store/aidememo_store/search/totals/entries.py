"""Turns events into the entries that an op adds up."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from decimal import Decimal

from aidememo_store.base.text import one_line
from aidememo_store.search.totals.dates import DATES, clear_dates, read_dates
from aidememo_store.search.totals.display import day_of
from aidememo_store.search.totals.durations import read_durations
from aidememo_store.search.totals.events import DatedFact
from aidememo_store.search.totals.money import read_money
from aidememo_store.search.totals.phrases import ParsedValue
from aidememo_store.search.totals.values import Op

EVENTS = "events"
EXCLUDED = "left out by request"
_ONE_EVENT = ParsedValue(0, 0, Decimal(1), EVENTS)
_OWN_TIME = ParsedValue(0, 0, Decimal(1), DATES)
_LONGEST_TEXT = 80
_AMOUNT_READERS = {Op.SUM_CURRENCY: read_money, Op.SUM_DURATION: read_durations}
_TEXTS_REMEMBERED = 50_000


@dataclass(slots=True)
class CountedItem:
    event: DatedFact
    reading: ParsedValue
    time: int
    reason: str = ""
    """Why it does not count, although it is clear."""

    @property
    def text(self) -> str:
        return one_line(self.event.content[self.reading.start : self.reading.end], _LONGEST_TEXT)


class AmountReader:
    """Remembers the amounts of each text, since a live pane asks again after every change."""

    def __init__(self, zone: tzinfo) -> None:
        self._zone = zone
        # By the hash of the text, so that nothing stored lingers here.
        self._known: dict[Op, dict[int, Sequence[ParsedValue]]] = {op: {} for op in _AMOUNT_READERS}

    def entries(
        self, op: Op, events: Iterable[DatedFact], kinds: Collection[str]
    ) -> list[CountedItem]:
        """The items that an op counts. `kinds` of money count although they are not spending."""
        if op.sums:
            amounts = self._amounts(op, events)
            if kinds:
                _admit(amounts, kinds)
            return amounts
        if op.reads_dates:
            return _dates(events, self._zone)
        return [CountedItem(event, _ONE_EVENT, event.time) for event in events]

    def _amounts(self, op: Op, events: Iterable[DatedFact]) -> list[CountedItem]:
        read, known = _AMOUNT_READERS[op], self._known[op]
        entries, count = [], 0
        for event in events:
            count += 1
            if (readings := known.get(key := hash(event.content))) is None:
                readings = known[key] = read(event.content) or ()
            for reading in readings:
                entries.append(CountedItem(event, reading, event.time))
        if len(known) > _TEXTS_REMEMBERED + count:
            self._known[op] = {}
        return entries


def _admit(entries: list[CountedItem], kinds: Collection[str]) -> None:
    """Count these kinds of money, and not their facts' spending: "budget $900, spent $400"."""
    holders = {entry.event.num for entry in entries if entry.reading.doubt in kinds}
    for entry in entries:
        # Copies, since readings are remembered for other questions.
        if entry.reading.doubt in kinds:
            entry.reading = replace(entry.reading, doubt="")
        elif entry.event.num in holders and not entry.reading.doubt:
            entry.reading = replace(entry.reading, doubt="not the kind of money asked for")


def move_to_named_dates(entries: Iterable[CountedItem], zone: tzinfo) -> None:
    """Move each amount to the day that its fact names, if it names just one."""
    event: DatedFact | None = None
    moment = 0
    for entry in entries:
        if entry.event is not event:
            event = entry.event
            named = clear_dates(event.content, event.time, zone)
            one_day = named and len({day_of(each, zone) for each in named}) == 1
            moment = named[0] if one_day else event.time
        entry.time = moment


def _dates(events: Iterable[DatedFact], zone: tzinfo) -> list[CountedItem]:
    """The facts' dates, earliest first. A fact that names none happened at its own time."""
    entries: dict[tuple[int, int, int], CountedItem] = {}
    for event in events:
        for reading in read_dates(event.content, event.time, zone) or [_OWN_TIME]:
            moment = event.time if reading is _OWN_TIME or reading.doubt else int(reading.value)
            # "On 4 March" is one date however often its fact was observed.
            entries.setdefault(
                (moment, event.num, reading.start), CountedItem(event, reading, moment)
            )
    return [entries[key] for key in sorted(entries)]
