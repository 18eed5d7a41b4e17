"""Notes that agents were told facts, which keeps those from decaying."""

from collections.abc import Collection, Sequence

from sqlalchemy import ClauseElement, bindparam, select, update

from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.times import HOUR
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.reads.tables import retrievals


@prepared
def _noted() -> ClauseElement:
    num, at = retrievals.c["fact_num", "at"]
    return select(num).where(among(num, "nums"), at > bindparam("since"))


def unnoted(tx: Transaction, nums: Collection[int]) -> list[int]:
    """Those of these facts that were not noted in the last hour."""
    return sorted(set(nums).difference(tx.column(_noted(), nums=listed(nums), since=tx.now - HOUR)))


def note(tx: Transaction, nums: Sequence[int], decayed: Sequence[int]) -> None:
    if nums:
        tx.delete_among(retrievals.c.fact_num, nums)
        tx.insert_many(retrievals, fact_num=nums, at=tx.now)
    if decayed:
        revived = update(facts).where(among(facts.c.num, "nums")).values(decay=None)
        tx.run(revived, nums=listed(decayed))
        for source_id, num in tx.select_among(facts.c.num, decayed, "source_id", "num"):
            tx.log_unattributed(source_id, ChangeKind.RETRIEVAL, ChangeAction.REVIVE, num, tx.now)
