"""Numbers a project's changes 1, 2, 3, ...: the log's own numbers would show, by their gaps, how
busy other sources are. The numbering follows from the log alone, so all bridges agree on it."""

import threading
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple
from zlib import crc32

from sqlalchemy import ClauseElement, bindparam, or_, select

from aidememo_store.base.caller import View
from aidememo_store.base.change_names import ChangeKind
from aidememo_store.db.cursors import cursor_at
from aidememo_store.db.database import Database
from aidememo_store.db.statements import prepared
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.team.replica.values import KINDS


@prepared
def _after(view: View) -> ClauseElement:
    change = changes.c
    own = visible(changes, view) & or_(*(change.kind == kind for kind in (*KINDS, ChangeKind.VOTE)))
    return (
        select(*change["seq", "num", "kind", "action", "at", "actor_id"])
        .where(change.seq > bindparam("seq"), own | (change.kind == ChangeKind.SOURCE))
        .order_by(change.seq)
    )


class ProjectLog(NamedTuple):
    """A project's changes as one transaction sees them. Others may append to the arrays."""

    seqs: "array[int]"
    nums: "array[int]"
    sums: "array[int]"
    """For each place from 0, a checksum of all changes up to it."""
    head: int

    def of(self, seq: int | None) -> int | None:
        """A change's place in the project, or None if it was made in another source."""
        index = bisect_left(self.seqs, seq or 0, hi=self.head)
        return index + 1 if index < self.head and self.seqs[index] == seq else None

    @property
    def epoch(self) -> str:
        return f"{self.sums[min(self.head, 1)]:08x}"

    @property
    def mark(self) -> str:
        return self._mark_at(self.head)

    def continues(self, mark: str) -> bool:
        """Whether the history up to a mark stands. A restore or a merge of sources changes it."""
        place = mark.partition("-")[0][:12]
        return place.isdecimal() and int(place) <= self.head and self._mark_at(int(place)) == mark

    def _mark_at(self, place: int) -> str:
        return f"{place}-{self.sums[place]:08x}"


class ProjectLogCache:
    """Reads each change once, so that a poll costs the same however long the log is."""

    def __init__(self, db: Database, view: View) -> None:
        self._db = db
        self._view = view
        self._lock = threading.Lock()
        self._start_over()

    @contextmanager
    def read(self) -> Iterator[tuple[Transaction, ProjectLog]]:
        with ExitStack() as stack:
            # The snapshot is taken under the lock, so it is never older than the arrays.
            with self._lock:
                tx = stack.enter_context(self._db.read())
                self._catch_up(tx)
                places = self._places
            yield tx, places

    def _start_over(self) -> None:
        self._places = ProjectLog(array("q"), array("q"), array("L", [0]), 0)
        self._seen, self._cursor = 0, ""

    def _catch_up(self, tx: Transaction) -> None:
        if cursor_at(tx, self._seen) != self._cursor:
            self._start_over()
        log = tx.rows(_after(self._view), seq=self._seen)
        # Renaming or merging sources moves their earlier changes too.
        if self._seen and any(kind == ChangeKind.SOURCE for _, _, kind, *_ in log):
            self._start_over()
            log = tx.rows(_after(self._view), seq=0)
        last = tx.last_seq()
        self._seen, self._cursor = last, cursor_at(tx, last)
        seqs, nums, sums, _ = self._places
        for seq, num, kind, *details in log:
            if kind != ChangeKind.SOURCE:
                seqs.append(seq)
                nums.append(num)
                sums.append(crc32(ascii([kind, *details]).encode(), sums[-1]))
        self._places = ProjectLog(seqs, nums, sums, len(seqs))
