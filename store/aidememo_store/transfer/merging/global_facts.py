"""Only the operator brings in a global fact, or a change to one."""

from sqlalchemy import select

from aidememo_store.base.caller import GLOBAL
from aidememo_store.memory.facts.revising import revisions_of
from aidememo_store.memory.facts.tables import facts
from aidememo_store.transfer.import_writer import ImportWriter, nums_by_id
from aidememo_store.transfer.records import FactRecord
from aidememo_store.transfer.staging import Located


def without_forbidden_global(
    import_writer: ImportWriter, batch: list[Located[FactRecord]]
) -> list[Located[FactRecord]]:
    """The records that this caller may merge. One with nothing new but votes is among them."""
    if import_writer.caller.operator:
        return batch
    tx, allowed = import_writer.tx, []
    published = select(facts.c.num, facts.c.purged_at).where(facts.c.source_id == GLOBAL)
    purged_at = tx.mapping(published)
    nums = nums_by_id(tx, facts, (record.id for _, record in batch)) if purged_at else {}
    past = revisions_of(tx, [num for num in nums.values() if num in purged_at])
    for where, record in batch:
        if (num := nums.get(record.id, 0)) in purged_at:
            is_known = {change.id for change in record.history} <= {one.id for one in past[num]}
            is_spared = record.revision and is_known and record.purged_at is None
            is_allowed = bool(is_spared) or purged_at[num] is not None
        else:
            moves = (change.after.get("source_id") for change in record.history)
            is_allowed = GLOBAL not in (record.source_id, *moves)
        if is_allowed:
            allowed.append((where, record))
        else:
            import_writer.report.refuse(
                where, f"fact {record.id} is global, which takes --operator"
            )
    return allowed
