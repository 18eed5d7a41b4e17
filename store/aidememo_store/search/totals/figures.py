"""Adds the counted entries up: in all, and group by group."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from datetime import date, tzinfo
from decimal import Decimal
from functools import cache
from typing import TypeVar

from aidememo_store.base.text import one_line
from aidememo_store.db.transaction import Transaction
from aidememo_store.search.totals import display
from aidememo_store.search.totals.dates import DATES
from aidememo_store.search.totals.entries import EVENTS, CountedItem
from aidememo_store.search.totals.events import primary_entities, session_titles
from aidememo_store.search.totals.phrases import ZERO
from aidememo_store.search.totals.values import SECONDS, Figure, Grouping, Op, Total

Key = TypeVar("Key", bound=Hashable)

_SAMPLES = 20
_LONGEST_LABEL = 80
_USUAL_GROUPING = {
    Op.COUNT: Grouping.TYPE,
    Op.ENUMERATE: Grouping.TYPE,
    Op.SUM_DURATION: Grouping.DAY,
    Op.COUNT_DISTINCT_DATES: Grouping.DAY,
    Op.TIMELINE: Grouping.DAY,
}
_PERIODS: dict[Grouping, Callable[[date], str]] = {
    Grouping.DAY: date.isoformat,
    Grouping.WEEK: lambda day: "{:04}-W{:02}".format(*day.isocalendar()),
    Grouping.MONTH: lambda day: day.isoformat()[:7],
}


def grouping_of(op: Op, asked: Grouping | None) -> Grouping | None:
    return Grouping.ENTITY if op is Op.BY_ENTITY else asked or _USUAL_GROUPING.get(op)


def totals_of(op: Op, counted: list[CountedItem], repeats: list[CountedItem]) -> list[Total]:
    if not op.sums:
        return []
    by_unit, repeated = _split(counted, _unit), _split(repeats, _unit)
    totals = []
    for unit in [SECONDS] if op is Op.SUM_DURATION else sorted(by_unit):
        entries = by_unit[unit]
        value = _sum(entries)
        with_repeats = value + _sum(repeated[unit])
        samples = [entry.text for entry in entries[:_SAMPLES]]
        shown, shown_with = display.amount(value, unit), display.amount(with_repeats, unit)
        totals.append(Total(unit, value, shown, with_repeats, shown_with, len(entries), samples))
    return totals


def figures_of(
    tx: Transaction,
    op: Op,
    group_by: Grouping | None,
    counted: list[CountedItem],
    scores: Mapping[int, float],
) -> list[Figure]:
    """Make a figure for each group. No entry is in two, so counts and sums add up to the total."""
    groups = _split(counted, _key_reader(tx, group_by, counted))
    titles = session_titles(tx, list(groups)) if group_by is Grouping.SESSION else {}
    measured = [
        (key, *_measure(op, group_by, entries, tx.zone()), entries)
        for key, group in groups.items()
        for entries in _split(group, _unit).values()
    ]
    largest: dict[str, Decimal] = defaultdict(Decimal)
    for _, value, unit, _ in measured:
        largest[unit] = max(largest[unit], abs(value))
    figures = [
        Figure(
            label=one_line(titles.get(key, key), _LONGEST_LABEL),
            value=value,
            display=display.amount(value, unit),
            unit=unit,
            share=float(abs(value) / (largest[unit] or 1)),
            fact_ids=list(dict.fromkeys([entry.event.fact_id for entry in entries])),
            key=key,
            fact_types=sorted({entry.event.fact_type for entry in entries}),
            best_score=max([scores[entry.event.num] for entry in entries]),
        )
        for key, value, unit, entries in measured
    ]
    if group_by is None or group_by.by_time:
        return sorted(figures, key=lambda figure: (figure.unit, figure.key))
    if op is Op.BY_ENTITY:
        return sorted(figures, key=lambda figure: (-figure.best_score, -figure.value, figure.key))
    return sorted(figures, key=lambda figure: (figure.unit, -figure.value, figure.key))


def days_of(entries: Iterable[CountedItem], zone: tzinfo) -> list[date]:
    return sorted({display.day_of(entry.time, zone) for entry in entries})


def _measure(
    op: Op, group_by: Grouping | None, entries: list[CountedItem], zone: tzinfo
) -> tuple[Decimal, str]:
    if op.sums:
        return _sum(entries), _unit(entries[0])
    if op is Op.COUNT_DISTINCT_DATES and group_by is not Grouping.DAY:
        return Decimal(len(days_of(entries, zone))), DATES
    return Decimal(len(entries)), EVENTS


def _key_reader(
    tx: Transaction, group_by: Grouping | None, entries: list[CountedItem]
) -> Callable[[CountedItem], str]:
    match group_by:
        case None:
            return _unit
        case Grouping.ENTITY:
            names = primary_entities(tx, {entry.event.num for entry in entries})
            return lambda entry: names.get(entry.event.num, "(no entity)")
        case Grouping.TYPE:
            return lambda entry: entry.event.fact_type
        case Grouping.ACTOR:
            return lambda entry: entry.event.actor_id or "(no actor)"
        case Grouping.SESSION:
            return lambda entry: entry.event.session_id or "(no session)"
        case _:
            period, zone = cache(_PERIODS[group_by]), tx.zone()
            return lambda entry: period(display.day_of(entry.time, zone))


def _unit(entry: CountedItem) -> str:
    return entry.reading.unit


def _sum(entries: list[CountedItem]) -> Decimal:
    return sum([entry.reading.value for entry in entries], ZERO)


def _split(
    entries: list[CountedItem], key: Callable[[CountedItem], Key]
) -> dict[Key, list[CountedItem]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return groups
