"""Goes through many facts without holding them all."""

from collections.abc import Iterator, Sequence

from sqlalchemy import ColumnElement, select

from aidememo_store.base.bulk import slices
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.facts.values import Fact

_PAGE = 2000


def in_pages(nums: Sequence[int]) -> Iterator[Sequence[int]]:
    return slices(nums, _PAGE)


def fact_pages(tx: Transaction, *where: ColumnElement[bool]) -> Iterator[list[Fact]]:
    nums = tx.column(select(facts.c.num).where(*where).order_by(facts.c.num))
    return (load_facts(tx, page) for page in in_pages(nums))
