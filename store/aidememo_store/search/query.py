"""Reads what a query asks for, before any store is consulted."""

import calendar
import re
from datetime import date
from typing import NamedTuple

from aidememo_store.search.analyzer import Token, tokens

_LONGEST_NAME = 4
_NAMES_WITHIN = 40
_AROUND_A_NAME = "\"'“”‘’()[]{}<>,.;:!?`*"
_POSSESSIVE = re.compile(r"['’]s$")
_PHRASE = re.compile(r'["“]([^"“”]+)["”]')
# Every trace has these words, so they say nothing about this one.
_TRACE_BOILERPLATE = re.compile(
    r'Traceback \(most recent call last\):|\bFile (?=")|, line \d+, in\b|\bCaused by:'
    r"|During handling of the above exception, another exception occurred:"
    r"|\bException in thread\b|\.\.\. \d+ more\b|:\d+(?::\d+)?(?=\)|$)",
    re.MULTILINE,
)
_ASKS_WHEN = re.compile(r"\s*(?:when|since when|how long)\b", re.IGNORECASE)

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
# Most exact first. A bare month or year needs a preposition: "may" and "2048" are seldom dates.
_PERIODS = [
    re.compile(rf"(?<![\w.-])(?:{form})(?![\w-]|\.\d)", re.IGNORECASE | re.ASCII)
    for form in (
        rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?",
        rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
        rf"{_MONTH},? (?:of )?{_YEAR}",
        rf"(?:in|during|of|last|early|late) {_MONTH}",
        rf"(?:in|during|of) {_YEAR}",
    )
]
_SIGN_OF_A_DATE = re.compile(rf"\b(?:19|20)\d\d\b|\b(?:{'|'.join(_MONTHS)}|today|yesterday)")
_RELATIVE_DAYS = {"today": 0, "yesterday": 1}


class Period(NamedTuple):
    """A day, a month or a year. Without a year, it is that day or month of any year."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    days_ago: int | None = None

    def spans(self, today: date) -> list[tuple[date, date]]:
        """First and last days."""
        if self.days_ago is not None:
            return [(date.fromordinal(today.toordinal() - self.days_ago),) * 2]
        spans = []
        for year in [self.year] if self.year else range(max(today.year - 10, 1), today.year + 1):
            last = calendar.monthrange(year, self.month or 12)[1]
            if (self.day or 1) <= last:
                first = date(year, self.month or 1, self.day or 1)
                spans.append((first, date(year, self.month or 12, self.day or last)))
        return spans


class Query(NamedTuple):
    text: str
    words: list[Token]
    """Each once, without stop words."""
    small_words: set[str]
    """The stop words."""
    unfinished: Token | None
    """The last word, while it is being typed."""
    phrases: list[str]
    names: dict[str, range]
    """Runs of words that might name an entity, and their places among `text.split()`."""
    period: Period | None
    asks_when: bool


def read_query(text: str, typing: bool) -> Query:
    if "\n" in text:
        text = _TRACE_BOILERPLATE.sub(" ", text)
    chunks = text.split()
    every = tokens(text)
    words = list({token.whole: token for token in every if token.whole}.values())
    small_words = {token.word for token in every if not token.whole}
    if not words:
        # Perhaps "who" is the WHO.
        words = [token._replace(whole=(token.word,)) for token in every]
    unfinished = every[-1] if typing and every and text[-1].isalnum() else None
    # In a pasted trace, quotes are part of the message.
    phrases = _PHRASE.findall(text) if "\n" not in text else []
    asks_when = _ASKS_WHEN.match(text) is not None
    return Query(
        text, words, small_words, unfinished, phrases, _names(chunks), _period(text), asks_when
    )


def wording(text: str) -> str:
    """The words of a text in order, in the form in which phrases are compared."""
    return f" {' '.join(re.sub(r'[-_./:@]+', ' ', token.word) for token in tokens(text))} "


def _names(chunks: list[str]) -> dict[str, range]:
    bare = [_POSSESSIVE.sub("", chunk.strip(_AROUND_A_NAME)) for chunk in chunks[:_NAMES_WITHIN]]
    return {
        " ".join(bare[start:stop]).casefold(): range(start, stop)
        for start in range(len(bare))
        for stop in range(start + 1, min(start + _LONGEST_NAME, len(bare)) + 1)
    }


def _period(text: str) -> Period | None:
    if not (sign := _SIGN_OF_A_DATE.search(text.lower())):
        return None
    for form in _PERIODS:
        if found := form.search(text):
            year, month, day = (found.groupdict().get(part) for part in ("year", "month", "day"))
            if month and not month.isdigit():
                month = str(_MONTHS.index(month[:3].lower()) + 1)
            if 1 <= int(month or 1) <= 12:
                return Period(*(int(part) if part else None for part in (year, month, day)))
    return Period(days_ago=_RELATIVE_DAYS[sign[0]]) if sign[0] in _RELATIVE_DAYS else None
