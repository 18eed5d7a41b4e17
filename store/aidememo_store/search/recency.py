"""Puts the newer of two close facts first, when both answer a question about as well."""

import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from aidememo_store.search.corpus import Mask, Scores, Slots

# How many of the best hits are compared.
COMPARED = 3
# The share of the older one's score that it takes. A fact with every word needs less, since an
# update is wordier than what it updates.
_ABOUT_AS_GOOD, _WITH_EVERY_WORD = 0.8, 0.6
# The cosine of two facts that say much the same. Two that give different figures need less.
_CLOSE, _CLOSE_WITH_FIGURES = 0.7, 0.4
_AHEAD = 0.01
_FIGURE = re.compile(r"\d+")


def lifts_for_newer(
    oldest_first: Slots,
    scores: NDArray[np.float64],
    exact: Mask,
    trust: NDArray[np.floating],
    cosines: Scores,
    read: Callable[[Slots], list[str]],
) -> NDArray[np.float64]:
    """What each fact must gain to pass the older ones like it that are trusted no more."""
    lifted = scores.copy()
    for new in range(len(scores)):
        share = _WITH_EVERY_WORD if exact[new] else _ABOUT_AS_GOOD
        for old in range(new):
            is_rival = lifted[new] <= lifted[old] and scores[new] >= scores[old] * share
            if not is_rival or trust[new] < trust[old] or cosines[new, old] < _CLOSE_WITH_FIGURES:
                continue
            if cosines[new, old] >= _CLOSE or _figures_differ(*read(oldest_first[[old, new]])):
                lifted[new] = lifted[old] + _AHEAD
    return lifted - scores


def _figures_differ(one: str, other: str) -> bool:
    ones, others = set(_FIGURE.findall(one)), set(_FIGURE.findall(other))
    return bool(ones and others) and ones != others
