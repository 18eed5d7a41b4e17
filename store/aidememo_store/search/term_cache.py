"""Which facts hold the terms that were searched for. A new fact changes every score but only the
lists of its own terms, so these are extended rather than read again after each write."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.columns import searched
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.keywords.index import terms_of
from aidememo_store.search.signals import ROW, Integers

_ENTRIES_KEPT = 4_000_000
_COST_OF_A_TERM = 100
# Past this many terms in new facts, reading the lists again is quicker.
_MOST_NEW_TERMS = 2000


class TermHolders(NamedTuple):
    slots: NDArray[np.intp]
    """Ascending."""
    counts: NDArray[np.int32]


class HeldTerms:
    def __init__(self) -> None:
        self._by_term: dict[str, TermHolders] = {}
        self._entries = 0

    def get(self, term: str) -> TermHolders | None:
        return self._by_term.get(term)

    def keep(self, term: str, holders: TermHolders) -> None:
        if self._entries > _ENTRIES_KEPT:
            self._by_term, self._entries = {}, 0
        self._by_term[term] = holders
        self._entries += len(holders.slots) + _COST_OF_A_TERM

    def extend(self, tx: Transaction, signals: Integers, first_slot: int) -> bool:
        """Takes in new facts. After False, these lists are of no more use."""
        lengths = signals[ROW["length"]].tolist()
        if not self._by_term or sum(lengths) + len(lengths) > _MOST_NEW_TERMS:
            return False
        facts = load_facts(tx, signals[ROW["num"]].tolist())
        for slot, (fact, length) in enumerate(zip(facts, lengths, strict=True), first_slot):
            terms = terms_of(searched(fact), fact.entities, fact.tags)
            # A fact in the bin, for one, is not indexed.
            if len(terms) != length:
                return False
            for term, count in Counter(terms).items():
                if held := self._by_term.get(term):
                    slots = np.append(held.slots, np.array([slot], np.intp))
                    counts = np.append(held.counts, np.array([count], np.int32))
                    self._by_term[term] = TermHolders(slots, counts)
                    self._entries += 1
        return True
