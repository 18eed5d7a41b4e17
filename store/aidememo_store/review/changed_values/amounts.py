"""Reads amounts, so that "2 minutes" equals "120s" and can be compared with "1 hour"."""

import re
from typing import NamedTuple

from aidememo_store.review.curation import lexicon

_DAY = 86_400
_SECONDS = {"ns": 1e-9, "milliseconds": 1e-3, "seconds": 1, "minutes": 60, "m": 60, "hours": 3600}
_SECONDS |= {"days": _DAY, "d": _DAY, "night": _DAY, "weeks": 7 * _DAY, "months": 30 * _DAY}
_SECONDS |= {"quarter": 90 * _DAY, "years": 360 * _DAY}
_BYTES = {"b": 1, "byte": 1, "bytes": 1, "g": 1024**3} | {
    spelling: 1024**power
    for power, prefix in enumerate(("kilo", "mega", "giga", "tera"), 1)
    for spelling in (f"{prefix[0]}b", f"{prefix[0]}ib", f"{prefix[0]}i", f"{prefix}bytes")
}
_SCALES = {"k": 1e3, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_UNITS = {
    **{f"{prefix}hz": ("rate", 1000**power) for power, prefix in enumerate(("", "k", "m", "g"))},
    **{unit: ("time", size) for unit, size in _SECONDS.items()},
    **{unit: ("size", size) for unit, size in _BYTES.items()},
    **{unit: ("count", size) for unit, size in _SCALES.items()},
    "%": ("share", 1),
}
_PERIODS = {"hourly": "hour", "daily": "day", "nightly": "day", "weekly": "week"}
_PERIODS |= {"monthly": "month", "quarterly": "quarter", "yearly": "year", "annually": "year"}
_SPELLED = lexicon.NUMBER_WORDS | {"fifteen": "15", "twenty": "20", "thirty": "30", "forty": "40"}
_SPELLED |= {"fifty": "50", "sixty": "60", "ninety": "90", "once": "1", "twice": "2"}
_SPELLED |= {"noon": "12:00", "midnight": "0:00"}
_MONTHS = "january february march april may june july august september october november december"
_MONTH = {name: month for month in _MONTHS.split() for name in (month, month[:3])}
_WEEKDAY = re.compile(r"((?:mon|tues|wednes|thurs|fri|satur|sun)day)s?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*")
_DAY_OF_MONTH = re.compile(r"(\d\d?)(?:st|nd|rd|th)?")
_CLOCK = re.compile(r"(\d\d?)(?::(\d\d))?([ap]m)?")
_VERSION = re.compile(r"[v^~]\d+(?:\.[\dx]+)*|\d+\.\d+(?:\.[\dx]+)+|\d+\.x")
_NUMBER = re.compile(r"[$€£]?(-?\d[\d,_]*(?:\.\d+)?)(-?)([a-z%]*)(?:/[a-z]+|\+)?")


class Amount(NamedTuple):
    measure: str
    """Such as "time", "size" or "count"."""
    value: str
    written: str = ""
    """The number before its unit was applied."""
    length: int = 1
    """How many words it took."""
    recurs: bool = False
    """Whether it says how often, as "every 5 minutes" does."""


def amount(previous: str, word: str, following: str) -> Amount | None:
    """The amount that starts at a word, if any. The words are in lower case."""
    if word in _PERIODS:
        previous, word = "every", _PERIODS[word]
    is_ordinal = word == "second" and previous != "every" and following.isalpha()
    if (
        previous in ("a", "an", "every", "each")
        and not is_ordinal
        and (unit := _unit(word))
        and unit[0] == "time"
    ):
        return Amount("time", f"{unit[1]:.9g}", recurs=True)
    if word in _MONTH and (day := _DAY_OF_MONTH.fullmatch(following)):
        return Amount("date", f"{_MONTH[word]} {day[1]}", length=2)
    if len(word) > 3 and word in _MONTH:
        return Amount("date", word)
    if "day" in word and (weekday := _WEEKDAY.fullmatch(word)):
        return Amount("weekday", weekday[1], recurs=True)
    head, hyphen, tail = word.partition("-")
    is_pronoun = word == "one" and previous in ("the", "old", "new")
    if head in _SPELLED and (not hyphen or _unit(tail)) and not is_pronoun:
        word = _SPELLED[head] + hyphen + tail
    found = None if word.isalpha() else _in_digits(word, following)
    return found._replace(recurs=True) if found and previous == "every" else found


def _in_digits(word: str, following: str) -> Amount | None:
    if _DATE.fullmatch(word):
        return Amount("date", word)
    if following in _MONTH and (day := _DAY_OF_MONTH.fullmatch(word)):
        return Amount("date", f"{_MONTH[following]} {day[1]}", length=2)
    if _VERSION.fullmatch(word):
        return Amount("count", word.lstrip("v^~").removesuffix(".x"))
    half = following if following in ("am", "pm") else ""
    if (clock := _CLOCK.fullmatch(word + half)) and (clock[2] or clock[3]):
        hour = int(clock[1]) % 12 + 12 * (clock[3] == "pm") if clock[3] else int(clock[1])
        return Amount("clock", f"{hour}:{clock[2] or '00'}", length=1 + bool(half))
    if not (number := _NUMBER.fullmatch(word)):
        return None
    digits, hyphen, suffix = number[1].replace(",", "").replace("_", ""), number[2], number[3]
    if unit := _unit(suffix or following):
        return Amount(unit[0], f"{float(digits) * unit[1]:.9g}", digits, 1 if suffix else 2)
    is_count = hyphen or suffix in ("", "x", "p", "px", "st", "nd", "rd", "th")
    return Amount("count", digits, digits) if is_count else None


def _unit(word: str) -> tuple[str, float] | None:
    return _UNITS.get(lexicon.UNIT_SPELLINGS.get(word, word))
