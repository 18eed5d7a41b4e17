"""Writes a fact's links to entities and its tags."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import delete

from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.tables import fact_entities, fact_tags
from aidememo_store.graph.entities import EntityRef

Labelled = tuple[int, Sequence[EntityRef], Sequence[str]]
"""A fact's number, entities and tags."""


def insert_labels(tx: Transaction, labelled: Sequence[Labelled]) -> None:
    links: list[tuple[Any, ...]] = [
        (num, entity.num, position)
        for num, linked, _ in labelled
        for position, entity in enumerate(linked)
    ]
    if links:
        nums, entity_nums, positions = zip(*links, strict=True)
        tx.insert_many(fact_entities, fact_num=nums, entity_num=entity_nums, position=positions)
    tagged = [(num, tag, place) for num, _, tags in labelled for place, tag in enumerate(tags)]
    if tagged:
        nums, tags, positions = zip(*tagged, strict=True)
        keys = list(map(str.casefold, tags))
        tx.insert_many(fact_tags, fact_num=nums, key=keys, tag=tags, position=positions)


def replace_labels(tx: Transaction, labelled: Labelled) -> None:
    for table in (fact_entities, fact_tags):
        tx.run(delete(table).where(table.c.fact_num == labelled[0]))
    insert_labels(tx, [labelled])
