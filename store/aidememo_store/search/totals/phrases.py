"""What the words around an amount make of it: a range, a rate or a bound.

Every look around an amount is at a window of fixed size, so reading stays linear in the text.
"""

import re
from dataclasses import dataclass
from decimal import Decimal

from aidememo_store.search.totals.numbers import SPELLED

RANGE = "a range or a change, not one amount"
RATE = "a rate, not an amount"
BOUND = "a bound, not an amount"
UNCLEAR_NUMBER = "the number has no single reading"
PART = "part of an earlier amount, or that amount again"
FRAME = "the period in which another length fell"
VAGUE = "no exact number"

ZERO = Decimal(0)
_WINDOW = 48
_SENTENCE = 160
_SENTENCE_END = re.compile(r"(?<![aApP]\.[mM])[.;!?](?:\s|\Z)|\n")


@dataclass(slots=True)
class ParsedValue:
    """An amount or a date in a text."""

    start: int
    end: int
    value: Decimal
    """Money, seconds, or for a date the milliseconds since the epoch."""
    unit: str
    doubt: str = ""
    """Why it cannot be counted."""


_DASHES = "-–—~>→"
_JOINERS = frozenset(("to", "or", "and", "-", "–", "—", "->", "→"))
_JOINT = r"(?: ?(?:->|[-–—~→]) ?| to | or | (?P<and>and) )"
_BARE_JOINT = re.compile(_JOINT, re.IGNORECASE)
_LOW_END = rf"(?i)(?<![\w.,:/#-])(?:[0-9][0-9.,]*+[kmhs]?|{SPELLED}){_JOINT}\Z"
_PERIOD = r"(?:second|minute|hour|day|night|week|month|quarter|year)\b"
_RATE = re.compile(
    rf" ?/ ?[a-z]| (?:per|each|apiece|every|hourly|daily|weekly|monthly|yearly|annually)\b"
    rf"| an? (?:{_PERIOD}(?! (?:ago|later|earlier|before|after))|(?:seat|user|head|piece)\b)",
    re.IGNORECASE,
)
_OF_IT = re.compile(r" of (?:it|which|that|this|them|those|these)\b", re.IGNORECASE)
_INCLUDING = frozenset(("including", "(including", "incl.", "(incl."))
_POINTERS = frozenset(("that", "those", "this", "these", "the"))
_WHOLES_COMPARED = 4
_BOUNDS = frozenset(("under", "over", "below", "above", "than", "least", "most", "max"))
_SIGNS = frozenset(("<", ">", "<=", ">=", "≤", "≥"))
_HEDGES = frozenset(("about", "around", "roughly", "approximately", "nearly", "almost", "only"))
_HEDGES |= {"just", "exactly", "another", "~", "approx.", "some"}


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def words_of(text: str) -> list[str]:
    return re.findall("[a-z]+", text.lower())


def sentence_before(text: str, start: int) -> str:
    return _SENTENCE_END.split(text[max(start - _SENTENCE, 0) : start])[-1]


def sentence_after(text: str, end: int) -> str:
    return _SENTENCE_END.split(text[end : end + _SENTENCE], maxsplit=1)[0]


def in_one_sentence(text: str, one: ParsedValue, other: ParsedValue) -> bool:
    start, end = min(one.end, other.end), max(one.start, other.start)
    return end - start < _SENTENCE and not _SENTENCE_END.search(text, start, end)


def words_before(text: str, start: int) -> list[str]:
    """The last few words in lower case, without a final "about". There are at least two."""
    words = ["", "", *text[start - _WINDOW if start > _WINDOW else 0 : start].lower().split()]
    if words[-1] in _HEDGES:
        words.pop()
    return words


def qualifier(text: str, end: int, before: list[str]) -> str:
    """Why the amount that ends here is a rate or a bound, if it is one."""
    if _RATE.match(text, end):
        return RATE
    last = before[-1]
    is_bound = last in _BOUNDS or last in _SIGNS or (last == "to" and before[-2] == "up")
    return BOUND if is_bound or text[end : end + 1] == "+" else ""


def append(readings: list[ParsedValue], reading: ParsedValue, text: str, before: list[str]) -> None:
    """Add a reading, or turn it and what precedes it into one range."""
    start, last = reading.start, before[-1]
    if last in _JOINERS or (last and last[-1] in _DASHES):
        low = readings[-1] if readings else None
        if low and _joins(_BARE_JOINT.fullmatch(text, low.end, start), text, low.start):
            low.end, low.doubt = reading.end, RANGE
            return
        bare = re.compile(_LOW_END).search(text, max(start - _WINDOW, low.end if low else 0), start)
        if bare and _joins(bare, text, bare.start()):
            reading.start, reading.doubt = bare.start(), RANGE
    if readings and not reading.doubt and _is_part(reading, readings, text, before):
        reading.doubt = PART
    readings.append(reading)


def _is_part(
    reading: ParsedValue, earlier: list[ParsedValue], text: str, before: list[str]
) -> bool:
    """Whether it is part of an earlier amount: "10 minutes of it", "including $5 tax"."""
    earlier = earlier[-_WHOLES_COMPARED:]
    wholes = [one.value for one in earlier if one.unit == reading.unit and not one.doubt]
    if not wholes:
        return False
    if before[-1] in _POINTERS and reading.value in wholes:
        return True
    is_led = before[-1] in _INCLUDING or (before[-2].lstrip("("), before[-1]) == ("of", "which")
    return ZERO < reading.value <= max(wholes) and bool(is_led or _OF_IT.match(text, reading.end))


def _joins(joint: re.Match[str] | None, text: str, low_start: int) -> bool:
    """Whether a joint makes a range. "And" does so only after "between"."""
    if joint is None:
        return False
    return not joint["and"] or words_before(text, low_start)[-1] == "between"
