"""What a purged fact's digest does in a merge: it stands for the same text under any other id."""

from collections.abc import Iterable

from sqlalchemy import ClauseElement, ColumnElement, FromClause, select

from aidememo_store.base.caller import Caller
from aidememo_store.base.text import lines_in
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.audience import Readers
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.tables import facts
from aidememo_store.transfer.import_writer import ImportWriter
from aidememo_store.transfer.records import FactRecord
from aidememo_store.upkeep.purge.facts import entities_in, erase

# The index is of the deleted.
IS_PURGED = facts.c.deleted_at.is_not(None) & facts.c.purged_at.is_not(None)


def _has_copy(table: FromClause) -> ColumnElement[bool]:
    copy = facts.alias()
    same = copy.c.digest == table.c.digest, copy.c.readers.is_not_distinct_from(table.c.readers)
    return select(copy.c.num).where(*same, copy.c.purged_at.is_(None)).exists()


@prepared
def _tombstones() -> ClauseElement:
    purged = select(*facts.c["digest", "readers", "purged_at"])
    return purged.where(among(facts.c.digest, "digests"), IS_PURGED, ~_has_copy(facts))


def kept_out(tx: Transaction, digests: Iterable[int]) -> dict[tuple[int, Readers], int]:
    """When each of these texts was purged for some readers, unless another fact still says it."""
    rows = tx.rows(_tombstones(), digests=listed(digests))
    return {(digest, tuple(lines_in(readers))): at for digest, readers, at in rows}


def purged_but_kept(tx: Transaction) -> set[str]:
    """The ids of purged facts whose text another fact still says. Their digests do not travel."""
    return set(tx.column(select(facts.c.id).where(IS_PURGED, _has_copy(facts))))


def purge_here(import_writer: ImportWriter, nums: list[int], purged_at: int) -> None:
    states = erase(import_writer.tx, Caller(operator=True), load_facts(import_writer.tx, nums))
    for num in nums:
        # What was written after the purge is no part of it, however late it arrives.
        import_writer.tx.update(facts, num, purged_at=purged_at)
    import_writer.named_by_purged |= entities_in(states)
    import_writer.purged += nums


def purge_copies(import_writer: ImportWriter, purged: FactRecord, digest: int) -> None:
    """Purge the earlier copies of a fact whose purge is news here, as its own store would have."""
    if purged.purged_at is None or not purged.digest:
        return
    same = select(facts.c.num).filter_by(digest=digest, purged_at=None)
    earlier = import_writer.tx.column(same.where(facts.c.created_at < purged.purged_at))
    copies = [
        one.num for one in load_facts(import_writer.tx, earlier) if one.readers == purged.readers
    ]
    if copies:
        purge_here(import_writer, copies, purged.purged_at)
