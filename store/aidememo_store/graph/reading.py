"""Loads entities."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ClauseElement, bindparam, func, select

from aidememo_store.caller import Caller
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.filters import Scope, condition, resolve_filter
from aidememo_store.facts.tables import fact_entities, facts
from aidememo_store.facts.values import CURRENT
from aidememo_store.graph.entities import entity_visible
from aidememo_store.graph.lists import unpacked
from aidememo_store.graph.own_names import own_id, own_name
from aidememo_store.graph.tables import entities, entity_names
from aidememo_store.graph.values import UNKNOWN_TYPE, Entity


def _fact_count(scope: Scope) -> Any:
    return (
        select(func.count())
        .join_from(fact_entities, facts)
        .where(fact_entities.c.entity_num == entities.c.num, condition(scope, by_key=True))
        .scalar_subquery()
    )


@prepared
def _entities(scope: Scope) -> ClauseElement:
    return select(
        *entities.c["num", "id", "name", "entity_type", "summary", "summary_updated_at"],
        *entities.c["created_at", "updated_at"],
        _fact_count(scope),
        *entities.c["tags", "source_page"],
        own_name(scope.view.source_id),
    ).where(among(entities.c.num, "nums"))


@prepared
def _names() -> ClauseElement:
    return select(*entity_names.c["entity_num", "name"]).where(
        among(entity_names.c.entity_num, "nums")
    )


@prepared
def by_fact_count(scope: Scope) -> ClauseElement:
    name = func.coalesce(own_name(scope.view.source_id), entities.c.name)
    return (
        select(entities.c.num)
        .where(entity_visible(entities.c.num, scope.view))
        .order_by(_fact_count(scope).desc(), name)
        .limit(bindparam("limit", 0))
    )


def load_entities(tx: Transaction, caller: Caller, nums: Sequence[int]) -> list[Entity]:
    scope = resolve_filter(tx, caller.view, CURRENT)
    loaded, shared = {}, []
    for num, *fields, count, tags, page, own in tx.rows(_entities(scope), nums=listed(nums)):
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
