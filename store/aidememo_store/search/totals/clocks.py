"""Finds lengths of time written as on a clock: "09:10 to 09:55" and "lasted 01:30:00"."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from decimal import Decimal

from aidememo_store.search.totals import phrases, purposes
from aidememo_store.search.totals.phrases import ZERO, ParsedValue
from aidememo_store.search.totals.spans import CLOCK, DAY, Span, seconds_of, span_of
from aidememo_store.search.totals.values import SECONDS

SIGN_OF_A_CLOCK = re.compile(r"[0-9](?::[0-5][0-9]| ?[apAP]\.?[mM]\b)")

_LASTED = frozenset(("lasted", "took", "takes", "spent", "duration", "elapsed", "runtime"))
_HAPPENED = _LASTED | phrases.word_set(
    """down outage downtime offline unavailable unavailability inaccessible unreachable unresponsive
    unusable degraded degradation disrupted disruption impaired impacted affected broken stalled
    blocked stuck slow delayed elevated failed failing failures errors timeouts issues problems
    experienced suffered unable incident ran worked"""
)
_SCHEDULE = phrases.word_set(
    """moved move changed rescheduled shifted postponed window hours open daily nightly weekly every
    weekdays schedule runs"""
)
_BEGAN = phrases.word_set("began begun started starting beginning")
_A_MOMENT = _BEGAN | phrases.word_set("sometime somewhere point first initial crashed died")
_NEARBY = 32
_ROUNDING = Decimal("0.15")


def with_clocks(text: str, lengths: list[ParsedValue]) -> list[ParsedValue]:
    """The lengths and the clock readings, in order. A span that is also spelled out counts once."""
    stated = {length.value for length in lengths if length.doubt in ("", phrases.FRAME)}
    starts = [length.start for length in lengths]
    clocks: list[ParsedValue] = []
    for clock in _readings(text):
        place = bisect_left(starts, clock.start)
        near = lengths[max(place - 1, 0) : place + 1]
        overlaps = any(_gap(clock, other) < 0 for other in (*near, *clocks[-1:]))
        if overlaps or clock.value in stated:
            continue
        if any(_restates(text, clock, length) for length in near if not length.doubt):
            clock.doubt = clock.doubt or "may restate the length next to it"
        before = phrases.words_before(text, clock.start)
        doubt = clock.doubt or phrases.qualifier(text, clock.end, before)
        clock.doubt = doubt or purposes.of_time(before)
        clocks.append(clock)
    return sorted(lengths + clocks, key=lambda reading: reading.start)


def _gap(one: ParsedValue, other: ParsedValue) -> int:
    return max(one.start - other.end, other.start - one.end)


def _restates(text: str, clock: ParsedValue, length: ParsedValue) -> bool:
    if abs(clock.value - length.value) <= clock.value * _ROUNDING:
        return True
    return _gap(clock, length) < _NEARBY and phrases.in_one_sentence(text, clock, length)


def _readings(text: str) -> Iterator[ParsedValue]:
    clocks = CLOCK.finditer(text)
    first = next(clocks, None)
    while first:
        last, lead = next(clocks, None), phrases.sentence_before(text, first.start())
        span = last and span_of(first, last, lead)
        if span and (reading := _judged(text, span, lead)):
            yield reading
            last = next(clocks, None)
        elif reading := _stopwatch(first, phrases.words_before(text, first.start())):
            yield reading
        first = last


def _stopwatch(clock: re.Match[str], before: list[str]) -> ParsedValue | None:
    """Read a lone clock reading as a length, if something is said to have lasted that long."""
    last = before[-1].rstrip(":=")
    has_lasted = last in _LASTED or (last == "for" and before[-2] in _HAPPENED)
    if clock["half"] or clock["zone"] or not has_lasted:
        return None
    if clock["time"].count(":") < 2:
        doubt = "hours and minutes, or minutes and seconds"
        return ParsedValue(*clock.span(), ZERO, SECONDS, doubt)
    return ParsedValue(*clock.span(), Decimal(seconds_of(clock["time"])), SECONDS)


def _judged(text: str, span: Span, lead: str) -> ParsedValue | None:
    """Judge a span by its sentence. None if it is only two times."""
    before = phrases.words_before(text, span.start)
    last, near = before[-1].lstrip("("), {word.strip(":,(") for word in before}
    if (span.joint == "and" and last != "between") or (
        span.joint == "ended" and _BEGAN.isdisjoint(phrases.words_of(lead))
    ):
        return None
    sentence = phrases.words_of(f"{lead} {phrases.sentence_after(text, span.end)}")
    went_on = not _HAPPENED.isdisjoint(sentence)
    seconds = span.seconds + (DAY if span.may_be_overnight and went_on else 0)
    is_a_moment = (last == "between" and not (went_on and _A_MOMENT.isdisjoint(near))) or (
        last in ("at", "took", "takes") and span.joint not in ("ended", "until")
    )
    doubt = span.doubt
    if not _SCHEDULE.isdisjoint(near):
        doubt = "a schedule, not time spent"
    elif is_a_moment:
        doubt = "a span, or the bounds of a moment"
    elif seconds <= 0:
        doubt = doubt or "the end is not after the start"
    return ParsedValue(span.start, span.end, Decimal(max(seconds, 0)), SECONDS, doubt)
