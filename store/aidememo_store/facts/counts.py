"""Keeps `am_counts`, so that counting a source's or an entity's facts never reads them.

Whatever changes a fact's source, type, state or entities does so while `recounting` it.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any, cast

from sqlalchemy import (
    ClauseElement,
    ColumnElement,
    Select,
    and_,
    delete,
    func,
    literal_column,
    or_,
    select,
    true,
)

from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.filters import Scope
from aidememo_store.facts.tables import counts, fact_entities, facts
from aidememo_store.scopes.visibility import visible

ANY_ENTITY = 0
TOTAL = func.coalesce(func.sum(counts.c.count), 0)


def counted(scope: Scope, entity_num: ColumnElement[int] | int) -> ColumnElement[bool]:
    """Whether a row of `am_counts` is for an entity, and passes a filter that `is_counted`."""
    row, view = counts.c, scope.view
    is_linked = entity_num is not ANY_ENTITY
    parts = [row.entity_num == entity_num, visible(counts, view.own if is_linked else view)]
    if scope.types:
        parts.append(or_(*(row.fact_type == name for name in scope.types)))
    if scope.current_only:
        parts.append(~row.superseded)
    if not scope.include_archived:
        parts.append(~row.archived)
    return and_(*parts)


def is_counted(scope: Scope) -> bool:
    """Whether it filters by nothing but what the counts are kept by."""
    kept_by = "types", "entity_num", "current_only", "include_archived"
    return scope == Scope(scope.view, **{name: getattr(scope, name) for name in kept_by})


def select_total(scope: Scope, entity_num: ColumnElement[int] | int) -> Select[int]:
    return select(TOTAL).where(counted(scope, entity_num))


def select_afresh(
    linked: bool, chosen: ColumnElement[bool], sign: int = 1
) -> Select[*tuple[Any, ...]]:
    """The rows that some facts make, either for their entities or for `ANY_ENTITY`."""
    fact = facts.c
    state = fact.superseded_at.is_not(None), fact.archived_at.is_not(None)
    groups: list[Any] = [fact.source_id, fact.fact_type, *state, fact.readers]
    entity = fact_entities.c.entity_num if linked else literal_column(str(ANY_ENTITY))
    readers_key = func.coalesce(fact.readers, literal_column("''"))
    rows = select(entity, *groups, readers_key, func.count() * literal_column(str(sign)))
    rows = rows.join_from(facts, fact_entities).group_by(entity) if linked else rows
    return rows.where(chosen, fact.deleted_at.is_(None)).group_by(*groups)


@prepared
def _adjustment(dialect: str, linked: bool, some: bool, sign: int) -> ClauseElement:
    rows = select_afresh(linked, among(facts.c.num, "nums") if some else true(), sign)
    added = import_module(f"sqlalchemy.dialects.{dialect}").insert(counts)
    added = added.from_select(counts.c.keys(), rows)
    total = {"count": counts.c.count + added.excluded.count}
    return cast(
        ClauseElement, added.on_conflict_do_update(index_elements=counts.primary_key, set_=total)
    )


def _dialect(tx: Transaction) -> str:
    return "sqlite" if tx.in_sqlite else "postgresql"


def count_in(tx: Transaction, nums: Sequence[int], *, linked: bool = True) -> None:
    """Without `linked`, the caller knows that they have no entities."""
    _adjust(tx, nums, 1, linked)


def count_out(tx: Transaction, nums: Sequence[int]) -> None:
    _adjust(tx, nums, -1, True)


def _adjust(tx: Transaction, nums: Sequence[int], sign: int, linked: bool) -> None:
    for for_entities in {False, linked}:
        tx.run(_adjustment(_dialect(tx), for_entities, True, sign), nums=listed(nums))


@contextmanager
def recounting(tx: Transaction, nums: Sequence[int]) -> Iterator[None]:
    count_out(tx, nums)
    yield
    count_in(tx, nums)


def count_afresh(tx: Transaction) -> None:
    tx.run(delete(counts))
    for linked in (False, True):
        tx.run(_adjustment(_dialect(tx), linked, False, 1))
