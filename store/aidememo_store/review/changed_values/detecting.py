"""Tells whether a newer fact gives another value for the subject of an older one.

The rules know English words, and nothing of meaning. tests/benchmarks/changed_values.py measures
them.
"""

from collections.abc import Iterator
from itertools import product

from aidememo_store.review.changed_values.claims import claims
from aidememo_store.review.changed_values.comparison import Comparison
from aidememo_store.review.changed_values.evidence import Evidence, evidence
from aidememo_store.review.changed_values.replacements import replacements, unshared
from aidememo_store.review.changed_values.values import LONGEST_STATEMENT
from aidememo_store.review.changed_values.weights import ENOUGH, WEIGHTS
from aidememo_store.review.curation.values import Difference

_MOST_UNSHARED = 12


def changed_value(older: str, newer: str) -> Difference | None:
    """How the newer fact's value differs from the older's, or None if both can be true."""
    if max(len(older), len(newer)) > LONGEST_STATEMENT:
        return None
    for difference, signs in readings(older, newer):
        if sum(WEIGHTS[sign] * count for sign, count in signs.items()) >= ENOUGH:
            return difference
    return None


def readings(older: str, newer: str) -> Iterator[tuple[Difference, Evidence]]:
    """Each way in which a value may have changed, and the signs for and against it."""
    olds, news = claims(older), claims(newer)
    repeated = {claim.words for claim in olds} & {claim.words for claim in news}
    for old, new in product(olds, news):
        if old.is_event or new.is_event:
            continue
        later = (old is not olds[0]) + (new is not news[0])
        # Two later clauses are about whatever their first clauses named.
        if later == 2 and olds[0].words not in repeated:
            continue
        if old.words in repeated or new.words in repeated:
            continue
        # A fact that repeats a denial in another clause does not lift it.
        if old.is_negated and any(c.is_negated and c.keys & old.keys for c in news if c is not new):
            continue
        gone, come = unshared(old, new), unshared(new, old)
        if len(gone) + len(come) > _MOST_UNSHARED:
            continue
        for change in replacements(old, new, gone, come):
            if signs := evidence(Comparison(old, new, gone, come, change)):
                yield change.difference, signs | {"a later clause": later == 1}
