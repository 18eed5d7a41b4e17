"""Evidence that two mentions of one amount are about different things."""

import re
from collections.abc import Set
from datetime import date, tzinfo
from functools import cached_property

from aidememo_store.memory.keywords.analyzer import STOP_WORDS, stem
from aidememo_store.search.totals.dates import clear_dates
from aidememo_store.search.totals.display import day_of
from aidememo_store.search.totals.entries import CountedItem

_AMOUNT = "\0"
_WINDOW = 200
_LONGEST_OBJECT = 3
_NEAR = 4
_WORD = re.compile(r"\0|#?\w++(?:[-./]\w++)*+|[.:;!?\n]")
_BREAKS = frozenset(".:;!?\n")
_IDENTIFIER = re.compile(r"(#|[a-z]++-)[0-9]++|(?:eu|us|ap|sa|ca|af)-[a-z]++(?:-?[0-9])?")
_ONE_MORE = frozenset(("another", "second", "third", "again", "unrelated", "separate"))
# "A 30 second wait", "up again" and "use a separate pool" tell of no further event.
_NOT_ONE_MORE = frozenset(
    """per up back works working healthy green happen happens never use add
    one""".split()  # noqa: SIM905
)
# Retellings swap these freely.
_INTERCHANGEABLE = STOP_WORDS | frozenset(
    """ticket lesson result note error decision summary fix fixed resolved outage downtime incident
    down offline unavailable took lasted lost spent cost costs paid charged billed caused about
    around roughly total today yesterday""".split()  # noqa: SIM905
)


class MentionTraits:
    """One mention. Its traits are worked out only when a comparison needs them."""

    def __init__(self, entry: CountedItem, entities: Set[str], zone: tzinfo) -> None:
        self.entry = entry
        self.observed_at = entry.event.observed_at
        self._entities = entities
        self._zone = zone

    def differs_from(self, earlier: "MentionTraits") -> bool:
        return (
            _apart(self._entities, earlier._entities)
            or _other_object(self._words, earlier._words)
            or self._adds_to(earlier)
            or _apart(self._days, earlier._days)
            or self._names_another(earlier)
        )

    def _adds_to(self, earlier: "MentionTraits") -> bool:
        """Whether it tells of one more event. "The second" may retell an earlier "another"."""
        lead = self._before_one_more
        return lead is not None and (lead != "the" or earlier._before_one_more is None)

    def _names_another(self, other: "MentionTraits") -> bool:
        mine, theirs = self._identifiers, other._identifiers
        return any(_apart(mine[kind], theirs[kind]) for kind in mine if kind in theirs) or (
            _apart(self._names, other._names)
            and self._names.isdisjoint(other._words)
            and other._names.isdisjoint(self._words)
        )

    @cached_property
    def _nearby(self) -> tuple[str, str, str]:
        """The text just before the amount, the amount, and the text just after it."""
        text = self.entry.event.content
        start, end = self.entry.reading.start, self.entry.reading.end
        return text[max(start - _WINDOW, 0) : start], text[start:end], text[end : end + _WINDOW]

    @cached_property
    def _written(self) -> list[str]:
        before, _, after = self._nearby
        return _WORD.findall(f"{before} {_AMOUNT} {after}")

    @cached_property
    def _words(self) -> list[str]:
        return [word.lower() for word in self._written if word not in _BREAKS]

    @cached_property
    def _days(self) -> set[date]:
        nearby = "".join(self._nearby)
        return {day_of(at, self._zone) for at in clear_dates(nearby, self.entry.time, self._zone)}

    @cached_property
    def _names(self) -> set[str]:
        """The capitalised words, except at the start of a sentence and such as DNS or CPU."""
        return {
            word.lower()
            for previous, word in zip([".", *self._written], self._written, strict=False)
            if word[0].isupper() and not word.isupper() and previous not in _BREAKS
        } - _INTERCHANGEABLE

    @cached_property
    def _identifiers(self) -> dict[str, set[str]]:
        """The ids by kind, since INC-7 and INC-8 are two things but INC-7 and PR-8 may be one."""
        kinds: dict[str, set[str]] = {}
        for word in self._words:
            if found := _IDENTIFIER.fullmatch(word):
                kinds.setdefault(found[1] or "region", set()).add(word)
        return kinds

    @cached_property
    def _before_one_more(self) -> str | None:
        """The word before an "another" that opens the text or is near the amount, if any does."""
        words = ["", "", *self._words]
        amount = words.index(_AMOUNT)
        for place, word in enumerate(words):
            if word in _ONE_MORE and (place - 2 < _NEAR or abs(place - amount) <= _NEAR):
                is_unit = word == "second" and words[place - 1].isdigit()
                if not is_unit and _NOT_ONE_MORE.isdisjoint(words[place - 2 : place]):
                    return words[place - 1]
        return None


def _apart(first: Set[object], second: Set[object]) -> bool:
    return bool(first and second) and first.isdisjoint(second)


def _shared_start(first: list[str], second: list[str]) -> int:
    unlike = (place for place, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(unlike, min(len(first), len(second)))


def _other_object(first: list[str], second: list[str]) -> bool:
    """Whether only the object differs, as in "paid $20 for Figma" and "paid $20 for Copilot"."""
    head = _shared_start(first, second)
    tail = _shared_start(first[head:][::-1], second[head:][::-1])
    objects = [words[head : len(words) - tail] for words in (first, second)]
    are_short = all(len(words) <= _LONGEST_OBJECT and _AMOUNT not in words for words in objects)
    if head + tail < 2 or not are_short:
        return False
    return _apart(*({stem(w) for w in words if w not in _INTERCHANGEABLE} for words in objects))
