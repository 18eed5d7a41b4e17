"""Notes that agents were told facts, which keeps those from decaying."""

from collections.abc import Collection, Sequence

from sqlalchemy import ClauseElement, bindparam, delete, select, update

from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.times import HOUR
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Change, Transaction
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.reads.tables import retrievals

_OF_THESE = among(retrievals.c.fact_num, "nums")


@prepared
def _noted() -> ClauseElement:
    return select(retrievals.c.fact_num).where(_OF_THESE, retrievals.c.at > bindparam("since"))


@prepared
def _removal() -> ClauseElement:
    return delete(retrievals).where(_OF_THESE)


def unnoted(tx: Transaction, nums: Collection[int]) -> list[int]:
    """A fact that is told all the time is written once an hour."""
    return sorted(set(nums).difference(tx.column(_noted(), nums=listed(nums), since=tx.now - HOUR)))


def note(tx: Transaction, nums: Sequence[int], decayed: Sequence[int]) -> None:
    if nums:
        tx.run(_removal(), nums=listed(nums))
        tx.insert_many(retrievals, fact_num=nums, at=tx.now)
    if decayed:
        chosen, given = among(facts.c.num, "nums"), listed(decayed)
        tx.run(update(facts).where(chosen).values(decay=None), nums=given)
        revived = tx.rows(select(facts.c.source_id, facts.c.num).where(chosen), nums=given)
        tx.log_earlier(
            [
                Change(
                    seq=seq,
                    at=tx.now,
                    source_id=source_id,
                    actor_id=None,
                    person=None,
                    kind=ChangeKind.RETRIEVAL,
                    action=ChangeAction.REVIVE,
                    num=num,
                )
                for seq, (source_id, num) in enumerate(revived, tx.last_seq() + 1)
            ]
        )
