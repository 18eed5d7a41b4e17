"""How much lower a fact ranks for what has happened to its code."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aidememo_store.memory.facts.outdated import Stale

_GONE, _CHANGED = 0.6, 0.85


class Discount(NamedTuple):
    nums: NDArray[np.int64]
    factor: float
    may_lead: bool
    """Whether they still come first for holding every word."""


class Discounts:
    """Remembers the last marks that it was given, which change only with a commit or a write."""

    def __init__(self) -> None:
        self._known: tuple[Sequence[object], list[Discount]] = (), []

    def of(self, marks: Sequence[Mapping[int, Sequence[Stale]]]) -> list[Discount]:
        known, discounts = self._known
        if list(map(id, known)) != list(map(id, marks)):
            is_gone = {
                num: any(mark.is_absent for mark in found)
                for some in marks
                for num, found in some.items()
            }
            discounts = [
                Discount(np.array(nums), factor, not gone)
                for gone, factor in ((True, _GONE), (False, _CHANGED))
                if (nums := sorted(num for num in is_gone if is_gone[num] is gone))
            ]
            self._known = marks, discounts
        return discounts
