"""Finds lengths of time written as on a clock: "09:10 to 09:55" and "lasted 01:30:00"."""

import re
from bisect import bisect_left
from decimal import Decimal

from aidememo_store.search.totals import phrases, purposes
from aidememo_store.search.totals.phrases import ZERO, ParsedValue
from aidememo_store.search.totals.values import SECONDS

SIGN_OF_A_CLOCK = re.compile(r":[0-5][0-9]")

_CLOCK = r"([0-9]{1,2}:[0-5][0-9](?::[0-5][0-9])?)(?: ?([ap]m)\b)?"
_CLOCKS = re.compile(
    rf"(?<![\w:.+]){_CLOCK}(?:(?: ?UTC|Z)?( ?(?:->|[-–—→]) ?| (?:to|until|till|and) ){_CLOCK})?"
    r"(?:Z\b)?(?!\w|[:.][0-9])",
    re.IGNORECASE | re.ASCII,
)
_LASTED = frozenset(("lasted", "took", "takes", "spent", "duration", "elapsed", "runtime"))
_HAPPENED = _LASTED | {"down", "outage", "downtime", "offline", "unavailable", "ran", "worked"}
_SCHEDULE = frozenset(
    """moved move changed rescheduled shifted postponed window hours open daily nightly weekly every
    weekdays schedule runs""".split()  # noqa: SIM905
)
_HOUR, _DAY = 3600, 86_400
_NEARBY = 24


def with_clocks(text: str, lengths: list[ParsedValue]) -> list[ParsedValue]:
    """The lengths and the clock readings, in order. A span that is also spelled out counts once."""
    stated = {length.value for length in lengths if not length.doubt}
    starts = [length.start for length in lengths]
    clocks = []
    for match in _CLOCKS.finditer(text):
        before = phrases.words_before(text, match.start())
        clock = _span(match, before) if match[3] else _stopwatch(match, before)
        if clock is None or clock.value in stated:
            continue
        place = bisect_left(starts, clock.start)
        for length in lengths[max(place - 1, 0) : place + 1]:
            gap = max(length.start - clock.end, clock.start - length.end)
            if gap < 0:
                break
            if gap < _NEARBY and not length.doubt:
                clock.doubt = clock.doubt or "may restate the length next to it"
        else:
            doubt = clock.doubt or phrases.qualifier(text, clock.end, before)
            clock.doubt = doubt or purposes.of_time(before)
            clocks.append(clock)
    return sorted(lengths + clocks, key=lambda reading: reading.start)


def _seconds(clock: str, half: str | None = None) -> int:
    hours, minutes, seconds = map(int, f"{clock}:0".split(":")[:3])
    if half:
        hours = hours % 12 + (12 if half.lower() == "pm" else 0)
    return hours * _HOUR + minutes * 60 + seconds


def _stopwatch(match: re.Match[str], before: list[str]) -> ParsedValue | None:
    """Read a lone clock reading as a length, if something is said to have lasted that long."""
    last = before[-1].rstrip(":=")
    if match[2] or not (last in _LASTED or (last == "for" and before[-2] in _HAPPENED)):
        return None
    if match[1].count(":") == 1:
        return ParsedValue(
            *match.span(), ZERO, SECONDS, "hours and minutes, or minutes and seconds"
        )
    return ParsedValue(*match.span(), Decimal(_seconds(match[1])), SECONDS)


def _span(match: re.Match[str], before: list[str]) -> ParsedValue | None:
    first, first_half, joint, second, second_half = match.groups()
    start, end = _seconds(first, first_half or second_half), _seconds(second, second_half)
    is_offset = first.count(":") > second.count(":") and joint == "-"
    is_list = joint.lower() == " and " and before[-1] != "between"
    if is_offset or is_list or max(start, end) > _DAY:
        return None
    words = {word.strip(":,(") for word in before}
    overnight = start >= 18 * _HOUR and end < 12 * _HOUR and not _HAPPENED.isdisjoint(words)
    doubt = ""
    if not _SCHEDULE.isdisjoint(words):
        doubt = "a schedule, not time spent"
    elif before[-1] in ("between", "at", "took", "takes") and before[-2] not in _HAPPENED:
        doubt = "a span, or the bounds of a moment"
    elif end <= start and not overnight:
        doubt = "the end is not after the start"
    return ParsedValue(*match.span(), Decimal((end - start) % _DAY), SECONDS, doubt)
