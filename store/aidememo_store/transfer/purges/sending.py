"""Keeps the hashes of purged texts out of the records that a store sends."""

from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy import select

from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.tables import facts
from aidememo_store.repo.notes.tables import NoteAction
from aidememo_store.transfer.purges.facts import IS_PURGED, purged_but_kept
from aidememo_store.transfer.records import (
    FactRecord,
    FolderRecord,
    HandoffRecord,
    Record,
    RowRecord,
)
from aidememo_store.upkeep.purge.tables import purges


def without_hashes(tx: Transaction, records: Iterable[Record]) -> Iterable[Record]:
    """The records without the hashes of erased texts, against which a guessed password could be
    tested. Once a store has purged a text, any of them may be of that one, so it sends none."""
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
