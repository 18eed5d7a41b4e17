"""`store.upkeep.purge`: erases facts, or a leaked text, for good."""

from collections.abc import Sequence

from aidememo_store.base.caller import Caller
from aidememo_store.base.copies import ELSEWHERE, NOT_SCRUBBED
from aidememo_store.base.errors import InvalidInput
from aidememo_store.db.database import Database
from aidememo_store.memory.facts.values import Purged
from aidememo_store.upkeep.purge.cells import holders
from aidememo_store.upkeep.purge.erasing import MarkFinder, erase
from aidememo_store.upkeep.purge.facts import purge, scrub
from aidememo_store.upkeep.purge.files import files_holding
from aidememo_store.upkeep.purge.text import (
    checked_text,
    describe,
    finish,
    ingested_pages,
    names_holding,
    servers_sent,
)
from aidememo_store.upkeep.purge.values import Leak


class Purging:
    def __init__(self, db: Database, marks_of: MarkFinder) -> None:
        self._db = db
        self._marks_of = marks_of

    def facts(self, caller: Caller, fact_ids: Sequence[str]) -> Purged:
        """Erase facts and their earlier versions. It rewrites the whole file."""
        return purge(self._db, caller, fact_ids)

    def find_text(self, caller: Caller, text: str) -> Leak:
        """Say what `text` would erase."""
        leaked = checked_text(caller, text)
        with self._db.read() as tx:
            held = holders(tx, leaked)
            leak, pages = describe(tx, leaked, held), ingested_pages(tx, held)
        names = names_holding([one for one in held if not one.erasable])
        kept = files_holding(self._db.location, [leaked], pages, waiting=False)
        return leak._replace(out_of_reach=[*names, *kept])

    def text(self, caller: Caller, text: str) -> Leak:
        """Erase a leaked text from every kind of record in every source."""
        db, leaked = self._db, checked_text(caller, text)
        if caller.read_only:
            raise InvalidInput("this workbench is read-only")
        with db.write() as tx:
            held = holders(tx, leaked)
            leak, pages = describe(tx, leaked, held), ingested_pages(tx, held)
            sent = servers_sent(tx, held)
            erased = erase(tx, caller, leaked, held, self._marks_of)
        unscrubbed = [] if scrub(db, erased.fact_nums, [leaked]) else [NOT_SCRUBBED]
        left = [*unscrubbed, *finish(db, leaked, pages), *sent, *db.out_of_reach, ELSEWHERE]
        return leak._replace(out_of_reach=left)
