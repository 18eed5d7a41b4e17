"""Takes entities out of the store for a purge, with no way back."""

from collections.abc import Collection, Sequence

from sqlalchemy import delete, select

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.tables import counts, fact_entities
from aidememo_store.memory.graph.journal import record
from aidememo_store.memory.graph.merging import touches
from aidememo_store.memory.graph.reindexing import reindex
from aidememo_store.memory.graph.tables import (
    entities,
    entity_details,
    entity_names,
    entity_uses,
    relations,
)
from aidememo_store.memory.graph.values import DetailField

# A deletion, or the removal of a detail, has yet to reach other stores.
ONLY_TIMES = DetailField.ADDED, DetailField.NAMED


def forget_unused(tx: Transaction, caller: Caller, names: Collection[str]) -> list[str]:
    """Erase the named entities that nothing links to or describes. Returns the others' names."""
    named = select(entity_names.c.entity_num).where(among(entity_names.c.key, "keys"))
    keys = listed(name.casefold() for name in names)
    found = select(*entities.c["num", "name"]).where(entities.c.num.in_(named))
    links = fact_entities.c.entity_num, relations.c.origin_num, relations.c.target_num
    detail = entity_details.c
    described = select(detail.key).where(
        detail.entity_num == entities.c.num,
        *(detail.field != field.value for field in ONLY_TIMES),
    )
    unused = found.where(
        *(~select(link).where(link == entities.c.num).exists() for link in links),
        ~described.exists(),
    )
    forget(tx, caller, tx.column(unused, keys=keys), unused=True)
    return sorted(name for _, name in tx.rows(found, keys=keys))


def forget(tx: Transaction, caller: Caller, nums: Sequence[int], unused: bool = False) -> None:
    """Erase entities, but not their facts. Their ids are kept, so that no import revives them."""
    for num in nums:
        linked = tx.column(select(fact_entities.c.fact_num).filter_by(entity_num=num))
        entity = {"id": tx.lookup(entities.c.id, num=num)}
        record(tx, caller, ChangeKind.ENTITY, ChangeAction.PURGE, num, entity=entity, unused=unused)
        tx.run(delete(relations).where(touches(num)))
        tx.delete(counts, holder_num=num)
        for table in (fact_entities, entity_uses, entity_names, entity_details):
            tx.delete(table, entity_num=num)
        tx.delete(entities, num=num)
        reindex(tx, caller, linked)
