"""`store.upkeep.purge`: erases facts, or a leaked text, for good."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import select

from aidememo_store.activity.calls.values import NOBODY
from aidememo_store.activity.history.tables import transcripts
from aidememo_store.base.caller import Caller
from aidememo_store.base.copies import ELSEWHERE, NOT_SCRUBBED, servers_holding
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import BRIEF_BYTES, check_text
from aidememo_store.base.text import quoted
from aidememo_store.db.database import Database
from aidememo_store.db.schema import declared
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.values import Purged
from aidememo_store.memory.reads.tables import calls
from aidememo_store.memory.turns.tables import conversations, turns
from aidememo_store.repo.checkouts.identity import decoded
from aidememo_store.repo.wiki.tables import folders, sections
from aidememo_store.upkeep.purge import files
from aidememo_store.upkeep.purge.cells import LeakedRow, holders
from aidememo_store.upkeep.purge.erasing import MarkFinder, counted, erase, facts_among
from aidememo_store.upkeep.purge.facts import purge, scrub
from aidememo_store.upkeep.purge.spelling import LeakedText, is_erasable
from aidememo_store.upkeep.purge.values import SHORTEST, Leak, Recipient
from aidememo_store.work.handoffs.tables import handoffs


class Purging:
    def __init__(self, db: Database, marks_of: MarkFinder) -> None:
        self._db = db
        self._marks_of = marks_of

    def facts(self, caller: Caller, fact_ids: Sequence[str]) -> Purged:
        """Erase facts and their earlier versions. It rewrites the whole file."""
        return purge(self._db, caller, fact_ids)

    def find_text(self, caller: Caller, text: str) -> Leak:
        """Say what `text` would erase."""
        leaked = _checked_text(caller, text)
        with self._db.read() as tx:
            held = holders(tx, leaked)
            leak, pages = _describe(tx, leaked, held), _files_read(tx, held)
        names = _names_holding([one for one in held if not one.erasable])
        kept = files.files_holding(self._db.location, [leaked], pages, waiting=False)
        return leak._replace(out_of_reach=[*names, *kept])

    def text(self, caller: Caller, text: str) -> Leak:
        """Erase a leaked text from every kind of record in every source."""
        db, leaked = self._db, _checked_text(caller, text)
        if caller.read_only:
            raise InvalidInput("this workbench is read-only")
        with db.write() as tx:
            held = holders(tx, leaked)
            leak, pages = _describe(tx, leaked, held), _files_read(tx, held)
            sent = _servers_sent(tx, held)
            erased = erase(tx, caller, leaked, held, self._marks_of)
        unscrubbed = [] if scrub(db, erased.fact_nums, [leaked]) else [NOT_SCRUBBED]
        left = [*unscrubbed, *finish(db, leaked, pages), *sent, *db.out_of_reach, ELSEWHERE]
        return leak._replace(out_of_reach=left)


def finish(db: Database, leaked: LeakedText, pages: Sequence[Path] = ()) -> list[str]:
    """After the commit: erases the text from drafts and queued sends, and says where it stays."""
    files.erase_waiting(leaked)
    with db.read() as tx:
        names = _names_holding(holders(tx, leaked))
    others = set(db.tables_holding({leaked.text, leaked.text.lower()})) if db.original else set()
    tables = [
        f"AideMemo's own table {quoted(name)}" for name in sorted(others - {*declared().tables})
    ]
    afar = [f"the backup {one}" for one in db.upgrade_backups() if not Path(one).exists()]
    return [*names, *tables, *files.files_holding(db.location, [leaked], pages), *afar]


def _checked_text(caller: Caller, text: str) -> LeakedText:
    caller.require_operator("purging")
    check_text(text, "the text", BRIEF_BYTES)
    if not is_erasable(text):
        raise InvalidInput(f"give at least {SHORTEST} characters of the text, from one line")
    return LeakedText(text)


def _describe(tx: Transaction, leaked: LeakedText, held: Sequence[LeakedRow]) -> Leak:
    if any("id" in one.columns for one in held):
        raise InvalidInput("that is part of a record's id, which other records refer to")
    nums = facts_among(held)
    records = counted(held) + files.count_waiting(leaked)
    return Leak([fact.id for fact in load_facts(tx, nums)], dict(records), _told(tx, nums, held))


def _told(tx: Transaction, fact_nums: Sequence[int], held: Sequence[LeakedRow]) -> list[Recipient]:
    times, wanted = defaultdict(list), set(map(str, fact_nums))
    for actor_id, source_id, at, told in tx.select(calls, "actor_id", "source_id", "at", "told"):
        if wanted.intersection(told.split()):
            times[actor_id or NOBODY, source_id].append(at)
    for row in (one.row for one in held if one.table is handoffs):
        times[row["to_actor"], row["source_id"]].append(row["offered_at"])
    found = (Recipient(*who, len(at), max(at)) for who, at in times.items())
    return sorted(found, key=lambda one: (-one.last_at, one.actor_id))


def _files_read(tx: Transaction, held: Sequence[LeakedRow]) -> list[Path]:
    """The files from which the facts were ingested, and the turns imported."""
    read = select(folders.c.path, sections.c.path).where(
        folders.c.num == sections.c.folder_num, among(sections.c.fact_num, "nums")
    )
    rows = tx.rows(read, nums=listed(facts_among(held)))
    holding = {one.row["conversation_num"] for one in held if one.table is turns}
    ids = [id_ for (id_,) in tx.select_among(conversations.c.num, holding, "id")]
    kept = tx.select_among(transcripts.c.conversation_id, ids, "path")
    return [
        *(Path(decoded(folder), page) for folder, page in rows),
        *(Path(decoded(path)) for (path,) in kept),
    ]


def _servers_sent(tx: Transaction, held: Sequence[LeakedRow]) -> list[str]:
    holding = load_facts(tx, facts_among(held))
    return servers_holding({session_id for fact in holding for session_id in fact.sessions})


def _names_holding(held: Sequence[LeakedRow]) -> list[str]:
    """Where the text is part of a name that records are found by, such as a source's."""
    columns = sorted({column for one in held for column in one.columns})
    return [f"names that the store relies on: {', '.join(columns)}"] if columns else []
