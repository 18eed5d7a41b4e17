"""Writes a fact's links to entities and its tags."""

from collections.abc import Sequence

from sqlalchemy import select, update

from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.tables import fact_entities, fact_tags, facts
from aidememo_store.memory.graph.entities import EntityRef

Labelled = tuple[int, Sequence[EntityRef], Sequence[str]]
"""A fact's number, entities and tags."""


def insert_labels(tx: Transaction, labelled: Sequence[Labelled]) -> None:
    if not (nums := [num for num, linked, tags in labelled if linked or tags]):
        return
    times = dict(tx.select_among(facts.c.num, nums, "num", "time"))
    links = [
        (num, entity.num, place, times[num])
        for num, linked, _ in labelled
        for place, entity in enumerate(linked)
    ]
    tagged = [
        (num, tag.casefold(), tag, place, times[num])
        for num, _, tags in labelled
        for place, tag in enumerate(tags)
    ]
    tx.insert_rows(fact_entities, ("fact_num", "entity_num", "position", "time"), links)
    tx.insert_rows(fact_tags, ("fact_num", "key", "tag", "position", "time"), tagged)


def date_labels(tx: Transaction, nums: Sequence[int]) -> None:
    """Copy these facts' times to their entity links and tags."""
    for table in (fact_entities, fact_tags):
        time = select(facts.c.time).where(facts.c.num == table.c.fact_num).scalar_subquery()
        dated = update(table).where(among(table.c.fact_num, "nums")).values(time=time)
        tx.run(dated, nums=listed(nums))


def replace_labels(tx: Transaction, labelled: Labelled) -> None:
    for table in (fact_entities, fact_tags):
        tx.delete(table, fact_num=labelled[0])
    insert_labels(tx, [labelled])
