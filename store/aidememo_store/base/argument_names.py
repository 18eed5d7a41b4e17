"""Finds the parameter that an unknown argument was probably meant for."""

import re
from collections.abc import Iterable
from functools import lru_cache

_WORD = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])")
_FILLERS = frozenset(("id", "fact", "name", "is", "in", "at", "to", "from", "only", "include"))
_SYNONYMS = {
    "after": "since",
    "start": "since",
    "before": "until",
    "end": "until",
    "replace": "supersede",
    "label": "tag",
    "preview": "dry",
    "simulate": "dry",
}
_LONG_NAME = 8
_OF_AN_AUDIENCE = re.compile(r"(?:is_?)?(?:vis[ia]?b|shar|priva|audience|readers)", re.IGNORECASE)


def is_about_readers(name: str) -> bool:
    """Whether to ignore this name could show a text to more readers than were meant."""
    return _OF_AN_AUDIENCE.match(name) is not None


@lru_cache(maxsize=1024)
def plain(name: str) -> str:
    """Spell a name so that `dry_run`, `dryRun` and `dry-run` are the same."""
    return re.sub(r"[\s_-]", "", name).lower()


def resembling(name: str, known: Iterable[str]) -> list[str]:
    """The known names that it misspells, else those that it shortens or lengthens."""
    from rapidfuzz.distance import OSA

    known, spelling, words = list(known), plain(name), _words(name)
    typos = 2 if len(spelling) >= _LONG_NAME else 1 if len(spelling) > 2 else 0
    if misspelt := [one for one in known if OSA.distance(spelling, plain(one)) <= typos]:
        return misspelt
    readings = words, {_SYNONYMS.get(word, word) for word in words}
    return [
        one
        for one in known
        if words and (theirs := _words(one)) and any(w <= theirs or theirs <= w for w in readings)
    ]


@lru_cache(maxsize=1024)
def _words(name: str) -> frozenset[str]:
    singular = (re.sub("ies$", "y", word.lower()).removesuffix("s") for word in _WORD.findall(name))
    return frozenset(word for word in singular if len(word) > 1) - _FILLERS
