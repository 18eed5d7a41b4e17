"""Finds the dates that a text names, relative ones by the time of its fact."""

import re
import string
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, tzinfo
from decimal import Decimal

from aidememo_store.base.times import to_datetime, to_ms
from aidememo_store.search.totals import phrases
from aidememo_store.search.totals.numbers import SPELLED, from_words
from aidememo_store.search.totals.phrases import ZERO, ParsedValue

DATES = "dates"

_MONTHS = """January February March April May June July August September October November
    December""".split()  # noqa: SIM905
_MONTH_NUMBERS = {name[:3].lower(): number for number, name in enumerate(_MONTHS, 1)}
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NEAR_DAYS = {"yesterday": -1, "last night": -1, "tomorrow": 1}
_NEAR_DAYS |= {"day before yesterday": -2, "day after tomorrow": 2}
_NEAR_DAYS |= dict.fromkeys(("today", "tonight", "this morning", "this afternoon"), 0)

MONTH_NAME = rf"(?:{'|'.join(f'{name}|{name[:3]}' for name in _MONTHS)}|Sept)\b"
_MONTH = rf"(?P<month>{MONTH_NAME})"
_DAY = r"(?P<day>[0-3]?[0-9])(?:st|nd|rd|th)?"
_DAY_RANGE = r"[0-3]?[0-9](?:[-–]| to )[0-3]?[0-9]"
_YEAR = r"(?P<year>(?:19|20|21)[0-9]{2})"
_START = r"(?<![\w./-])(?<![0-9]:)"
_END = r"(?!\w|[./:,-][0-9])"
_VERSIONS = frozenset(("version", "version:", "version=", "api-version=", "v"))
_UNITS_AFTER = re.compile(r" (?:times|[a-z]+s)\b(?<!was)(?<!has)(?<! is)")


class _Unclear(Exception):
    """The phrase is a date, and nobody can tell which."""


def _numeric(match: re.Match[str], now: datetime) -> datetime | date:
    day = date(int(match["year"]), int(match["month"]), int(match["day"]))
    if not match["clock"]:
        return day
    offset = (match["offset"] or "").strip().upper().replace("UTC", "Z")
    moment = datetime.fromisoformat(f"{day}T{match['clock']}{offset}")
    return moment if offset else moment.replace(tzinfo=now.tzinfo)


def _day_and_month(match: re.Match[str], now: datetime) -> date | None:
    first, second, year = int(match["first"]), int(match["second"]), int(match["year"])
    if first != second and max(first, second) <= 12:
        raise _Unclear("the day and the month could be either way round")
    return date(year, min(first, second), max(first, second))


def _named(match: re.Match[str], now: datetime) -> date | None:
    month, day = _MONTH_NUMBERS[match["month"][:3].lower()], int(match["day"])
    if match["year"]:
        return date(int(match["year"]), month, day)
    # Without a year, "may 5" and "march 3 steps" are verbs.
    could_be_a_word = match["month"].lower() in ("may", "march", "mar", "dec")
    if could_be_a_word and not match["month"].istitle():
        return None
    if match["month"] == "May" and _UNITS_AFTER.match(match.string, match.end("day")):
        raise _Unclear("a date or a question")
    years = (now.year - 1, now.year, now.year + 1)
    year = min(years, key=lambda y: abs(date(y, month, 1) + timedelta(day - 1) - now.date()))
    return date(year, month, day)


def _range(match: re.Match[str], now: datetime) -> date:
    raise _Unclear("a range of days")


def _near(match: re.Match[str], now: datetime) -> date:
    return now.date() + timedelta(_NEAR_DAYS[match[0].lower()])


def _weekday(match: re.Match[str], now: datetime) -> date:
    ahead = WEEKDAYS.index(match["weekday"].lower()) - now.weekday()
    days = {"last": -(-ahead % 7 or 7), "next": ahead % 7 or 7, "this": ahead}
    return now.date() + timedelta(days[match["which"].lower()])


def _counted(match: re.Match[str], now: datetime) -> datetime | date:
    unit, way, count = match["unit"].lower(), match["way"].lower(), match["count"].lower()
    if unit in ("month", "year") or count in ("few", "several", "couple of"):
        raise _Unclear("no exact day")
    if way not in ("ago", "from now"):
        raise _Unclear("relative to another event")
    number = float(count if count[0].isdigit() else from_words(count) or 1)
    span = timedelta(**{f"{unit}s": -number if way == "ago" else number})
    return now.date() + span if unit in ("day", "week") else to_datetime(to_ms(now)) + span


_Resolve = Callable[[re.Match[str], datetime], datetime | date | None]
_A_MONTH = "|".join(_MONTH_NUMBERS)
# A cheap sign that the form may be there, the form, which is compiled only then, and its meaning.
_FORMS: list[tuple[re.Pattern[str], str, _Resolve]] = [
    (re.compile(sign), f"(?ai){form}", resolve)
    for sign, form, resolve in (
        (
            r"[-/][0-9]",
            rf"{_START}{_YEAR}(?P<mark>[-/])(?P<month>[01]?[0-9])(?P=mark)(?P<day>[0-3]?[0-9])"
            r"(?:[T ](?P<clock>[0-2][0-9]:[0-5][0-9](?::[0-5][0-9](?:\.[0-9]{1,9})?)?)"
            r"(?P<offset>Z| ?UTC| ?[+-][01][0-9]:?[0-5][0-9])?)?(?!\w|[-.][0-9])",
            _numeric,
        ),
        (
            r"[-/.][12][0-9]{3}",
            rf"{_START}(?P<first>[0-3]?[0-9])(?P<mark>[-/.])(?P<second>[0-3]?[0-9])(?P=mark)"
            rf"{_YEAR}{_END}",
            _day_and_month,
        ),
        (_A_MONTH, rf"{_START}{_DAY_RANGE} {_MONTH}", _range),
        (_A_MONTH, rf"\b{_MONTH} {_DAY_RANGE}{_END}", _range),
        (
            _A_MONTH,
            rf"{_START}{_DAY}(?: of |[ -]){_MONTH}"
            rf"(?:(?:,? |-){_YEAR}{_END}|(?! [0-3]?[0-9](?:st|nd|rd|th)?{_END}))",
            _named,
        ),
        (_A_MONTH, rf"\b{_MONTH}\.? {_DAY}(?:,? {_YEAR})?{_END}", _named),
        ("day|night|tomorrow|this", rf"\b(?:{'|'.join(_NEAR_DAYS)})\b", _near),
        ("day", rf"\b(?P<which>last|next|this) (?P<weekday>{'|'.join(WEEKDAYS)})\b", _weekday),
        (
            " (?:ago|later|earlier|from now)",
            rf"(?<![\w.,-])(?P<count>[0-9]{{1,5}}|{SPELLED}|an?|few|several|couple of)"
            r" (?P<unit>minute|hour|day|week|month|year)s? (?P<way>ago|later|earlier|from now)\b",
            _counted,
        ),
    )
]
_SIGNS = list(dict.fromkeys(sign for sign, _, _ in _FORMS))
# Lower-cases letters, turns digits into 0 and all else into spaces: far quicker than any pattern.
_SHAPES = bytes(
    ord(char.lower() if char in string.ascii_letters else "0" if char in string.digits else " ")
    for char in map(chr, range(256))
)
_DATE_SHAPES = frozenset(
    word.split()[-1].lower().encode()
    for word in (*_MONTHS, *_MONTH_NUMBERS, *WEEKDAYS, *_NEAR_DAYS, "sept", "0000", "ago", "now")
)


def clear_dates(text: str, anchor: int, zone: tzinfo) -> list[int]:
    """The moments that a text names; none if one of them is in doubt. Quick when there are none."""
    if _DATE_SHAPES.isdisjoint(text.encode("ascii", "replace").translate(_SHAPES).split()):
        return []
    readings = read_dates(text, anchor, zone)
    return [] if any(found.doubt for found in readings) else [int(r.value) for r in readings]


def read_dates(text: str, anchor: int, zone: tzinfo) -> list[ParsedValue]:
    """Find a text's dates, in order. A date without a time is its midnight in the zone."""
    lowered = text.lower()
    present = [sign for sign in _SIGNS if sign.search(lowered)]
    found = [
        (match, resolve)
        for sign, form, resolve in (_FORMS if present else ())
        if sign in present
        for match in re.finditer(form, text)
    ]
    readings: list[ParsedValue] = []
    for match, resolve in sorted(found, key=lambda pair: pair[0].start()):
        start, end = match.span()
        overlaps = readings and start < readings[-1].end
        if overlaps or phrases.words_before(text, start)[-1] in _VERSIONS:
            continue
        try:
            if (when := resolve(match, to_datetime(anchor).astimezone(zone))) is None:
                continue
            moment = when if isinstance(when, datetime) else datetime.combine(when, time(), zone)
            readings.append(ParsedValue(start, end, Decimal(to_ms(moment.astimezone(zone))), DATES))
        except _Unclear as unclear:
            readings.append(ParsedValue(start, end, ZERO, DATES, str(unclear)))
        except (ValueError, OverflowError):
            readings.append(ParsedValue(start, end, ZERO, DATES, "no such date"))
    return readings
