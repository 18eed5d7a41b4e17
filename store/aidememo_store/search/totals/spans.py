"""Measures the time between two clock readings, with their zones and their days."""

import re
from datetime import UTC, datetime
from typing import NamedTuple

from aidememo_store.base.times import DAY as DAY_MS
from aidememo_store.base.times import to_datetime, to_ms
from aidememo_store.search.totals.dates import MONTH_NAME, WEEKDAYS, read_dates

HOUR, DAY = 3600, 86_400
CLOCK = re.compile(
    r"(?P<time>[0-9](?:(?<![\w:.+].)|(?<=[0-9]T.))[0-9]?"
    r"(?::[0-5][0-9](?::[0-5][0-9])?|(?= ?[apAP]\.?[mM]\b)))"
    r"(?: ?(?P<half>[apAP])(?:[mM]\b|\.[mM]\b\.?))?"
    r"(?: ?(?P<zone>Z|(?:(?i:utc|gmt)(?:[+-][0-9]{1,2}(?![0-9:]))?)|[A-Z]{1,3}[SDE]?T"
    r"|US/[A-Z][a-z]+|Pacific|Eastern|Central)\b)?(?!\w|[:.][0-9])",
    re.ASCII,
)

_WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
_NUMBER = r"[0-3]?[0-9](?:st|nd|rd|th)?"
_DATE = (
    rf"(?:(?:{_WEEKDAY},? )?(?:(?:{MONTH_NAME}\.? {_NUMBER}|{_NUMBER}(?: of)? {MONTH_NAME})"
    r"(?:,? [0-9]{4})?|[0-9]{1,4}[-/][0-9]{1,2}[-/][0-9]{1,4})(?![0-9:])"
    rf"|{_WEEKDAY}|yesterday|today|the {_NUMBER}\b"
    r"|(?:the )?(?:next|following) (?:day|morning|afternoon|evening))"
)
# These are slow to compile and seldom needed, so they are left to the cache of `re`.
_DATE_AFTER = rf"(?ai),? (?:on )?(?P<day>{_DATE})"
_DATE_BEFORE = rf"(?ai)\b(?P<day>{_DATE})(?:,? (?:at )?|T)\Z"
_ANY_DATE = rf"(?ai)\b{_DATE}"
_BETWEEN = (
    rf"(?ai)(?: \([^()]{{1,24}}\))?(?:,? (?:on )?(?P<first_day>{_DATE}),?)?"
    r"(?P<joint> ?(?:->|[-–—→]) ?| (?:to|until|till|through|and) "
    r"|,? and (?P<ended>(?:was (?:fully )?)?(?:ended|resolved|recovered|restored) (?:at|by)"
    r"|(?:lasted|continued) until) )"
    rf"(?:about |around |approximately |roughly |~)?(?:(?P<last_day>{_DATE})(?:,? (?:at )?|T))?"
)
_LONGEST_GAP = 100
_MID_YEAR = to_ms(datetime(2024, 7, 1, tzinfo=UTC))


class Span(NamedTuple):
    start: int
    end: int
    joint: str
    """What stands between the readings, as "to" or "and"; "ended" for a verb that says so."""
    seconds: int
    """Negative if it runs backwards."""
    may_be_overnight: bool
    doubt: str


def seconds_of(time: str, half: str | None = None) -> int:
    hours, minutes, seconds = map(int, f"{time}:0:0".split(":")[:3])
    if half and hours <= 12:
        hours = hours % 12 + (12 if half in "pP" else 0)
    return hours * HOUR + minutes * 60 + seconds


def span_of(first: re.Match[str], last: re.Match[str], lead: str) -> Span | None:
    """The span of two readings, if the text joins them. `lead` is their sentence so far."""
    text, start, end = first.string, first.start(), last.end()
    if last.start() - first.end() > _LONGEST_GAP:
        return None
    if not (gap := re.fullmatch(_BETWEEN, text[first.end() : last.start()])):
        return None
    is_offset = first["time"].count(":") > last["time"].count(":") and gap[0] == "-"
    since = seconds_of(first["time"], first["half"] or last["half"])
    until = seconds_of(last["time"], last["half"] or first["half"])
    if (is_offset and not last["half"]) or max(since, until) > DAY:
        return None
    first_day, last_day = gap["first_day"], gap["last_day"]
    if not first_day and (before := re.search(_DATE_BEFORE, lead)):
        first_day, start = before["day"], start - len(before[0])
    if not last_day and (after := re.compile(_DATE_AFTER).match(text, end)):
        last_day, end = after["day"], after.end()
    if last_day and not first_day:
        first_day = "".join(re.findall(_ANY_DATE, lead)[-1:])
    days, doubt = _days_between(first_day or "", last_day) if last_day else 0, ""
    if days is None or (gap["last_day"] and not first_day and not days):
        days, doubt = 0, "the days of the span are unclear"
    if first["zone"] and last["zone"] and first["zone"].upper() != last["zone"].upper():
        doubt = "the ends are in two time zones"
    if not days and until < since and bool(first["half"]) != bool(last["half"]):
        # "11:30 to 1:00 pm" starts in the other half of the day.
        until += DAY // 2
    evening = (12 if first["half"] and last["half"] else 18) * HOUR
    overnight = not (days or (first_day and last_day)) and since >= evening and until < 12 * HOUR
    joint = "ended" if gap["ended"] else gap["joint"].strip().lower()
    return Span(start, end, joint, days * DAY + until - since, overnight, doubt)


def _days_between(first: str, last: str) -> int | None:
    """The days from one date to another, if they can be told."""
    first, last = first.lower(), last.lower()
    if "next" in last or "following" in last or (first, last) == ("yesterday", "today"):
        return 1
    if first in ("", last):
        return 0
    names = first.replace(",", " ").split()[0], last
    if all(name in WEEKDAYS for name in names):
        return (WEEKDAYS.index(names[1]) - WEEKDAYS.index(names[0])) % 7
    # A date without a year takes the one that is nearest to the other date.
    until = _midnight(last, _MID_YEAR)
    since = until and _midnight(first, until)
    if not (since and (until := _midnight(last, since))):
        return None
    has_year = re.search("[0-9]{4}", first + last)
    if not has_year and to_datetime(since).month <= 2 < to_datetime(until).month:
        return None  # The length of February depends on the year.
    return (until - since) // DAY_MS


def _midnight(date: str, near: int) -> int | None:
    is_named = any(map(str.isdigit, date))
    found = read_dates(date.title(), near, UTC) if is_named else []
    return int(found[0].value) if found and not found[0].doubt else None
