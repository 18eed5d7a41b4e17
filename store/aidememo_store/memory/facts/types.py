"""The ten fact types, and how one is inferred from wording."""

import re
from enum import StrEnum
from string import ascii_lowercase

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import quoted


class FactType(StrEnum):
    DECISION = "decision"
    CONVENTION = "convention"
    PATTERN = "pattern"
    PREFERENCE = "preference"
    LESSON = "lesson"
    ERROR = "error"
    CLAIM = "claim"
    NOTE = "note"
    UNKNOWN = "unknown"
    QUESTION = "question"

    @property
    def weight(self) -> float:
        """How much the type matters, from 0.5 to 2."""
        return _WEIGHTS.get(self, 2.0)

    @property
    def decays(self) -> bool:
        """Whether a fact of this type grows less trustworthy with age."""
        return self.weight <= 1


_WEIGHTS = {"pattern": 1.5, "claim": 1.0, "note": 1.0, "unknown": 1.0, "question": 0.5}
_SPELLINGS = {
    **{f"{kind}{ending}": kind for kind in FactType for ending in ("", "s")},
    "rule": FactType.CONVENTION,
    "pref": FactType.PREFERENCE,
    "learning": FactType.LESSON,
    **dict.fromkeys(("err", "mistake", "failure"), FactType.ERROR),
}


def parse_type(name: str) -> FactType:
    try:
        return _SPELLINGS[name.strip().lower()]
    except KeyError:
        known = ", ".join(FactType)
        raise InvalidInput(f"unknown fact type {quoted(name)}; use one of {known}") from None


def is_type_label(word: str) -> bool:
    return word.lower() in _SPELLINGS


_NOT_NEGATED = "".join(
    f"(?<!{negation} {filler})"
    for negation in ("not", "n't", "never", "no longer")
    for filler in ("", "yet ", "been ", "yet been ")
)
# In order of precedence: the words that can start a cue, and the cue itself.
_CUES = [
    (kind, frozenset(triggers.encode().split()), re.compile(rf"\b(?:{cue})\b"))
    for kind, triggers, cue in (
        (
            FactType.QUESTION,
            "question why",
            r"^question|(?<!is )(?<!'s )(?<!reason )(?<!explains )why",
        ),
        (
            FactType.DECISION,
            "decision decided picked chose go going rolled",
            rf"^decision|(?:we|i) (?:picked|chose)"
            rf"|(?=dec|go|rol){_NOT_NEGATED}(?:decided|go(?:ing)? with|rolled out)",
        ),
        (
            FactType.PREFERENCE,
            "preference prefer prefers favorite favourite like dislike",
            r"^preference|(?:i|we) prefer|(?:user|team) prefers|my favou?rite|i (?:dis)?like",
        ),
        (
            FactType.LESSON,
            "lesson learned tried turns wish cause caused",
            r"^lesson|(?:we|i) learned|learned that|tried|turns out|wish i had|root cause was"
            r"|caused by",
        ),
        (
            FactType.ERROR,
            "error mistake avoid do don never failure",
            r"^error(?! (?:rates?|budgets?|counts?|pages?)\b)|^mistake"
            r"|avoid|do not|don't|never again|was a mistake|failure mode",
        ),
        (
            FactType.CONVENTION,
            "always never every convention conventions rule",
            r"always|never|every time|conventions?|house rule|rule(?=:)",
        ),
        (
            FactType.PATTERN,
            "pattern patterns implemented uses",
            r"patterns?|(?:is|are) implemented with|uses(?= .{0,200}?\bfor )",
        ),
        (FactType.CLAIM, "claim believe think", r"claim|we (?:believe|think)"),
    )
]
_TRIGGERS = frozenset().union(*(triggers for _, triggers, _ in _CUES))
# Turns all but a-z into spaces, several times faster than a pattern finds the words.
_ONLY_LETTERS = bytes(code if chr(code) in ascii_lowercase else 32 for code in range(256))


def infer_type(content: str) -> FactType | None:
    """The type that the wording suggests. A leading label such as `Lesson:` wins."""
    text = content.strip().lower().replace("’", "'")
    label, colon, _ = text[:20].partition(":")
    if colon and label in _SPELLINGS:
        return _SPELLINGS[label]
    if text.endswith(("?", "？")):
        return FactType.QUESTION
    if present := _TRIGGERS.intersection(text.encode().translate(_ONLY_LETTERS).split()):
        for kind, triggers, cue in _CUES:
            if not triggers.isdisjoint(present) and cue.search(text):
                return kind
    return None
