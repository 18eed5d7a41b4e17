"""Which of the entities that a purge took stay out of an import."""

from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.graph.forgetting import ONLY_TIMES
from aidememo_store.memory.graph.journal import entries
from aidememo_store.transfer.records import EntityRecord, RelationRecord
from aidememo_store.transfer.staging import Staged


def entities_kept_out(tx: Transaction, staged: Staged) -> set[str]:
    """The ids of the purged entities that must not come back. One that went only because nothing
    needed it comes back if another store has since said something of it. One whose name was the
    leak never does."""
    purges = [was for _, was in entries(tx, ChangeKind.ENTITY, ChangeAction.PURGE)]
    unused = {was["entity"]["id"] for was in purges if was.get("unused")}
    leaked = {was["entity"]["id"] for was in purges if not was.get("unused")}
    return leaked | (unused - _spoken_of(staged) if unused else set())


def _spoken_of(staged: Staged) -> set[str]:
    described = {
        record.id
        for batch in staged.batches(EntityRecord)
        for _, record in batch
        if any(detail.field not in ONLY_TIMES for detail in record.details or ())
    }
    relations = (record for batch in staged.batches(RelationRecord) for _, record in batch)
    added = (one for one in relations if one.last_change.action != ChangeAction.REMOVE)
    return described.union(*((one.source_id, one.target_id) for one in added))
