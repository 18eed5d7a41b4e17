"""Describes where a leaked text is, and where it stays after a purge."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import select

from aidememo_store.activity.calls.values import NOBODY
from aidememo_store.base.caller import Caller
from aidememo_store.base.copies import servers_holding
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import BRIEF_BYTES, check_text
from aidememo_store.base.text import quoted
from aidememo_store.db.database import Database
from aidememo_store.db.schema import declared
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.reads.tables import calls
from aidememo_store.repo.checkouts.identity import decoded
from aidememo_store.repo.wiki.tables import folders, sections
from aidememo_store.upkeep.purge import files
from aidememo_store.upkeep.purge.cells import LeakedRow, holders
from aidememo_store.upkeep.purge.erasing import counted, facts_among
from aidememo_store.upkeep.purge.spelling import LeakedText, is_erasable
from aidememo_store.upkeep.purge.values import SHORTEST, Leak, Recipient
from aidememo_store.work.handoffs.tables import handoffs


def finish(db: Database, leaked: LeakedText, pages: Sequence[Path] = ()) -> list[str]:
    """After the commit: erases the text from drafts and queued sends, and says where it stays."""
    files.erase_waiting(leaked)
    with db.read() as tx:
        names = names_holding(holders(tx, leaked))
    others = set(db.tables_holding({leaked.text, leaked.text.lower()})) if db.original else set()
    tables = [
        f"AideMemo's own table {quoted(name)}" for name in sorted(others - {*declared().tables})
    ]
    afar = [f"the backup {one}" for one in db.upgrade_backups() if not Path(one).exists()]
    return [*names, *tables, *files.files_holding(db.location, [leaked], pages), *afar]


def checked_text(caller: Caller, text: str) -> LeakedText:
    caller.require_operator("purging")
    check_text(text, "the text", BRIEF_BYTES)
    if not is_erasable(text):
        raise InvalidInput(f"give at least {SHORTEST} characters of the text, from one line")
    return LeakedText(text)


def describe(tx: Transaction, leaked: LeakedText, held: Sequence[LeakedRow]) -> Leak:
    if any("id" in one.columns for one in held):
        raise InvalidInput("that is part of a record's id, which other records refer to")
    nums = facts_among(held)
    records = counted(held) + files.count_waiting(leaked)
    return Leak([fact.id for fact in load_facts(tx, nums)], dict(records), _told(tx, nums, held))


def _told(tx: Transaction, fact_nums: Sequence[int], held: Sequence[LeakedRow]) -> list[Recipient]:
    times, wanted = defaultdict(list), set(map(str, fact_nums))
    for actor_id, source_id, at, told in tx.rows(
        select(*calls.c["actor_id", "source_id", "at", "told"])
    ):
        if wanted.intersection(told.split()):
            times[actor_id or NOBODY, source_id].append(at)
    for row in (one.row for one in held if one.table is handoffs):
        times[row["to_actor"], row["source_id"]].append(row["offered_at"])
    found = (Recipient(*who, len(at), max(at)) for who, at in times.items())
    return sorted(found, key=lambda one: (-one.last_at, one.actor_id))


def ingested_pages(tx: Transaction, held: Sequence[LeakedRow]) -> list[Path]:
    """The files from which the facts were ingested."""
    read = select(folders.c.path, sections.c.path).where(
        folders.c.num == sections.c.folder_num, among(sections.c.fact_num, "nums")
    )
    rows = tx.rows(read, nums=listed(facts_among(held)))
    return [Path(decoded(folder), page) for folder, page in rows]


def servers_sent(tx: Transaction, held: Sequence[LeakedRow]) -> list[str]:
    holding = load_facts(tx, facts_among(held))
    return servers_holding({session_id for fact in holding for session_id in fact.sessions})


def names_holding(held: Sequence[LeakedRow]) -> list[str]:
    """Where the text is part of a name that records are found by, such as a source's."""
    columns = sorted({column for one in held for column in one.columns})
    return [f"names that the store relies on: {', '.join(columns)}"] if columns else []
