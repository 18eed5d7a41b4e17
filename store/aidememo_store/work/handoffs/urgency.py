"""How soon a handoff is wanted: its priority and its due time."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta, tzinfo
from enum import StrEnum

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.spellings import one_of
from aidememo_store.base.text import quoted
from aidememo_store.base.times import HOUR, When, parse_duration, parse_time, to_datetime, to_ms


class Priority(StrEnum):
    """The most pressing first."""

    URGENT = "urgent"
    HIGH = "high"
    NORMAL = "normal"
    LOW = "low"

    @classmethod
    def parse(cls, text: str | None) -> "Priority":
        return one_of(list(cls), (text or "").strip() or cls.NORMAL, "priority")


RANKS = {priority.value: rank for rank, priority in enumerate(Priority)}
OVERDUE_RANK = -1
DUE_SOON = HOUR
"""Work that is due within this time ranks as urgent, whatever its priority."""
NO_DUE = 0
"""As a new due time, this removes the old one."""


def rank(priority: str, due_at: int | None, now: int) -> int:
    """How soon open work should be done. The lower, the sooner."""
    if due_at is None or due_at > now + DUE_SOON:
        return RANKS[priority]
    return OVERDUE_RANK if due_at <= now else RANKS[Priority.URGENT]


def parse_new_due(when: When | None, now: int, zone: tzinfo) -> int | None:
    """As `parse_due`, for changing a due time: `none` gives `NO_DUE`."""
    is_none = when == NO_DUE or (isinstance(when, str) and when.strip().lower() == "none")
    return NO_DUE if is_none else parse_due(when, now, zone)


def parse_due(when: When | None, now: int, zone: tzinfo) -> int | None:
    """`2h` from now, the next `17:30`, the end of a day, or a moment. Local unless it says."""
    if not (text := str(when or "").strip().upper()):
        return None
    if text.isdigit():
        return parse_time(text, "due", now)
    with suppress(InvalidInput):
        return parse_time(now + parse_duration(text), "due", now)
    try:
        return parse_time(to_ms(_moment(text, to_datetime(now).astimezone(zone))), "due", now)
    except (ValueError, OverflowError):
        raise InvalidInput(
            f"due {quoted(str(when))} is not a time; use 2h, 17:30 or YYYY-MM-DD"
        ) from None


def _moment(text: str, now: datetime) -> datetime:
    if clock := re.fullmatch(r"([0-9]{1,2}):([0-9]{2})", text):
        today = datetime.combine(now, time(int(clock[1]), int(clock[2])), now.tzinfo)
        return today if today > now else today + timedelta(days=1)
    moment = datetime.fromisoformat(text if ":" in text else f"{text}T23:59:59")
    return moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
