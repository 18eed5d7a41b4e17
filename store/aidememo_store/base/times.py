"""Times are integer milliseconds since the epoch, UTC."""

import os
import re
import time
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta, tzinfo

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import quoted

Clock = Callable[[], int]
Zone = Callable[[], tzinfo]
"""Gives the store's time zone, which is looked up only when it is needed."""
When = int | str
"""Milliseconds, `YYYY-MM-DD`, `today`, `yesterday`, RFC 3339, or a duration such as `7d` meaning
that long ago. A day, and a time without an offset, are in the store's time zone."""

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_UNITS = {"s": SECOND, "m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY, "y": 365 * DAY}
_DURATION = re.compile(r"([0-9]{1,9}) ?([smhdwy])", re.IGNORECASE)
_DAYS_AGO = {"TODAY": 0, "YESTERDAY": 1}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
# As seconds these are the years 2001 to 2286; as milliseconds, a few months of 1970.
_SECONDS_NOT_MS = 10**9, 10**10
_EARLIEST, _LATEST = -1900 * _UNITS["y"], 8000 * _UNITS["y"]


def utc() -> tzinfo:
    return UTC


def system_clock() -> Clock:
    """The wall clock, unless AIDEMEMO_NOW_MS pins it."""
    if pinned := os.environ.get("AIDEMEMO_NOW_MS"):
        moment = parse_time(pinned, "AIDEMEMO_NOW_MS", now=0)
        return lambda: moment
    return lambda: time.time_ns() // 1_000_000


def parse_duration(text: str, what: str = "duration") -> int:
    if not (found := _DURATION.fullmatch(text.strip())):
        raise InvalidInput(
            f"{what} {quoted(text)} is not a duration; use a whole number and s, m, h, d, w or y"
        )
    return int(found[1]) * _UNITS[found[2].lower()]


def parse_time(when: When, what: str, now: int, zone: Zone = utc, *, end: bool = False) -> int:
    """Read a time as milliseconds. A day stands for its first moment, or with `end` its last."""
    moment = when if isinstance(when, int) else _parse_text(when.strip(), what, now, zone, end)
    if _SECONDS_NOT_MS[0] <= moment < _SECONDS_NOT_MS[1] and str(when).strip().isdigit():
        raise InvalidInput(f"{what} {moment} looks like seconds; give milliseconds or a date")
    if not is_in_calendar(moment):
        raise InvalidInput(f"{what} {quoted(str(when))} is outside the calendar")
    return moment


def parse_recorded_time(when: When, what: str, zone: Zone = utc) -> int:
    """Read a time from a file. `7d` and `yesterday` are refused, since their meaning moves."""
    if isinstance(when, str) and when.strip()[-1:].isalpha() and "-" not in when:
        raise InvalidInput(f"{what} {quoted(when)} is not a time; use YYYY-MM-DD or RFC 3339")
    return parse_time(when, what, 0, zone)


def is_in_calendar(moment: int) -> bool:
    return _EARLIEST <= moment <= _LATEST


def _parse_text(text: str, what: str, now: int, zone: Zone, end: bool) -> int:
    # Shorter numbers are more likely a year or 20260304 than a moment in January 1970.
    if re.fullmatch(r"0|[0-9]{9,18}", text):
        return int(text)
    if _DURATION.fullmatch(text):
        return now - parse_duration(text)
    try:
        if day := _day(text.upper(), now, zone):
            return end_of_day(day, zone()) if end else start_of_day(day, zone())
        moment = datetime.fromisoformat(text.upper())
    except ValueError:
        raise InvalidInput(
            f"{what} {quoted(text)} is not a time; use YYYY-MM-DD, RFC 3339 or a duration like 7d"
        ) from None
    return to_ms(moment if moment.tzinfo else moment.replace(tzinfo=zone()))


def _day(text: str, now: int, zone: Zone) -> date | None:
    if text in _DAYS_AGO:
        return to_datetime(now).astimezone(zone()).date() - timedelta(_DAYS_AGO[text])
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None


def start_of_day(day: date, zone: tzinfo) -> int:
    return to_ms(datetime.combine(day, datetime.min.time(), zone))


def end_of_day(day: date, zone: tzinfo) -> int:
    """A day's last millisecond. A day on which the clocks change is not 24 hours long."""
    # An open-ended range is often written as 9999-12-31, which has no next day.
    return _LATEST if day == date.max else min(start_of_day(day + timedelta(1), zone) - 1, _LATEST)


def to_ms(moment: datetime) -> int:
    return (moment - _EPOCH) // _MILLISECOND


def to_datetime(moment: int) -> datetime:
    return _EPOCH + moment * _MILLISECOND


def rfc3339(moment: int, zone: tzinfo = UTC) -> str:
    """Write a moment as text. Give the store's zone where people read it, for the local date."""
    local = to_datetime(moment).astimezone(zone)
    return local.isoformat(timespec="milliseconds" if moment % SECOND else "seconds")
