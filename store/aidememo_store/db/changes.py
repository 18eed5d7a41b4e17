"""Reads the change log, which is how caches and live panes learn of any process's writes."""

from typing import NamedTuple

from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.caller import Caller, View
from aidememo_store.db.database import Database
from aidememo_store.db.statements import prepared
from aidememo_store.db.tables import changes
from aidememo_store.scopes.visibility import visible


class Change(NamedTuple):
    seq: int
    at: int
    source_id: str
    actor_id: str | None
    person: str | None
    kind: str
    action: str
    num: int


@prepared
def _after(view: View) -> ClauseElement:
    return (
        select(*changes.c[Change._fields])
        .where(changes.c.seq > bindparam("seq"), visible(changes, view))
        .order_by(changes.c.seq)
    )


class Changes:
    def __init__(self, db: Database) -> None:
        self._db = db

    def head(self) -> int:
        """The number of the newest change. While it stays the same, so does the store."""
        with self._db.read() as tx:
            return tx.last_seq()

    def after(self, caller: Caller, seq: int) -> list[Change]:
        with self._db.read() as tx:
            return [Change(*row) for row in tx.rows(_after(caller.view), seq=seq)]
