"""Loads entities."""

from collections.abc import Sequence

from sqlalchemy import ClauseElement, ScalarSelect, bindparam, select

from aidememo_store.base.caller import Caller, View
from aidememo_store.db.statements import among, listed_if_given, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.counts import select_total
from aidememo_store.memory.facts.filters import Scope
from aidememo_store.memory.graph.details import load_details, summary_time, summed_up, time_updated
from aidememo_store.memory.graph.entities import entity_visible
from aidememo_store.memory.graph.own_names import known_name, own_id, own_name
from aidememo_store.memory.graph.tables import entities
from aidememo_store.memory.graph.values import DetailField, Entity, EntityDetail


def fact_count(view: View) -> ScalarSelect[int]:
    """For a row of `am_entities`: its current facts."""
    return select_total(Scope(view), entities.c.num).scalar_subquery()


@prepared
def _entities(view: View, some: bool) -> ClauseElement:
    found = select(
        *entities.c["num", "id", "name", "created_at"],
        fact_count(view),
        own_name(view.source_id),
    ).where(entity_visible(entities.c.num, view))
    return found.where(among(entities.c.num, "nums")) if some else found


@prepared
def by_fact_count(view: View) -> ClauseElement:
    return (
        select(entities.c.num)
        .where(entity_visible(entities.c.num, view))
        .order_by(fact_count(view).desc(), known_name(view.source_id))
        .limit(bindparam("limit", 0))
    )


def entities_in_view(tx: Transaction, view: View, nums: Sequence[int] | None) -> dict[int, Entity]:
    """Those of these numbers that are in the view, or with None all that are."""
    rows = tx.rows(_entities(view, nums is not None), nums=listed_if_given(nums))
    details, loaded = load_details(tx, view, (num for num, *_ in rows)), {}
    for num, entity_id, name, created_at, count, own in rows:
        if own:
            entity_id, name = own_id(view.source_id, own), own
        said = details.get(num, [])
        description = summed_up(said, view)
        loaded[num] = Entity(
            id=entity_id,
            name=name,
            entity_type=description.entity_type,
            summary=description.summary,
            summary_updated_at=summary_time(said),
            created_at=created_at,
            updated_at=time_updated(created_at, said),
            aliases=description.other_names(name) if said else [],
            fact_count=count,
            tags=description.tags,
            source_page=description.source_page,
            summaries={} if view.source_id else _summaries(said),
        )
    return loaded


def _summaries(details: Sequence[EntityDetail]) -> dict[str, str]:
    return {d.source_id: d.value for d in details if d.value and d.field is DetailField.SUMMARY}


def load_entities(tx: Transaction, caller: Caller, nums: Sequence[int]) -> list[Entity]:
    """Load entities in this order. The caller must be able to see them all."""
    loaded = entities_in_view(tx, caller.view, nums)
    return [loaded[num].blanked() if caller.bound else loaded[num] for num in nums]
