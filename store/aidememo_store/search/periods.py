"""Reads the stretch of the calendar that a query names."""

import calendar
import re
from datetime import date, timedelta
from typing import NamedTuple

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
# Most exact first. A bare month or year needs a preposition: "may" and "2048" are seldom dates.
_PERIODS = [
    re.compile(rf"(?<![\w.-])(?:{form})(?![\w-]|\.\d)", re.IGNORECASE | re.ASCII)
    for form in (
        rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?",
        rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
        rf"{_MONTH},? (?:of )?{_YEAR}",
        rf"(?:in|during|of|last|early|late) {_MONTH}",
        rf"(?:in|during|of) {_YEAR}",
    )
]
_SIGN_OF_A_DATE = re.compile(rf"\b(?:19|20)\d\d\b|\b(?:{'|'.join(_MONTHS)}|today|yesterday)")
_NEAR_DAY = re.compile(r"(?<![\w.-])(?:today|(yesterday))(?![\w-])", re.IGNORECASE)
_NEAR_UNIT = re.compile(
    r"(?<![\w.-])(?:this|(last)) (week|month|year)(?![\w-])", re.IGNORECASE | re.ASCII
)


class Period(NamedTuple):
    """A day, a month or a year. Without a year, it is that day or month of any year."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    days_ago: int | None = None

    def spans(self, today: date) -> list[tuple[date, date]]:
        """The first and last day of each stretch that it can mean."""
        if self.days_ago is not None:
            return [(date.fromordinal(today.toordinal() - self.days_ago),) * 2]
        spans = []
        for year in [self.year] if self.year else range(max(today.year - 10, 1), today.year + 1):
            last = calendar.monthrange(year, self.month or 12)[1]
            if (self.day or 1) <= last:
                first = date(year, self.month or 1, self.day or 1)
                spans.append((first, date(year, self.month or 12, self.day or last)))
        return spans


class NamedPeriod(NamedTuple):
    """A period, and where the text names it."""

    period: Period
    start: int
    end: int


def find_period(text: str) -> NamedPeriod | None:
    if not _SIGN_OF_A_DATE.search(text.lower()):
        return None
    for form in _PERIODS:
        if found := form.search(text):
            year, month, day = (found.groupdict().get(part) for part in ("year", "month", "day"))
            if month and not month.isdigit():
                month = str(_MONTHS.index(month[:3].lower()) + 1)
            if 1 <= int(month or 1) <= 12:
                period = Period(*(int(part) if part else None for part in (year, month, day)))
                return NamedPeriod(period, *found.span())
    if found := _NEAR_DAY.search(text):
        return NamedPeriod(Period(days_ago=1 if found[1] else 0), *found.span())
    return None


def find_recent(text: str, today: date) -> tuple[date, date, int, int] | None:
    """The first and last days of this or last week, month or year, and where it is named."""
    if not (found := _NEAR_UNIT.search(text)):
        return None
    unit = found[2].lower()
    first, last = _around(today, unit)
    if found[1]:
        first, last = _around(first - timedelta(1), unit)
    return first, last, *found.span()


def _around(day: date, unit: str) -> tuple[date, date]:
    if unit == "week":
        monday = day - timedelta(day.weekday())
        return monday, monday + timedelta(6)
    return Period(day.year, day.month if unit == "month" else None).spans(day)[0]
