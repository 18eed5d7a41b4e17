"""What ranking needs to know of the facts in one view, in arrays that follow the change log.

A fact's slot is its place in the arrays. Facts enter through `visible` and filters through
`condition`, so statistics and ranks never depend on anything that the caller cannot see.
"""

from collections import OrderedDict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ClauseElement, ColumnElement, Integer, bindparam, case, cast, func, select

from aidememo_store.caller import View
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Row, Transaction
from aidememo_store.facts.filters import Scope, condition
from aidememo_store.facts.tables import facts
from aidememo_store.facts.types import FactType
from aidememo_store.scopes.visibility import visible
from aidememo_store.search import index
from aidememo_store.times import HOUR

Slots = NDArray[np.intp]
Scores = NDArray[np.float32]
Mask = NDArray[np.bool_]

TYPES = tuple(FactType)
_K1, _B = 0.9, 0.4
_MASKS_KEPT = 16
_POSTINGS_KEPT = 4_000_000
# Past this many changed facts, loading afresh is quicker than asking for each.
_LARGEST_UPDATE = 20_000


def _percent(column: ColumnElement[float]) -> ColumnElement[int]:
    return cast(column * 100 + 0.5, Integer)


_COLUMNS: dict[str, ColumnElement[Any]] = {
    "num": facts.c.num,
    "length": facts.c.term_count,
    "session": func.coalesce(facts.c.session_num, 0),
    "hour": facts.c.time // HOUR,
    "type": case({kind.value: place for place, kind in enumerate(TYPES)}, value=facts.c.fact_type),
    "confidence": _percent(facts.c.confidence),
    "relevance": _percent(facts.c.relevance),
}


class Postings(NamedTuple):
    slots: Slots
    """Ascending."""
    scores: Scores
    """The term's BM25 share in each."""


def integers(text: str | None) -> NDArray[np.int64]:
    return np.fromstring(text or "", np.int64, sep=",")


@prepared
def _signals(view: View, some: bool) -> ClauseElement:
    # One string per column crosses into Python far faster than a tuple per row.
    statement = select(*map(func.group_concat, _COLUMNS.values()))
    statement = statement.where(visible(facts, view, by_key=some))
    return statement.where(among(facts.c.num, "nums")) if some else statement


@prepared
def _passing(scope: Scope, some: bool) -> ClauseElement:
    statement = select(func.group_concat(facts.c.num)).where(condition(scope, by_key=some))
    return statement.where(among(facts.c.num, "nums")) if some else statement


@prepared
def _changes_from() -> ClauseElement:
    return (
        select(*changes.c["seq", "at", "kind", "num"])
        .where(changes.c.seq >= bindparam("seq"))
        .order_by(changes.c.seq)
        .limit(_LARGEST_UPDATE)
    )


class Corpus:
    def __init__(self, view: View) -> None:
        self.view = view
        self.size = 0
        self._table = np.zeros((len(_COLUMNS), 0), np.int64)
        self._average_length = 1.0
        self._last_change: Row | None = None
        self._postings: dict[str, Postings] = {}
        self._postings_held = 0
        self._masks: OrderedDict[Scope, tuple[Mask, set[int]]] = OrderedDict()

    def __getitem__(self, column: str) -> NDArray[np.int64]:
        values: NDArray[np.int64] = self._table[_PLACES[column], : self.size]
        return values

    def catch_up(self, tx: Transaction) -> None:
        """Match the transaction's snapshot, which must be no older than the last one."""
        if self._last_change is None:
            return self._load(tx)
        log = tx.rows(_changes_from(), seq=self._last_change[0])
        # A different first row means that a backup was restored over the history that we knew.
        if not log or log[0] != self._last_change or len(log) == _LARGEST_UPDATE:
            return self._load(tx)
        changed = {num for _, _, kind, num in log[1:] if kind == "fact"}
        if changed and not self._update(tx, changed):
            return self._load(tx)
        self._last_change = log[-1]
        return None

    def slots_of(self, nums: NDArray[np.int64]) -> Slots:
        """The slots of those of these facts that are in the view."""
        if not self.size:
            return np.zeros(0, np.intp)
        known = self["num"]
        slots = known.searchsorted(nums)
        present: Mask = known.take(slots, mode="clip") == nums
        return slots[present]

    def postings(self, tx: Transaction, term: str) -> Postings:
        if (known := self._postings.get(term)) is not None:
            return known
        slots = self.slots_of(integers(index.fact_nums_of(tx, self.view, term)))
        slots.sort(kind="stable")
        edges = np.ones(len(slots) + 1, np.bool_)
        np.not_equal(slots[1:], slots[:-1], out=edges[1:-1])
        [starts] = edges.nonzero()
        slots, counts = slots[starts[:-1]], starts[1:] - starts[:-1]
        lengths = self["length"][slots] * (_K1 * _B / self._average_length)
        shares = (
            counts * (self.rarity(len(slots)) * (_K1 + 1)) / (counts + lengths + _K1 * (1 - _B))
        )
        if self._postings_held > _POSTINGS_KEPT:
            self._forget_postings()
        self._postings_held += len(slots) + 100
        found = self._postings[term] = Postings(slots, shares.astype(np.float32))
        return found

    def rarity(self, holders: int) -> float:
        """The inverse document frequency of something that so many facts hold."""
        return float(np.log1p((self.size - holders + 0.5) / (holders + 0.5)))

    def mask(self, tx: Transaction, scope: Scope) -> Mask:
        """Which slots pass a filter."""
        if scope in self._masks:
            passing, changed = self._masks.pop(scope)
        else:
            passing, changed = np.zeros(self._table.shape[1], np.bool_), set()
            passing[self.slots_of(integers(tx.value(_passing(scope, False))))] = True
        if changed:
            passing[self.slots_of(np.fromiter(changed, np.int64))] = False
            still = tx.value(_passing(scope, True), nums=listed(changed))
            passing[self.slots_of(integers(still))] = True
        self._masks[scope] = passing, set()
        if len(self._masks) > _MASKS_KEPT:
            self._masks.popitem(last=False)
        return passing[: self.size]

    def _load(self, tx: Transaction) -> None:
        self._last_change = None
        self.size = 0
        self._masks.clear()
        self._append(self._fetch(tx, _signals(self.view, False)))
        self._last_change = tx.first(_changes_from(), seq=tx.last_seq())

    def _update(self, tx: Transaction, changed: set[int]) -> bool:
        """False if a fact left the view or entered it out of order, which takes a fresh load."""
        block = self._fetch(tx, _signals(self.view, True), nums=listed(changed))
        known = int(block[0].searchsorted(self["num"][-1], "right")) if self.size else 0
        slots = self.slots_of(block[0, :known])
        if not len(slots) == known == len(self.slots_of(np.fromiter(changed, np.int64))):
            return False
        if block.size:
            self._table[:, slots] = block[:, :known]
            self._append(block[:, known:])
            for scope, (_, pending) in list(self._masks.items()):
                pending.update(block[0].tolist())
                if len(pending) > _LARGEST_UPDATE:
                    del self._masks[scope]
        return True

    @staticmethod
    def _fetch(tx: Transaction, statement: Any, **given: str) -> NDArray[np.int64]:
        block: NDArray[np.int64] = np.stack(
            [integers(text) for text in tx.rows(statement, **given)[0]]
        )
        return block[:, block[0].argsort(kind="stable")]

    def _append(self, block: NDArray[np.int64]) -> None:
        size = self.size + block.shape[1]
        if size > self._table.shape[1]:
            roomier = np.zeros((len(_COLUMNS), size + size // 4 + 256), np.int64)
            roomier[:, : self.size] = self._table[:, : self.size]
            self._table = roomier
            self._masks.clear()
        self._table[:, self.size : size] = block
        self.size = size
        self._average_length = max(float(self["length"].sum()) / max(size, 1), 1.0)
        self._forget_postings()

    def _forget_postings(self) -> None:
        self._postings.clear()
        self._postings_held = 0


_PLACES = {name: place for place, name in enumerate(_COLUMNS)}
