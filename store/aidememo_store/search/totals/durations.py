"""Finds lengths of time, and tells time spent from ages, schedules and settings."""

import re
from decimal import Decimal
from itertools import pairwise

from aidememo_store.search.totals import phrases, purposes, roles
from aidememo_store.search.totals.clocks import SIGN_OF_A_CLOCK, with_clocks
from aidememo_store.search.totals.numbers import (
    FIRST_DIGIT,
    MORE_DIGITS,
    SPELLED,
    from_digits,
    from_words,
)
from aidememo_store.search.totals.phrases import ZERO, ParsedValue
from aidememo_store.search.totals.values import SECONDS

_SIZES = {
    name: Decimal(size)
    for size, names in {
        "0.000000001": "ns nanosecond nanoseconds",
        "0.000001": "us μs microsecond microseconds",
        "0.001": "ms msec msecs millisecond milliseconds",
        "1": "s sec secs second seconds",
        "60": "m min mins minute minutes",
        "3600": "h hr hrs hour hours",
        "86400": "d day days",
        "604800": "w wk wks week weeks",
    }.items()
    for name in names.split()
}
_HALF = Decimal("0.5")
_LONG_UNIT = (
    r"(?:(?:milli|micro|nano)?second|m?sec|minute|min|hour|hr|(?:business |working )?day|week|wk"
    r"|month|year|yr)s?"
)
_AND_A_HALF = "(?: and a half)"
_COMPACT_PART = r"[0-9]{1,9}+(?:\.[0-9]{1,9}+)?(?:ms|[dhms])"
# The short units are in lower case only: 5M is a count and 3D a picture.
_IN_DIGITS = (
    rf"(?P<digits>{FIRST_DIGIT}(?<![\w$€£¥₹#%].)(?<![0-9]:.)(?<!\w\..){MORE_DIGITS})"
    r"(?:(?P<fraction>(?: [0-9])?/[0-9](?= )|½)|(?P<half> and a half))?"
    rf"(?:[ \u00a0-]?(?P<unit>(?ai:{_LONG_UNIT}))|[ \u00a0]?(?P<short>[mnµμ]s|(?<! )us|[wdhms])"
    rf"(?P<compact>(?:{_COMPACT_PART}){{1,4}}|(?<=h)[0-5][0-9](?:min)?)?)"
    rf"(?!\w|[.'’]\w)(?P<half_after>{_AND_A_HALF})?"
)
_IN_WORDS = (
    r"(?ai:\b(?:(?P<part>half an?|(?:an? )?half|(?:a |three )?quarters? of an?)"
    r"|(?P<vague>few|several|couple(?: of)?|many|(?:dozens|hundreds) of)"
    rf"|(?P<words>{SPELLED}|an?)(?P<words_half>{_AND_A_HALF})?)"
    rf"[ -](?P<words_unit>{_LONG_UNIT})\b(?P<words_half_after>{_AND_A_HALF})?)"
)
_DIGITS_ONLY = re.compile(_IN_DIGITS)
# Slow to compile and seldom needed, so it is left to the cache of `re`.
_DIGITS_OR_WORDS = f"{_IN_DIGITS}|{_IN_WORDS}"
# Looking for spelled numbers costs ten times as much, and few texts need it.
_UNIT_AFTER_WORD = re.compile(rf"[ -](?<=[a-zA-Z].)(?ai:(?=[smhdwynb]){_LONG_UNIT}\b)")
_COMPACT = re.compile(r"([0-9.]+)([a-z]*)")
_JOINTS = frozenset((" ", ", ", " and ", ", and "))

_SPENT = frozenset(
    """for took take takes taking taken lasted lasting spent spend lost wasted waited cost costs
    downtime downtime: duration duration: duration= elapsed elapsed: down""".split()  # noqa: SIM905
)
_FINISHED = frozenset(
    """finished finishes completed completes fixed resolved done ran runs built passed passes failed
    restored recovered deployed migrated mitigated shipped loaded solved""".split()  # noqa: SIM905
)
_ENDED = _FINISHED - {"failed", "ran", "runs"} | {"back", "ended", "returned", "cleared"}
_NOT_A_LENGTH = frozenset(("every", "each", "per", "last", "past", "next"))
_AFTER = re.compile(
    r"[ -](?:(?P<moment>ago|later|earlier|from now|old)"
    r"|(?P<measure>(?:of )?(?:replica(?:tion)? )?lag|of latency|behind)"
    r"|(?P<offset>before|after|into|prior|apart|ahead|early)|(?P<span>of|long|outage|downtime)"
    r"|(?P<vague>or (?:two|so|more|less)(?! [a-z]+s\b))"
    r"|(?P<things>rows|users|records|requests|tokens|events|lines|keys|items|messages|cable"
    r"|errors|responses|models?|printer))\b",
    re.IGNORECASE,
)
_DECADE = re.compile(r"(?:1[89]|20)[0-9]0s")
_STATUS = re.compile(r"(?:[45][0-2][0-9]|30[0-8])s")
_FREQUENCY = frozenset(("once", "twice", "times"))
_RESULTS = frozenset(("resulted", "resulting", "results", "result"))
_FRAMES = re.compile(
    r"\b(?:over|during|within|in|across|throughout) (?:an?|the)"
    r"(?: (?:period|span|course) of)?(?: about| roughly| approximately)? \Z|\bacross \Z",
    re.IGNORECASE,
)
_FRAME_REACH = 48


def read_durations(text: str) -> list[ParsedValue]:
    pattern = re.compile(_DIGITS_OR_WORDS) if _UNIT_AFTER_WORD.search(text) else _DIGITS_ONLY
    readings: list[ParsedValue] = []
    for reading, short in _whole_phrases(pattern, text):
        before = phrases.words_before(text, reading.start)
        if (doubt := _judge(text, reading, short, before)) is not None:
            reading.doubt = reading.doubt or doubt or purposes.of_time(before)
            phrases.append(readings, reading, text, before)
    _set_frames_aside(text, readings)
    return with_clocks(text, readings) if SIGN_OF_A_CLOCK.search(text) else readings


def _set_frames_aside(text: str, readings: list[ParsedValue]) -> None:
    """In "13 minutes over a 32-minute period", only the shorter length was spent."""
    for pair in pairwise(one for one in readings if not one.doubt):
        part, whole = sorted(pair, key=lambda one: one.value)
        is_frame = _FRAMES.search(text, max(whole.start - _FRAME_REACH, 0), whole.start)
        if is_frame and phrases.in_one_sentence(text, part, whole):
            whole.doubt = phrases.FRAME


def _whole_phrases(pattern: re.Pattern[str], text: str) -> list[tuple[ParsedValue, str]]:
    """Each length, with "1 h 30 min" as one, and its unit if that is a lone letter."""
    found: list[tuple[ParsedValue, str]] = []
    last_size = ZERO
    for match in pattern.finditer(text):
        start, end = match.span()
        value, size, doubt = _in_digits(match) if match["digits"] else _in_words(match)
        if size < last_size and text[found[-1][0].end : start] in _JOINTS:
            whole = found[-1][0]
            whole.end, whole.value, whole.doubt = end, whole.value + value, whole.doubt or doubt
            found[-1] = whole, ""
        else:
            short = "" if match["compact"] else match["short"] or ""
            found.append((ParsedValue(start, end, value, SECONDS, doubt), short))
        last_size = size
    return found


Measure = tuple[Decimal, Decimal, str]
"""Seconds, the size of the unit, and any doubt."""
_CALENDAR: Measure = ZERO, Decimal(28 * 86_400), "months, years and working days vary in length"


def _in_digits(match: re.Match[str]) -> Measure:
    digits, fraction, half, unit, short, compact, half_after = match.groups()[:7]
    if (size := _SIZES.get((unit or short).casefold())) is None:
        return _CALENDAR
    if match.string[match.start() - 1 : match.start()] == ".":
        digits = f".{digits}"
    number = from_digits(digits, precise=size <= 1)
    if number is None or (fraction and fraction not in ("½", " 1/2")):
        return ZERO, size, phrases.UNCLEAR_NUMBER
    value = (number + _HALF if fraction or half or half_after else number) * size
    for part, part_unit in _COMPACT.findall(compact) if compact else ():
        size = _SIZES[part_unit or "m"]
        value += Decimal(part) * size
    if compact and compact.isdigit():
        return value, size, "a length or a time of day"
    return value, size, ""


def _in_words(match: re.Match[str]) -> Measure:
    if (size := _SIZES.get(match["words_unit"].lower())) is None:
        return _CALENDAR
    if match["vague"]:
        return ZERO, size, phrases.VAGUE
    if part := (match["part"] or "").lower():
        quarters = 2 if "half" in part else 3 if "three" in part else 1
        return size * quarters / 4, size, ""
    number = Decimal(1) if match["words"].lower() in ("a", "an") else from_words(match["words"])
    if match["words_half"] or match["words_half_after"]:
        number += _HALF
    return number * size, size, ""


def _judge(text: str, reading: ParsedValue, short: str, before: list[str]) -> str | None:
    """Judge a length: empty for time spent, a doubt for what may not be, None for no length."""
    last, phrase = before[-1], text[reading.start : reading.end].lower()
    following = _AFTER.match(text, reading.end)
    after = following.lastgroup if following else None
    if after == "moment" or last in _NOT_A_LENGTH or phrase in ("a second", "a sec"):
        return None
    if last[-1:] == "-" and last[-2:-1].isalpha() and short and not last[:1].isdigit():
        return None  # The end of a name, such as cache-5m.
    if doubt := phrases.qualifier(text, reading.end, before):
        return doubt
    if after == "vague":
        return phrases.VAGUE
    role = roles.of_length(text, reading.start, reading.end, before)
    if role or last in _SPENT or (last == "in" and before[-2] in _RESULTS):
        return role
    if phrase[0] == "a" and phrase.count(" ") == 1 and after != "span":
        is_rate = last in _FREQUENCY or any(map(str.isdigit, last + before[-2]))
        return None if is_rate else "a length or a figure of speech"
    if last == "after" and after != "span" and not _has_finished(text, reading):
        return "may be a time limit or a point in time"
    if last in ("in", "within"):
        return "" if last == "in" and _FINISHED.intersection(before[-6:]) else "may be a deadline"
    if after == "measure":
        return purposes.MEASUREMENT
    if after == "offset":
        return "may be a point in time"
    return _judge_letter(phrase, short, after, last) if short and after != "span" else ""


def _has_finished(text: str, reading: ParsedValue) -> bool:
    """Whether something ended after this long. What "fails after 30 seconds" met a limit."""
    sides = phrases.sentence_before(text, reading.start), phrases.sentence_after(text, reading.end)
    words = phrases.words_of(sides[0])[-6:] or phrases.words_of(sides[1])[:8]
    return not _ENDED.isdisjoint(words)


def _judge_letter(phrase: str, letter: str, after: str | None, last: str) -> str | None:
    """Judge a length whose unit is one letter, which is often no unit of time."""
    if (after == "things" and letter in "msd") or _DECADE.fullmatch(phrase):
        return None
    if letter == "m":
        return "minutes, metres or millions"
    if _STATUS.fullmatch(phrase):
        return None if last == "http" else "seconds or status codes"
    if letter == "s" and last == "the" and phrase[1:] == "0s":
        return "seconds or a decade"
    return ""
