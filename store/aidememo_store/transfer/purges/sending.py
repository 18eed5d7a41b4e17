"""What a store that has purged a text adds to the records that it sends, and leaves out."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from sqlalchemy import select

from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.tables import facts
from aidememo_store.repo.notes.tables import NoteAction
from aidememo_store.transfer.loading import stamps_of
from aidememo_store.transfer.purges.facts import IS_PURGED, purged_but_kept
from aidememo_store.transfer.records import (
    FactRecord,
    FolderRecord,
    HandoffRecord,
    Record,
    RowRecord,
    Stamp,
)
from aidememo_store.upkeep.purge.tables import purges


def purge_records(tx: Transaction, seqs: range) -> Iterator[RowRecord]:
    """The purges among these changes."""
    made = select(purges).where(purges.c.num.between(seqs.start, seqs.stop - 1))
    for row in tx.rows(made.order_by(purges.c.num)):
        values = dict(zip(purges.c.keys(), row, strict=True))
        num = values.pop("num")
        yield RowRecord(table="purges", values=values, logged=Stamp(*stamps_of(tx, [num])[num]))


def without_hashes(tx: Transaction, records: Iterable[Record]) -> Iterable[Record]:
    """A guess at a password could be tested against the hash that an erased text leaves. Any of
    them may be of the leaked text, so once a store has purged one, they all stay in it."""
    if tx.first(select(purges.c.num).limit(1)):
        purged = set(tx.column(select(facts.c.id).where(IS_PURGED)))
        return (_without_hash(record, purged) for record in records)
    kept = purged_but_kept(tx)
    return (
        replace(one, digest=None) if isinstance(one, FactRecord) and one.id in kept else one
        for one in records
    )


def _without_hash(record: Record, purged: set[str]) -> Record:
    match record:
        case FactRecord() if record.purged_at is not None:
            record.digest, record.other_ids = None, dict.fromkeys(record.other_ids, "0" * 16)
        case RowRecord(table="notes") if record.values["action"] == NoteAction.ERASED:
            record.values["text"] = ""
        case HandoffRecord():
            record.result_digest = None
        case FolderRecord():
            erased = [one for one in record.sections if one["fact_num"] in purged]
            for section in erased:
                section["digest"] = "0"
            for page in record.pages:
                if any(section["path"] == page["path"] for section in erased):
                    page["digest"] = None
    return record
