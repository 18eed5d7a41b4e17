"""What ranking needs to know of the facts in one view, in arrays that follow the change log.

A fact's slot is its place in the arrays. Facts enter through `visible` and filters through
`condition`, so statistics and ranks never depend on anything that the caller cannot see.
"""

import json
import math
from collections import OrderedDict
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.base.caller import View
from aidememo_store.base.times import DAY
from aidememo_store.db.changes import FactFollower
from aidememo_store.db.functions import Joined
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.filters import Scope, condition, resolve_filter
from aidememo_store.memory.facts.tables import fact_entities, facts
from aidememo_store.memory.facts.values import FactFilter
from aidememo_store.memory.keywords import index
from aidememo_store.search.signals import COLUMNS, ROW, Integers, integers, load_signals, weigh
from aidememo_store.search.term_cache import HeldTerms, TermHolders
from aidememo_store.search.vocabulary import Vocabulary

Slots = NDArray[np.intp]
Scores = NDArray[np.float32]
Mask = NDArray[np.bool_]
Arrays = Mapping[str, NDArray[Any]]

_K1, _B = 0.9, 0.5
_MASKS_KEPT = 16
_POSTINGS_KEPT = 4_000_000
_NOBODY = -1


class Postings(NamedTuple):
    slots: Slots
    """Ascending."""
    scores: Scores


NO_POSTINGS = Postings(np.zeros(0, np.intp), np.zeros(0, np.float32))


@prepared
def _passing(scope: Scope, some: bool) -> ClauseElement:
    statement = select(Joined(facts.c.num)).where(condition(scope, by_key=some))
    return statement.where(among(facts.c.num, "nums")) if some else statement


@prepared
def _linked() -> ClauseElement:
    links = fact_entities.c
    return select(Joined(links.fact_num)).where(links.entity_num == bindparam("num"))


class Corpus:
    def __init__(self, view: View) -> None:
        self.view = view
        self.loads = 0
        """Counts the times that every fact got a new slot."""
        self.rows_read = 0
        self._follower = FactFollower()
        self._day = 0
        self._current = Scope(view)
        self._clear()

    def _forget_postings(self) -> None:
        self._postings: dict[Hashable, Postings] = {}
        self._postings_held = 0

    def __getitem__(self, column: str) -> Integers:
        values: Integers = self._table[ROW[column], : self.size]
        return values

    @property
    def weights(self) -> Scores:
        return self._weights[: self.size]

    @property
    def is_current(self) -> Mask:
        return self._is_current[: self.size]

    @property
    def place(self) -> object:
        return self._follower.place

    @property
    def has_sessions(self) -> bool:
        return bool(self._session_ends)

    def catch_up(self, tx: Transaction) -> None:
        """Match the transaction's snapshot, which must be no older than the last one."""
        try:
            changed = self._follower.advance(tx)
            if changed is None or (changed and not self._update(tx, changed)):
                self._clear()
                self._append(load_signals(tx, self._current), tx.now)
                self.rows_read += self.size
        except BaseException:
            self._follower = FactFollower()
            raise
        if self._day != tx.now // DAY:
            if self._day:
                self._weights[: self.size] = weigh(self._table[:, : self.size], tx.now)
            self._day = tx.now // DAY

    def saved(self) -> Arrays:
        place = np.array(json.dumps(self.place))
        return {"place": place, "signals": self._table[:, : self.size]}

    def restore(self, tx: Transaction, saved: Arrays) -> None:
        """Load saved arrays. `catch_up` goes on from there, or else loads afresh."""
        self._clear()
        self._append(saved["signals"], tx.now)
        self._follower = FactFollower(tuple(json.loads(saved["place"].item())))

    def slots_of(self, nums: Integers) -> Slots:
        """The slots of those of these facts that are in the view."""
        slots = self["num"].searchsorted(nums)
        # The table always has a spare column of zeros, for numbers beyond the last.
        present: Mask = self._table[0].take(slots) == nums
        return slots[present]

    def postings(self, tx: Transaction, *terms: str) -> Postings:
        """The facts that hold a term, with its BM25 share. Several terms count as one."""
        if (known := self._postings.get(terms)) is not None:
            return known
        slots, counts = self._read_holders(tx, terms)
        damping = self["length"][slots] * (_K1 * _B * self.size / max(self._total_length, 1))
        weight = self.rarity(len(slots)) * (_K1 + 1)
        shares = counts * weight / (counts + damping + _K1 * (1 - _B))
        return self._keep(terms, Postings(slots, shares.astype(np.float32)))

    def _read_holders(self, tx: Transaction, terms: tuple[str, ...]) -> TermHolders:
        if len(terms) == 1 and (known := self._holders.get(terms[0])):
            return known
        listing = ",".join(filter(None, [index.fact_nums_of(tx, self.view, t) for t in terms]))
        slots = self.slots_of(integers(listing))
        slots.sort(kind="stable")
        # A fact is listed once for each time that it holds the term.
        edges = np.empty(len(slots) + 1, np.bool_)
        edges[0] = edges[-1] = True
        np.not_equal(slots[1:], slots[:-1], out=edges[1:-1])
        [starts] = edges.nonzero()
        holders = TermHolders(slots[starts[:-1]], (starts[1:] - starts[:-1]).astype(np.int32))
        if len(terms) == 1:
            self._holders.keep(terms[0], holders)
        return holders

    def linked_to(self, tx: Transaction, entity_num: int) -> Slots:
        if (known := self._postings.get(entity_num)) is None:
            slots = self.slots_of(integers(tx.value(_linked(), num=entity_num)))
            known = self._keep(entity_num, Postings(slots, NO_POSTINGS.scores))
        return known.slots

    def rarity(self, holders: int) -> float:
        """The inverse document frequency of something that so many facts hold."""
        return math.log1p((self.size - holders + 0.5) / (holders + 0.5))

    def around(self, slots: Slots, steps: int) -> Slots:
        """Those of the slots that are in sessions, and their neighbours, in session order."""
        slots = slots[self["session"][slots] > 0]
        reached = [slots]
        for links in (self.before, self._after):
            further = slots
            for _ in range(steps):
                # The last element of `links` is spare, so that nobody's neighbour is nobody.
                reached.append(further := links[further])
        found: Slots = np.sort(np.concatenate([*reached, [_NOBODY]]))
        found = found[1:][found[1:] != found[:-1]]
        in_order: Slots = found[self["session"][found].argsort(kind="stable")]
        return in_order

    def mask(self, tx: Transaction, where: FactFilter) -> Mask:
        """Which slots pass a filter."""
        scope = resolve_filter(tx, self.view, where)
        if scope == self._current:
            return self.is_current
        if scope in self._masks:
            passing, seen = self._masks.pop(scope)
            if changed := self.changed[seen:]:
                passing[self.slots_of(np.array(changed))] = False
                still = tx.value(_passing(scope, True), nums=listed(changed))
                passing[self.slots_of(integers(still))] = True
        else:
            passing = np.zeros(self._table.shape[1], np.bool_)
            # A filter that only lets more in need not test the current facts.
            if widens := scope._replace(current_only=True, include_archived=False) == self._current:
                passing[: self.size] = self.is_current
            retired = listed(self["num"][~self.is_current].tolist()) if widens else None
            found = integers(tx.value(_passing(scope, widens), nums=retired))
            passing[self.slots_of(np.sort(found))] = True
        self._masks[scope] = passing, len(self.changed)
        if len(self._masks) > _MASKS_KEPT:
            self._masks.popitem(last=False)
        return passing[: self.size]

    def _clear(self) -> None:
        self.size = self._total_length = 0
        self.loads += 1
        self.changed: list[int] = []
        """The numbers of the facts that were added or changed since the last load."""
        self.vocabulary = Vocabulary(self.view)
        self.before = self._after = NO_POSTINGS.slots
        self._table = np.zeros((len(COLUMNS), 0), np.int64)
        self._weights = NO_POSTINGS.scores
        self._is_current = np.zeros(0, np.bool_)
        self._session_ends: dict[int, int] = {}
        self._masks: OrderedDict[Scope, tuple[Mask, int]] = OrderedDict()
        self._holders = HeldTerms()
        self._forget_postings()

    def _update(self, tx: Transaction, changed: set[int]) -> bool:
        """Take in changed facts. False if all must be loaded afresh: a fact left the view or
        entered it out of order, or the list of changes has outgrown the view."""
        block = load_signals(tx, self._current, listed(changed))
        self.rows_read += len(changed)
        known = int(block[0].searchsorted(self["num"][-1], "right")) if self.size else 0
        slots = self.slots_of(block[0, :known])
        if not len(slots) == known == len(self.slots_of(np.fromiter(changed, np.int64))):
            return False
        if known:
            self._total_length += int((block[ROW["length"], :known] - self["length"][slots]).sum())
            self._fill(slots, block[:, :known], tx.now)
        if block.size:
            if known or not self._holders.extend(tx, block, self.size):
                self._holders = HeldTerms()
            self._append(block[:, known:], tx.now)
            self.changed += block[0].tolist()
        return len(self.changed) <= self.size + 10_000

    def _append(self, block: Integers, now: int) -> None:
        start, stop = self.size, self.size + block.shape[1]
        if (room := stop + 1 - len(self._weights)) > 0:
            room += stop // 4 + 256
            self._table = np.pad(self._table, ((0, 0), (0, room)))
            self._weights = np.pad(self._weights, (0, room))
            self._is_current = np.pad(self._is_current, (0, room))
            self.before = np.pad(self.before, (0, room), constant_values=_NOBODY)
            self._after = np.pad(self._after, (0, room), constant_values=_NOBODY)
            self._masks.clear()
        self._fill(slice(start, stop), block, now)
        self._total_length += int(block[ROW["length"]].sum())
        self.size = stop
        self._link(start, block[ROW["session"]])
        self._forget_postings()

    def _fill(self, slots: Slots | slice, block: Integers, now: int) -> None:
        self._table[:, slots] = block
        self._weights[slots] = weigh(block, now)
        self._is_current[slots] = block[ROW["current"]]

    def _link(self, start: int, sessions: Integers) -> None:
        """Chain new facts to the ends of their sessions."""
        [places] = sessions.nonzero()
        if not len(places):
            return
        places = places[sessions[places].argsort(kind="stable")]
        slots, held_by = places + start, sessions[places]
        [breaks] = (held_by[1:] != held_by[:-1]).nonzero()
        firsts, lasts = [0, *(breaks + 1).tolist()], [*breaks.tolist(), -1]
        ends, named = self._session_ends, held_by[firsts].tolist()
        before = np.empty_like(slots)
        before[1:] = slots[:-1]
        before[firsts] = [ends.get(session, _NOBODY) for session in named]
        ends.update(zip(named, slots[lasts].tolist(), strict=True))
        self.before[slots] = before
        self._after[before] = slots
        self._after[_NOBODY] = _NOBODY

    def _keep(self, key: Hashable, postings: Postings) -> Postings:
        if self._postings_held > _POSTINGS_KEPT:
            self._forget_postings()
        self._postings_held += len(postings.slots) + 100
        self._postings[key] = postings
        return postings
