"""`store.transfer.sync`: serves the log page by page, and follows another store's."""

import json
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import BinaryIO, NamedTuple

from sqlalchemy import select

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Unavailable
from aidememo_store.base.imported import ImportReport
from aidememo_store.base.limits import check_counts
from aidememo_store.base.progress import Progress, unwatched
from aidememo_store.db.cursors import place_of
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.sources.renames import following
from aidememo_store.transfer.exporting import Write
from aidememo_store.transfer.import_job import importing
from aidememo_store.transfer.inputs import read_lines
from aidememo_store.transfer.reading import Json
from aidememo_store.transfer.streaming import stream
from aidememo_store.transfer.tables import sync_cursors
from aidememo_store.transfer.values import SYNC_PAGE, Pulled

Fetch = Callable[[Json], AbstractContextManager[BinaryIO]]
"""Opens the page that follows a cursor. The first cursor is empty."""


class Followed(NamedTuple):
    url: str
    source_id: str | None
    """The one source that is pulled, if it is not all of them."""
    cursor: Json
    last_pulled_at: int


class Sync:
    def __init__(self, db: Database) -> None:
        self._db = db

    def page(
        self, caller: Caller, write: Write, cursor: str | None, limit: int = SYNC_PAGE
    ) -> None:
        """Write what the next `limit` changes after a cursor touched; 0 means all of them. A cursor
        from another history, such as the one before a restore, starts over."""
        caller.refuse_bound("sync")
        check_counts(limit=limit)
        with self._db.read() as tx:
            after = (place_of(tx, cursor) if cursor else None) or 0
            stream(tx, following(tx, caller).view.own.public, write, after, limit, unwatched)

    def followed(self) -> list[Followed]:
        with self._db.read() as tx:
            rows = tx.rows(select(sync_cursors).order_by(*sync_cursors.primary_key))
        return [Followed(url, only or None, json.loads(place), at) for url, only, place, at in rows]

    def pull(
        self, url: str, source_id: str | None, fetch: Fetch, progress: Progress = unwatched
    ) -> Pulled:
        """Merge another store's pages until there are no more. Each page and its cursor are stored
        together. A page with a bad record keeps its good ones, leaves the cursor where it was, and
        ends the pull."""
        known = (one.cursor for one in self.followed() if one[:2] == (url, source_id))
        cursor, total, pages = next(known, {}), ImportReport(), 0
        while True:
            progress("Pulling", total.added.total() + total.updated.total(), None)
            report, next_cursor = self._merge_page(url, source_id, fetch(cursor))
            total.include(report)
            pages += 1
            if report.errors or next_cursor == cursor:
                return Pulled(total, pages, cursor)
            cursor = next_cursor

    def _merge_page(
        self, url: str, source_id: str | None, page: AbstractContextManager[BinaryIO]
    ) -> tuple[ImportReport, Json]:
        # A copy keeps each record's source, whatever folder the command runs in.
        # A follower copies what its server's operator has published.
        with importing(self._db, Caller(operator=True), unwatched) as job:
            with page as file:
                read_lines(job, file, f"the reply of {url}")
            if (cursor := job.reader.cursor) is None:
                raise Unavailable(f"the reply of {url} is cut short, or is no sync stream")

            def advance(tx: Transaction, _: int) -> None:
                if not job.report.errors:
                    key = {"url": url, "only_source": source_id or ""}
                    tx.delete(sync_cursors, **key)
                    tx.insert(sync_cursors, **key, cursor=json.dumps(cursor), pulled_at=tx.now)

            return job.store(keep_ids=True, then=advance), cursor
