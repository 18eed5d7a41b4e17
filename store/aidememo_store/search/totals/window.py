"""Turns the time words of a question into a filter."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from aidememo_store.base.times import Zone, end_of_day, parse_time, start_of_day
from aidememo_store.memory.facts.values import FactFilter
from aidememo_store.search.periods import find_period, find_recent

_LEAD = re.compile(
    r"\b(since|after|before|until|on|in|during|for|from) (?:the )?\Z", re.IGNORECASE | re.ASCII
)
_LEAD_LENGTH = 12
_POSSESSIVE = ("'s", "’s")
_OPEN_ENDED = re.compile(r"\b(?:since|after|before|until) ", re.IGNORECASE | re.ASCII)


class Window(NamedTuple):
    start: int
    end: int
    """Where the question names it."""
    first: date | None
    last: date | None

    def narrow(self, where: FactFilter, zone: Zone, now: int) -> FactFilter:
        """What passes both the filter and this window."""
        if self.first:
            since = start_of_day(self.first, zone())
            if where.since is not None:
                since = max(since, parse_time(where.since, "since", now, zone))
            where = where._replace(since=since)
        if self.last:
            until = end_of_day(self.last, zone())
            if where.until is not None:
                until = min(until, parse_time(where.until, "until", now, zone, end=True))
            where = where._replace(until=until)
        return where


def find_window(text: str, today: date) -> Window | None:
    if not (found := _named(text, today) or find_recent(text, today) or _open_ended(text, today)):
        return None
    first, last, start, end = found
    if text.startswith(_POSSESSIVE, end):
        end += 2
    if not (lead := _LEAD.search(text, max(start - _LEAD_LENGTH, 0), start)):
        # A bare 2026-03-04 is as likely to be text that the facts hold.
        return None if text[start : start + 4].isdigit() else Window(start, end, first, last)
    days = {
        "since": (first, None),
        "after": (last + timedelta(1), None),
        "before": (None, first - timedelta(1)),
        "until": (None, last),
    }
    return Window(lead.start(), end, *days.get(lead[1].lower(), (first, last)))


def _named(text: str, today: date) -> tuple[date, date, int, int] | None:
    if not (named := find_period(text)):
        return None
    spans = named.period.spans(today)
    if not named.period.year:
        # The latest that has begun, or for "last December" the latest that is over.
        over = text[named.start : named.end].lower().startswith("last")
        spans = [span for span in spans if (span[1] < today if over else span[0] <= today)]
    return (*spans[-1], named.start, named.end) if spans else None


def _open_ended(text: str, today: date) -> tuple[date, date, int, int] | None:
    """Read a bare month or year as a date after "since", as it is after "in"."""
    if lead := _OPEN_ENDED.search(text):
        match _named(f"in {text[lead.end() :]}", today):
            case first, last, 0, end:
                return first, last, lead.end(), lead.end() + end - len("in ")
    return None
