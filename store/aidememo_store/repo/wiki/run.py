"""What the writers of one ingest share."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count

from sqlalchemy import Table, select

from aidememo_store.base.caller import Caller
from aidememo_store.base.progress import Progress
from aidememo_store.db.database import Database
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Row, Transaction
from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.graph.service import Graph
from aidememo_store.repo.wiki.values import Ingested, Page

Step = Callable[[Transaction], None]
"""Leaves the store whole: the next ingest finishes the job from after any step."""


_TURN_SECONDS = 2.0
# Longer than a waiting writer sleeps between its tries.
_PAUSE_SECONDS = 0.12


class BatchedWrite(ExitStack):
    """A long write, split into transactions so that agents can write between them."""

    def __init__(self, db: Database, progress: Progress) -> None:
        super().__init__()
        self._db = db
        self._progress = progress

    def begin(self) -> None:
        self.tx: Transaction = self.enter_context(self._db.write())
        self._ends_at = time.monotonic() + _TURN_SECONDS

    def run(self, stage: str, steps: Iterator[Step]) -> None:
        planned = list(steps)
        for done, step in enumerate(planned):
            self._progress(stage, done, len(planned))
            if time.monotonic() > self._ends_at:
                self.close()
                time.sleep(_PAUSE_SECONDS)
                self.begin()
            step(self.tx)


@dataclass(frozen=True)
class IngestRun:
    caller: Caller
    facts: Facts
    graph: Graph
    folder_num: int
    changed: list[Page]
    removed: Collection[str]
    report: Ingested

    def rows(self, tx: Transaction, table: Table) -> list[Row]:
        """A table's rows for the changed and the removed pages."""
        found = select(table).filter_by(folder_num=self.folder_num)
        found = found.where(among(table.c.path, "paths")).order_by(*table.primary_key)
        return list(tx.rows(found, paths=listed([*(p.path for p in self.changed), *self.removed])))


def unused_nums(tx: Transaction, table: Table) -> Iterator[int]:
    """Numbers for new rows. They stay free for a whole ingest, since ingests take turns."""
    return count(tx.last_num(table) + 1)
