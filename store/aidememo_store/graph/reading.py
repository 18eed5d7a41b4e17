"""Loads entities and their relations."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ClauseElement, bindparam, func, select

from aidememo_store.caller import View
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.filters import Scope, condition, resolve_filter
from aidememo_store.facts.tables import fact_entities, facts
from aidememo_store.facts.values import CURRENT
from aidememo_store.graph.entities import (
    entity_visible,
)
from aidememo_store.graph.tables import entities, entity_names, relations
from aidememo_store.graph.values import (
    Entity,
)
from aidememo_store.scopes.visibility import visible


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
    ).where(among(entities.c.num, "nums"))


@prepared
def _names() -> ClauseElement:
    return select(*entity_names.c["entity_num", "name"]).where(
        among(entity_names.c.entity_num, "nums")
    )


@prepared
def by_fact_count(scope: Scope) -> ClauseElement:
    return (
        select(entities.c.num)
        .where(entity_visible(entities.c.num, scope.view))
        .order_by(_fact_count(scope).desc(), entities.c.name)
        .limit(bindparam("limit", 0))
    )


@prepared
def touching(view: View) -> ClauseElement:
    ends = relations.c["origin_num", "target_num"]
    return (
        select(*relations.c["origin_num", "relation_type", "target_num"])
        .where(among(ends[0], "nums") | among(ends[1], "nums"), visible(relations, view))
        .where(*(entity_visible(end, view) for end in ends))
        .order_by(relations.c.num)
    )


def load_entities(tx: Transaction, view: View, nums: Sequence[int]) -> list[Entity]:
    loaded = {
        row[0]: Entity(*row[1:-1], [], row[-1])  # type: ignore[call-arg]
        for row in tx.rows(_entities(resolve_filter(tx, view, CURRENT)), nums=listed(nums))
    }
    for num, name in tx.rows(_names(), nums=listed(nums)):
        if name != loaded[num].name:
            loaded[num].aliases.append(name)
    return [loaded[num] for num in nums]
