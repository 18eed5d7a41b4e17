"""Local dates. A day is not always 24 hours long, and does not always have a midnight."""

import re
import zlib
from bisect import bisect_left
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cached_property

from aidememo_store.activity.digests.values import Span
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import quoted
from aidememo_store.base.times import DAY, MINUTE, parse_duration, to_datetime, to_ms

END_OF_TIME = 7000 * 365 * DAY
"""An event lies between 1970 and this, so every zone has a date for it."""
SLOT = 15 * MINUTE
"""Days begin at multiples of this in every zone."""
KEY_LENGTHS: dict[Span, int] = {"month": 7, "year": 4}

_MONTH_SETTLES = timedelta(days=30)
_YEAR_SETTLES = timedelta(days=365)


class Calendar:
    def __init__(self, zone: tzinfo) -> None:
        self._zone = zone

    @cached_property
    def signature(self) -> str:
        """A checksum of the zone's offsets, equal for zones that keep the same time."""
        weeks = (to_datetime(at) for at in range(50 * 365 * DAY, 65 * 365 * DAY, 7 * DAY))
        offsets = "".join(str(week.astimezone(self._zone).utcoffset()) for week in weeks)
        return f"{zlib.crc32(offsets.encode()):08x}"

    def date_of(self, at: int) -> date:
        return to_datetime(at).astimezone(self._zone).date()

    def start_of(self, day: date) -> int:
        midnight = to_ms(datetime.combine(day, time(), UTC))
        slots = range(midnight - DAY, midnight + DAY, SLOT)
        return slots[bisect_left(slots, day, key=self.date_of)]

    def end_of(self, day: date) -> int:
        return self.start_of(day + timedelta(days=1))

    def parse_day(self, text: str, what: str, now: int) -> date:
        """A date, or a duration meaning that many days before today."""
        try:
            day = date.fromisoformat(text.strip())
        except ValueError:
            try:
                ago = timedelta(days=min(parse_duration(text), now - DAY) // DAY)
            except InvalidInput:
                raise InvalidInput(
                    f"{what} {quoted(text)} is not a date; use YYYY-MM-DD or a duration like 7d"
                ) from None
            return self.date_of(now) - ago
        if not 1970 <= day.year < 8900:
            raise InvalidInput(f"{what} {quoted(text)} is outside the calendar")
        return day


def checked_key(span: Span, key: str) -> str:
    form = {"month": r"[0-9]{4}-(0[1-9]|1[0-2])", "year": "[0-9]{4}"}[span]
    if not re.fullmatch(form, key := key.strip()):
        raise InvalidInput(f"{quoted(key)} is not a {span}; use {'YYYY-MM'[: KEY_LENGTHS[span]]}")
    return key


def is_final(key: str, today: date) -> bool:
    """Whether a month ended over 30 days ago, or a finished year began over 365 days ago."""
    if len(key) == KEY_LENGTHS["month"]:
        return key < f"{today - _MONTH_SETTLES:%Y-%m}"
    return int(key) < today.year and today - date(int(key), 1, 1) > _YEAR_SETTLES
