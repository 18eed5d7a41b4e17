"""Tells whether a newer fact gives another value for the subject of an older one.

The rules know English words, and nothing of meaning. tests/benchmarks/changed_values.py measures
them.
"""

from collections.abc import Iterator
from itertools import product

from aidememo_store.review.changed_values.claims import Claim, claims
from aidememo_store.review.changed_values.evidence import Evidence, evidence
from aidememo_store.review.changed_values.replacements import replacements, unshared
from aidememo_store.review.changed_values.weights import ENOUGH, WEIGHTS
from aidememo_store.review.curation.values import Difference

LONGEST_TEXT = 600
_MOST_UNSHARED = 12


def changed_value(older: str, newer: str) -> Difference | None:
    """How the newer fact's value differs from the older's, or None if both can be true."""
    if max(len(older), len(newer)) > LONGEST_TEXT:
        return None
    for difference, signs in readings(older, newer):
        if sum(WEIGHTS[sign] * count for sign, count in signs.items()) >= ENOUGH:
            return difference
    return None


def readings(older: str, newer: str) -> Iterator[tuple[Difference, Evidence]]:
    """Each way in which a value may have changed, and the signs for and against it."""
    olds, news = claims(older), claims(newer)
    for old, new in product(olds, news):
        if old.is_event or new.is_event:
            continue
        is_later = old is not olds[0] or new is not news[0]
        gone, come = unshared(old, new), unshared(new, old)
        if (
            len(gone) + len(come) > _MOST_UNSHARED
            or _is_repeated(old, news)
            or _is_repeated(new, olds)
        ):
            continue
        if old is not olds[0] and new is not news[0] and not _is_repeated(olds[0], news):
            # What follows is about whatever the first clause named.
            continue
        for change in replacements(old, new, gone, come):
            if any(term.is_label for term in change.old + change.new):
                continue
            if signs := evidence(old, new, gone, come, change):
                yield change.difference, signs | {"a later clause": is_later, "any pair": 1}


def _is_repeated(claim: Claim, others: tuple[Claim, ...]) -> bool:
    return any(
        claim.keys == other.keys
        and claim.is_negated == other.is_negated
        and claim.words == other.words
        for other in others
    )
