"""Finds names that are probably one name, without comparing every pair."""

import re
from collections.abc import Iterable

from rapidfuzz import fuzz, process

_SIMILAR = 90.5
_NEIGHBOURS = 12
_SEPARATORS = re.compile(r"[\s_./-]+")


def lookalikes(names: Iterable[str]) -> list[tuple[str, str]]:
    """Pair the names that nearly match. One slip leaves a name's start or its end alone, so its
    twin sorts near it, forwards or backwards. Names with different numbers, such as two hosts or
    versions, are never twins."""
    spelled = [
        (re.findall(r"\d+", name), _SEPARATORS.sub("", name.casefold()), name) for name in names
    ]
    pairs: set[tuple[str, str]] = set()
    for step in (1, -1):
        ordered = sorted((numbers, key[::step], name) for numbers, key, name in spelled)
        for place, (numbers, key, name) in enumerate(ordered, 1):
            following = ordered[place : place + _NEIGHBOURS]
            others = {other: text for digits, text, other in following if digits == numbers}
            if best := process.extractOne(key, others, scorer=fuzz.ratio, score_cutoff=_SIMILAR):
                pairs.add((min(name, best[2]), max(name, best[2])))
    return sorted(pairs)
