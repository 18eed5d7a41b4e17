"""The turns' keyword index."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import select

from aidememo_store.base.bulk import slices
from aidememo_store.db.functions import Joined
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.turns import index
from aidememo_store.memory.turns.tables import postings, turns

_PAGE = 500


def misindexed(tx: Transaction) -> list[int]:
    """The turns whose terms are wrong, by the sum of their hashes, which needs no order."""
    if not tx.in_sqlite:
        return []
    lengths, sums = tx.mapping(select(*turns.c["num", "term_count"])), Counter[int]()
    for page in slices(list(lengths), _PAGE):
        for num, held in index.expected(tx, page).items():
            sums[num] = sum(map(hash, held.split())) + held.count(" ") - lengths[num]
    listings = select(postings.c.term, Joined(postings.c.doc)).group_by(postings.c.term)
    for term, holders in tx.rows(listings):
        for num in map(int, holders.split(",")):
            sums[num] -= hash(term)
    return sorted(num for num, difference in sums.items() if difference)


def index_afresh(tx: Transaction, _: Sequence[int]) -> None:
    index.index_afresh(tx)
