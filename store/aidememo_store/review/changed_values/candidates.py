"""Narrows many facts to the few pairs that are worth reading closely."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from itertools import combinations

from aidememo_store.memory.keywords.index import terms_of
from aidememo_store.review.changed_values.values import LONGEST_STATEMENT

_RAREST, _MOST_HOLDERS, _CLOSEST = 4, 200, 5
_SHARE = 0.2
# Hits share the words of their query anyway, and every search pays for comparing them.
_SHARE_AMONG_HITS = 0.5


@lru_cache(maxsize=20_000)
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms_of(text, (), ()))


def _statements(texts: Mapping[int, str]) -> dict[int, frozenset[str]]:
    return {num: _terms(text) for num, text in texts.items() if len(text) <= LONGEST_STATEMENT}


def _likeness(ours: frozenset[str], theirs: frozenset[str]) -> float:
    shared = len(ours & theirs)
    return shared and shared / min(len(ours), len(theirs))


def are_alike(one: str, other: str) -> bool:
    are_short = max(len(one), len(other)) <= LONGEST_STATEMENT
    return are_short and _likeness(_terms(one), _terms(other)) > _SHARE


def among_a_few(texts: Mapping[int, str]) -> list[tuple[int, int]]:
    terms = _statements(texts).items()
    return [
        (a, b) for (a, x), (b, y) in combinations(terms, 2) if _likeness(x, y) >= _SHARE_AMONG_HITS
    ]


def among_many(texts: Mapping[int, str], asking: Collection[int]) -> Iterator[tuple[int, int]]:
    """Pair each that is asking with the closest of those that share one of its rarest terms."""
    terms, holders = _statements(texts), defaultdict(list)
    for num, held in terms.items():
        for term in held:
            holders[term].append(num)
    for num in filter(terms.__contains__, asking):
        lists = (holders[term] for term in terms[num] if 1 < len(holders[term]) <= _MOST_HOLDERS)
        near = set[int]().union(*sorted(lists, key=len)[:_RAREST]) - {num}
        closest = sorted((_likeness(terms[num], terms[other]), other) for other in near)
        yield from ((num, other) for share, other in closest[-_CLOSEST:] if share > _SHARE)
