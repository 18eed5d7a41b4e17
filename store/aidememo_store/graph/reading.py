"""Loads entities."""

from collections.abc import Sequence

from sqlalchemy import ClauseElement, ScalarSelect, bindparam, func, select

from aidememo_store.caller import Caller, View
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.counts import select_total
from aidememo_store.facts.filters import Scope
from aidememo_store.graph.entities import entity_visible
from aidememo_store.graph.lists import unpacked
from aidememo_store.graph.own_names import own_id, own_name
from aidememo_store.graph.tables import entities, entity_names
from aidememo_store.graph.values import UNKNOWN_TYPE, Entity


def fact_count(view: View) -> ScalarSelect[int]:
    """For a row of `am_entities`: its current facts."""
    return select_total(Scope(view), entities.c.num).scalar_subquery()


@prepared
def _entities(view: View) -> ClauseElement:
    return select(
        *entities.c["num", "id", "name", "entity_type", "summary", "summary_updated_at"],
        *entities.c["created_at", "updated_at"],
        fact_count(view),
        *entities.c["tags", "source_page"],
        own_name(view.source_id),
    ).where(among(entities.c.num, "nums"))


@prepared
def _names() -> ClauseElement:
    names = select(*entity_names.c["entity_num", "name"]).order_by(entity_names.c.key)
    return names.where(among(entity_names.c.entity_num, "nums"))


@prepared
def by_fact_count(view: View) -> ClauseElement:
    name = func.coalesce(own_name(view.source_id), entities.c.name)
    return (
        select(entities.c.num)
        .where(entity_visible(entities.c.num, view))
        .order_by(fact_count(view).desc(), name)
        .limit(bindparam("limit", 0))
    )


def load_entities(tx: Transaction, caller: Caller, nums: Sequence[int]) -> list[Entity]:
    loaded, shared = {}, []
    for num, *fields, count, tags, page, own in tx.rows(_entities(caller.view), nums=listed(nums)):
        if own:
            fields[:3] = own_id(caller.source_id, own), own, UNKNOWN_TYPE
        else:
            shared.append(num)
        loaded[num] = Entity(*fields, [], count, unpacked(tags), page)  # type: ignore[call-arg]
    if caller.bound:
        return [loaded[num].blanked() for num in nums]
    for num, name in tx.rows(_names(), nums=listed(shared)):
        if name != loaded[num].name:
            loaded[num].aliases.append(name)
    return [loaded[num] for num in nums]
