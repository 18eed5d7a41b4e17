"""Reads amounts, so that "2 minutes" equals "120s" and can be compared with "1 hour"."""

import re
from typing import NamedTuple

from aidememo_store.review.curation import lexicon

_DAY = 86_400
_SECONDS = {"ns": 1e-9, "milliseconds": 1e-3, "seconds": 1, "minutes": 60, "hours": 3600}
_SECONDS |= {"days": _DAY, "d": _DAY, "weeks": 7 * _DAY, "months": 30 * _DAY, "years": 360 * _DAY}
_BYTES = {"b": 1, "byte": 1, "bytes": 1} | {
    prefix[0] + "b" if short == "b" else prefix[0] + "ib" if short else prefix + "bytes": 1024
    ** power
    for power, prefix in enumerate(("kilo", "mega", "giga", "tera"), 1)
    for short in ("b", "ib", "")
}
_SCALES = {"k": 1e3, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_UNITS = {
    **{unit: ("time", size) for unit, size in _SECONDS.items()},
    **{unit: ("size", size) for unit, size in _BYTES.items()},
    **{unit: ("count", size) for unit, size in _SCALES.items()},
    "%": ("share", 1),
}
_PERIODS = {"hourly": 3600, "daily": _DAY, "nightly": _DAY, "weekly": 7 * _DAY}
_PERIODS |= {"monthly": 30 * _DAY, "quarterly": 90 * _DAY, "yearly": 360 * _DAY}
_TENS = {"fifteen": "15", "twenty": "20", "thirty": "30", "forty": "40", "fifty": "50"}
_SPELLED = lexicon.NUMBER_WORDS | _TENS | {"sixty": "60", "ninety": "90", "twice": "2"}
_SPELLED |= {"single": "1", "noon": "12:00", "midnight": "0:00"}
_WEEKDAY = re.compile(r"((?:mon|tues|wednes|thurs|fri|satur|sun)day)s?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*")
_CLOCK = re.compile(r"(\d\d?)(?::(\d\d))?([ap]m)?")
_VERSION = re.compile(r"[v^~]\d+(?:\.[\dx]+)*|\d+\.\d+(?:\.[\dx]+)+|\d+\.x")
_NUMBER = re.compile(r"[$€£]?(-?\d[\d,_]*(?:\.\d+)?)-?([a-z%]*)\+?")


class Amount(NamedTuple):
    measure: str
    """Only amounts of one measure can replace each other."""
    value: str
    written: str = ""
    """The number before its unit was applied."""
    length: int = 1
    """How many words it took."""


def amount(word: str, following: str, previous: str) -> Amount | None:
    """The amount that starts at a word, if any. The words are in lower case."""
    if word in _PERIODS:
        return Amount("time", f"{_PERIODS[word]:.9g}")
    if weekday := _WEEKDAY.fullmatch(word):
        return Amount("weekday", weekday[1])
    if previous in ("a", "an", "every", "each") and (unit := _unit(word)) and unit[0] == "time":
        return Amount("time", f"{unit[1]:.9g}")
    word = _SPELLED.get(word, word)
    if _DATE.fullmatch(word):
        return Amount("date", word)
    if _VERSION.fullmatch(word):
        return Amount("count", word.lstrip("v^~").removesuffix(".x"))
    half = following if following in ("am", "pm") else ""
    if (clock := _CLOCK.fullmatch(word + half)) and (clock[2] or clock[3]):
        hour = int(clock[1]) % 12 + 12 * (clock[3] == "pm") if clock[3] else int(clock[1])
        return Amount("clock", f"{hour}:{clock[2] or '00'}", length=1 + bool(half))
    if not (number := _NUMBER.fullmatch(word)):
        return None
    digits, suffix = number[1].replace(",", "").replace("_", ""), number[2]
    if unit := _unit(suffix or following):
        return Amount(unit[0], f"{float(digits) * unit[1]:.9g}", digits, 1 if suffix else 2)
    if suffix in ("", "x", "px", "st", "nd", "rd", "th") or f"-{suffix}" in word:
        return Amount("count", digits, digits)
    return Amount("time", f"{float(digits) * 60:.9g}", digits) if suffix == "m" else None


def _unit(word: str) -> tuple[str, float] | None:
    return _UNITS.get(lexicon.UNIT_SPELLINGS.get(word, word))
