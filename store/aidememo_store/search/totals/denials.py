"""Tells a fact that says something happened from one that says it did not."""

import re
from collections.abc import Sequence

from aidememo_store.memory.keywords.analyzer import STOP_WORDS, Token, stem

_ANY_NEGATION = re.compile(r"\b(?:not?|never|zero|without)\b|n['’]t\b", re.IGNORECASE)
_WORD = re.compile(r"n['’]t\b|\w+?(?=n['’]t\b)|\w+|[^\w\s]")
_OF_A_VERB, _OF_A_NOUN = {"not", "never", "n't", "n’t"}, {"no", "zero", "without"}
_BETWEEN = {
    "been",
    "be",
    "yet",
    "once",
    "ever",
    "actually",
    "longer",
    "any",
    "more",
    "new",
    "further",
}
_AFTER_A_NOUN = STOP_WORDS | {
    "today",
    "yesterday",
    "last",
    "since",
    "during",
    "occurred",
    "happened",
}
_NOUN_ENDING = re.compile(r"(?<=\w{4})(?:ure|ment|al|ation)s?$")


def is_negative(query: str) -> bool:
    return _ANY_NEGATION.search(query) is not None


def is_denied(text: str, terms: set[str]) -> bool:
    """Whether each time that the text has one of these terms, it is after a negation."""
    if not _ANY_NEGATION.search(text):
        return False
    words, denied = _WORD.findall(text.casefold()), set[int]()
    stems = list(map(stem, words))
    for place, word in enumerate(words):
        if word not in _OF_A_VERB and word not in _OF_A_NOUN:
            continue
        start = place + 1
        while start < len(words) and words[start] in _BETWEEN:
            start += 1
        end = start
        while end < len(words) and stems[end] in terms:
            end += 1
        # "No Redis connection" denies a connection, and not Redis.
        follows = words[end] if end < len(words) else "."
        if (
            word in _OF_A_VERB
            or words[start - 1] == "longer"
            or not follows.isalnum()
            or follows in _AFTER_A_NOUN
        ):
            denied.update(range(start, end))
    affirmed = {one for place, one in enumerate(stems) if place not in denied}
    return any(stems[place] not in affirmed for place in denied)


def with_their_verbs(wanted: Sequence[Token]) -> str:
    """The words, each noun followed by its verb, since "failures" does not match "failed"."""
    words = [token.word for token in wanted]
    return " ".join(dict.fromkeys((*words, *(_NOUN_ENDING.sub("", word) for word in words))))
