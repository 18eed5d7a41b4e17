"""Renames and merges entities, for every source at once."""

from sqlalchemy import ColumnElement, delete, func, select, update

from aidememo_store.caller import Caller
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.tables import fact_entities
from aidememo_store.graph.journal import record
from aidememo_store.graph.reindexing import reindex
from aidememo_store.graph.tables import entities, entity_names, entity_uses, relations
from aidememo_store.graph.values import UNKNOWN_TYPE, Entity


def touches(num: int) -> ColumnElement[bool]:
    return (relations.c.origin_num == num) | (relations.c.target_num == num)


def rename_entity(tx: Transaction, caller: Caller, num: int, old: str, new: str) -> None:
    record(tx, caller, "entity", "rename", num, name=old)
    tx.run(delete(entity_names).where(entity_names.c.key == new.casefold()))
    tx.insert(entity_names, key=new.casefold(), name=new, entity_num=num)
    tx.update(entities, num, name=new, updated_at=tx.now)
    reindex(tx, caller, _linked(tx, num))


def merge_entity(
    tx: Transaction, caller: Caller, num: int, gone: Entity, into: int, kept: Entity
) -> None:
    linked = _linked(tx, num)
    ends = relations.c["source_id", "origin_num", "relation_type", "target_num"]
    record(
        tx,
        caller,
        "entity",
        "merge",
        into,
        name=gone.name,
        id=gone.id,
        num=num,
        entity_type=gone.entity_type,
        summary=gone.summary,
        aliases=gone.aliases,
        facts=linked,
        shared_facts=sorted(set(linked).intersection(_linked(tx, into))),
        relations=tx.rows(select(*ends).where(touches(num))),
    )
    for table, other in ((fact_entities, "fact_num"), (entity_uses, "source_id")):
        twin = table.alias()
        shared = select(twin.c[other]).where(twin.c.entity_num == into)
        tx.run(delete(table).where(table.c.entity_num == num, table.c[other].in_(shared)))
    for table in (fact_entities, entity_uses, entity_names):
        tx.run(update(table).where(table.c.entity_num == num).values(entity_num=into))
    tx.run(delete(relations).where(touches(num), touches(into)))
    for end in relations.c["origin_num", "target_num"]:
        tx.run(update(relations).where(end == num).values({end: into}))
    drop_repeated_relations(tx)
    tx.run(delete(entities).where(entities.c.num == num))
    tx.update(
        entities,
        into,
        entity_type=gone.entity_type if kept.entity_type == UNKNOWN_TYPE else kept.entity_type,
        summary=kept.summary or gone.summary,
        summary_updated_at=(kept if kept.summary else gone).summary_updated_at,
        updated_at=tx.now,
    )
    reindex(tx, caller, linked)


def drop_repeated_relations(tx: Transaction) -> None:
    other = relations.alias()
    firsts = select(func.min(other.c.num)).group_by(
        *other.c["source_id", "origin_num", "relation_type", "target_num"]
    )
    tx.run(delete(relations).where(relations.c.num.not_in(firsts)))


def _linked(tx: Transaction, num: int) -> list[int]:
    return tx.column(select(fact_entities.c.fact_num).where(fact_entities.c.entity_num == num))
