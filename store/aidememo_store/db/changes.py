"""Reads the change log, which is how caches and live panes learn of any process's writes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.log_position import LogPosition
from aidememo_store.db.database import Database
from aidememo_store.db.statements import prepared
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Row, Transaction

# Past this many changes, loading afresh is quicker than asking after each.
_LONGEST_CATCH_UP = 20_000
OF_A_FACT = ChangeKind.FACT, ChangeKind.VOTE, ChangeKind.RETRIEVAL
"""The kinds of change after which a fact loads differently."""
_OF_ANY_FACTS = ChangeKind.CURATION, ChangeKind.REPAIR


@prepared
def _onwards() -> ClauseElement:
    return (
        select(*changes.c["seq", "at", "kind", "action", "num"])
        .where(changes.c.seq >= bindparam("seq"))
        .order_by(changes.c.seq)
        .limit(_LONGEST_CATCH_UP)
    )


@dataclass
class FactFollower:
    """Keeps a cache's place in the log."""

    place: Row | None = None

    def advance(self, tx: Transaction) -> set[int] | None:
        """The numbers of the facts that changed since the last call, or None to start afresh."""
        log = self.news(tx)
        if log is None or any(kind in _OF_ANY_FACTS for _, _, kind, _, _ in log):
            return None
        return {num for _, _, kind, _, num in log if kind in OF_A_FACT}

    def advance_past_new_facts(self, tx: Transaction) -> bool:
        """Advance, and say whether facts were only added, repeated, voted on or retrieved."""
        return (log := self.news(tx)) is not None and all(
            action in (ChangeAction.ADD, ChangeAction.REPEAT)
            if kind == ChangeKind.FACT
            else kind in OF_A_FACT
            for _, _, kind, action, _ in log
        )

    def news(self, tx: Transaction) -> Sequence[Row] | None:
        """Advance, and give each change's seq, at, kind, action and num; None to start afresh."""
        log = tx.rows(_onwards(), seq=self.place[0]) if self.place else ()
        # Another first row means that a backup was restored over the history that we knew.
        if not log or log[0] != self.place or len(log) == _LONGEST_CATCH_UP:
            self.place = tx.first(_onwards(), seq=tx.last_seq())
            return None
        self.place = log[-1]
        return log[1:]

    def copy(self) -> "FactFollower":
        return replace(self)


@prepared
def _newest() -> ClauseElement:
    return select(*changes.c[LogPosition._fields]).order_by(changes.c.seq.desc()).limit(1)


class ChangeLog:
    def __init__(self, db: Database) -> None:
        self._db = db

    def head(self) -> int:
        """The number of the newest change. While it stays the same, so does the store."""
        with self._db.read() as tx:
            return tx.last_seq()

    def place(self) -> LogPosition:
        """The position of the newest change."""
        with self._db.read() as tx:
            return LogPosition(*tx.first(_newest()) or ())

    def has_passed(self, place: LogPosition) -> bool:
        """Whether the log holds this position. It does not once an earlier backup is restored."""
        with self._db.read() as tx:
            return place == LogPosition() or tx.lookup(changes.c.at, seq=place.seq) == place.at
