"""What is summed up from facts, and from their votes and revisions."""

from collections.abc import Sequence

from sqlalchemy import select, union

from aidememo_store.base.text import lines_in
from aidememo_store.db.transaction import Row, Transaction
from aidememo_store.memory.facts.conflicts import is_in_conflict, note_conflict
from aidememo_store.memory.facts.counts import CountedBy, count_afresh, select_afresh
from aidememo_store.memory.facts.editors import credit_editors, editors_in_history
from aidememo_store.memory.facts.revising import revisions_of
from aidememo_store.memory.facts.tables import conflicts, counts, facts, revisions
from aidememo_store.upkeep.integrity.pages import in_pages
from aidememo_store.work.learning.tables import votes
from aidememo_store.work.learning.tally import counted, recount

_COUNTS = facts.c["helpful", "harmful", "effectiveness"]


def miscounted(tx: Transaction) -> list[int]:
    has_counts = (select(facts.c.num).where(column.is_not(None)) for column in _COUNTS)
    voted = facts.c.num.in_(union(select(votes.c.fact_num), *has_counts))
    return [
        num
        for num, *held in tx.rows(select(facts.c.num, *_COUNTS).where(voted))
        if dict(zip(_COUNTS.keys(), held, strict=True)) != counted(tx, num)
    ]


def wrong_totals(tx: Transaction) -> list[Row]:
    kept = set(map(tuple, tx.rows(select(counts).where(counts.c.count != 0))))
    due = {tuple(row) for by in CountedBy for row in tx.rows(select_afresh(by))}
    return list(kept ^ due)


def total_again(tx: Transaction, _: Sequence[Row]) -> None:
    count_afresh(tx)


def count_again(tx: Transaction, nums: Sequence[int]) -> None:
    for num in nums:
        recount(tx, num)


def mislisted_conflicts(tx: Transaction) -> list[int]:
    in_conflict = {
        num
        for page in in_pages(tx.column(select(revisions.c.fact_num).distinct()))
        for num, history in revisions_of(tx, page).items()
        if is_in_conflict(tx, num, history)
    }
    return sorted(in_conflict.symmetric_difference(tx.column(select(conflicts.c.fact_num))))


def list_conflicts_again(tx: Transaction, nums: Sequence[int]) -> None:
    for num in nums:
        note_conflict(tx, num, revisions_of(tx, [num])[num])


def miscredited(tx: Transaction) -> list[int]:
    revised = select(*facts.c["num", "editors"]).where(
        facts.c.num.in_(select(revisions.c.fact_num))
    )
    return [n for n, held in tx.rows(revised) if editors_in_history(tx, n) != set(lines_in(held))]


def credit_again(tx: Transaction, nums: Sequence[int]) -> None:
    for num in nums:
        credit_editors(tx, num)
