"""What ranking needs to know of the turns in one view, in arrays that follow the change log."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.base.caller import View
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.changes import FactFollower
from aidememo_store.db.statements import prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.turns import index
from aidememo_store.memory.turns.reading import remembered
from aidememo_store.memory.turns.tables import conversations, terms, turns
from aidememo_store.search.corpus import Mask, Slots
from aidememo_store.search.signals import Integers, integers

# Past this many changed turns, the terms' holders are read again.
_MOST_RECENT = 100
_HOLDERS_KEPT = 2_000_000
_MOVING = ChangeKind.SOURCE, ChangeKind.CHECKOUT, ChangeKind.PURGE, ChangeKind.REPAIR


class Holders(NamedTuple):
    slots: Slots
    counts: Integers


@prepared
def _changed(view: View) -> ClauseElement:
    return (
        select(*turns.c["num", "term_count", "at", "conversation_num"])
        .join(conversations, conversations.c.num == turns.c.conversation_num)
        .where(remembered(view, by_key=True), turns.c.forgotten_at.is_(None))
        .where(turns.c.changed > bindparam("seq"))
    )


class TurnCorpus:
    """A turn's slot is its place in the arrays. Hold the lock of the view's cache to use it."""

    def __init__(self, view: View) -> None:
        self.view, self._follower = view, FactFollower()
        self._clear()

    def _clear(self) -> None:
        self._seq, self._table = 0, np.zeros((4, 0), np.int64)
        self._forget_holders()

    def _forget_holders(self) -> None:
        self._holders: dict[str, Holders] = {}
        self._held = 0
        self._recent: dict[int, Counter[str]] = {}
        """The terms of the slots that have changed since `_holders` was last empty."""

    def catch_up(self, tx: Transaction) -> None:
        log = self._follower.news(tx)
        if log is None or any(
            kind in _MOVING or action == ChangeAction.PURGE for _, _, kind, action, _ in log
        ):
            self._clear()
        elif not any(kind == ChangeKind.CONVERSATION for _, _, kind, _, _ in log):
            return
        rows, self._seq = tx.rows(_changed(self.view), seq=self._seq), tx.last_seq()
        block = np.array(rows, np.int64).reshape(-1, 4).T
        block = block[:, block[0].argsort()]
        known = len(slots := self.slots_of(block[0]))
        self._table[:, slots] = block[:, :known]
        self._table = np.hstack([self._table, block[:, known:]])
        self.nums, self.lengths, self.times, self.conversations = self._table
        if not self._holders or len(self._recent) + len(rows) > _MOST_RECENT:
            self._forget_holders()
            return
        for num, slot in zip(block[0].tolist(), self.slots_of(block[0]).tolist(), strict=True):
            self._recent[slot] = Counter(tx.lookup(terms.c.terms, rowid=num).split())

    @property
    def size(self) -> int:
        return int(self._table.shape[1])

    def slots_of(self, nums: Integers) -> Slots:
        """The slots of those of these turns that are in the view."""
        slots: Slots = self._table[0].searchsorted(nums)
        if not self.size:
            return slots[:0]
        present: Mask = self._table[0].take(slots, mode="clip") == nums
        return slots[present]

    def holders(self, tx: Transaction, term: str) -> Holders:
        if (known := self._holders.get(term)) is None:
            if self._held > _HOLDERS_KEPT:
                self._forget_holders()
            known = self._holders[term] = self.read(tx, term)
            self._held += len(known.slots) + 100
        # A turn only grows, so one that lacks the term never had it.
        if not (now := {slot: held[term] for slot, held in self._recent.items() if term in held}):
            return known
        stay = ~np.isin(known.slots, list(now))
        return Holders(
            np.append(known.slots[stay], list(now)), np.append(known.counts[stay], [*now.values()])
        )

    def read(self, tx: Transaction, term: str, as_prefix: bool = False) -> Holders:
        counts = np.bincount(self.slots_of(integers(index.holders(tx, term, as_prefix))))
        [slots] = counts.nonzero()
        return Holders(slots, counts[slots])
