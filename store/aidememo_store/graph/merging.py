"""Renames and merges entities, for every source at once."""

from sqlalchemy import ColumnElement, delete, func, select, update

from aidememo_store.caller import Caller, View, all_of
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.counts import recounting
from aidememo_store.facts.tables import fact_entities
from aidememo_store.graph.journal import record
from aidememo_store.graph.lists import packed
from aidememo_store.graph.reindexing import reindex
from aidememo_store.graph.tables import entities, entity_names, entity_uses, relations
from aidememo_store.graph.values import UNKNOWN_TYPE, Entity
from aidememo_store.scopes.visibility import visible
from aidememo_store.text import in_lines, lines_in


def touches(num: int) -> ColumnElement[bool]:
    return (relations.c.origin_num == num) | (relations.c.target_num == num)


def time_of_change(tx: Transaction, num: int) -> int:
    """A merge of stores keeps the later description, so this must not go back with the clock."""
    earlier: int = tx.value(select(entities.c.updated_at).filter_by(num=num))
    return tx.now if tx.now >= earlier else earlier + 1


def share_entity(tx: Transaction, caller: Caller, num: int, view: View) -> None:
    """The sources in the view come to know it by its shared names and type."""
    use = entity_uses.c
    chosen = use.entity_num == num, use.own_name.is_not(None), visible(entity_uses, view)
    if own_names := set(tx.column(select(use.own_name).where(*chosen))):
        tx.run(update(entity_uses).where(*chosen).values(own_name=None))
        tx.log(caller, "entity", "use", num)
        if own_names != {tx.value(select(entities.c.name).filter_by(num=num))}:
            reindex(tx, caller, _linked(tx, num))


def share_with_own(tx: Transaction, caller: Caller, num: int) -> None:
    """With the caller's source or, if it has none, with the only source that uses the entity."""
    users = tx.column(select(entity_uses.c.source_id).filter_by(entity_num=num).limit(2))
    if source_id := caller.source_id or (users[0] if len(users) == 1 else None):
        share_entity(tx, caller, num, all_of(source_id))


def rename_entity(tx: Transaction, caller: Caller, num: int, old: str, new: str) -> None:
    record(tx, caller, "entity", "rename", num, name=old)
    tx.run(delete(entity_names).where(entity_names.c.key == new.casefold()))
    tx.insert(entity_names, key=new.casefold(), name=new, entity_num=num)
    tx.update(entities, num, name=new, updated_at=time_of_change(tx, num))
    reindex(tx, caller, _linked(tx, num))


def merge_entity(
    tx: Transaction, caller: Caller, num: int, gone: Entity, into: int, kept: Entity
) -> None:
    linked = _linked(tx, num)
    ends = relations.c["source_id", "origin_num", "relation_type", "target_num"]
    link = fact_entities.c
    on_both = select(link.fact_num).where(among(link.fact_num, "nums"), link.entity_num + 0 == into)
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
        tags=gone.tags,
        source_page=gone.source_page,
        facts=linked,
        shared_facts=sorted(tx.column(on_both, nums=listed(linked))),
        relations=tx.rows(select(*ends).where(touches(num))),
    )
    _join_readers(tx, num, into)
    with recounting(tx, linked):
        for table, other in ((fact_entities, "fact_num"), (entity_uses, "source_id")):
            twin = table.alias()
            shared = select(twin).where(twin.c.entity_num == into, twin.c[other] == table.c[other])
            tx.run(delete(table).where(table.c.entity_num == num, shared.exists()))
        for table in (fact_entities, entity_uses, entity_names):
            tx.run(update(table).where(table.c.entity_num == num).values(entity_num=into))
    tx.run(delete(relations).where(touches(num), touches(into)))
    for end in relations.c["origin_num", "target_num"]:
        tx.run(update(relations).where(end == num).values({end: into}))
    drop_repeated_relations(tx, touches(into))
    tx.run(delete(entities).where(entities.c.num == num))
    tx.update(
        entities,
        into,
        entity_type=gone.entity_type if kept.entity_type == UNKNOWN_TYPE else kept.entity_type,
        tags=packed([*kept.tags, *gone.tags]),
        source_page=kept.source_page or gone.source_page,
        summary=kept.summary or gone.summary,
        summary_updated_at=(kept if kept.summary else gone).summary_updated_at,
        updated_at=time_of_change(tx, into),
    )
    reindex(tx, caller, linked)


def _join_readers(tx: Transaction, num: int, into: int) -> None:
    """Whoever knew either entity knows the one that they become."""
    use = entity_uses.c
    gone = dict(map(tuple, tx.rows(select(use.source_id, use.readers).filter_by(entity_num=num))))
    for source_id, kept in tx.rows(select(use.source_id, use.readers).filter_by(entity_num=into)):
        if kept and source_id in gone:
            both = gone[source_id] and in_lines(lines_in(kept + gone[source_id]))
            joined = update(entity_uses).filter_by(entity_num=into, source_id=source_id)
            tx.run(joined.values(readers=both))


def drop_repeated_relations(tx: Transaction, chosen: ColumnElement[bool]) -> None:
    alike = relations.c["source_id", "origin_num", "relation_type", "target_num"]
    firsts = select(func.min(relations.c.num)).where(chosen).group_by(*alike).correlate(None)
    tx.run(delete(relations).where(chosen, relations.c.num.not_in(firsts)))


def _linked(tx: Transaction, num: int) -> list[int]:
    return tx.column(select(fact_entities.c.fact_num).where(fact_entities.c.entity_num == num))
