"""Keeps `am_counts`, so that counting a source's, entity's or session's facts never reads them.

Whatever changes a fact's source, type, state, entities or sessions does so while `recounting` it.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from importlib import import_module
from typing import Any

from sqlalchemy import (
    ClauseElement,
    ColumnElement,
    Select,
    and_,
    case,
    distinct,
    func,
    literal_column,
    or_,
    select,
)

from aidememo_store.db.functions import Sha256
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.filters import Scope
from aidememo_store.memory.facts.tables import counts, fact_entities, facts, occurrences

EVERYTHING = 0
TOTAL = func.coalesce(func.sum(counts.c.count), 0)

Holder = ColumnElement[int] | int
"""The number of an entity or a session, or `EVERYTHING`."""


class CountedBy(Enum):
    SOURCE, ENTITY, SESSION = range(3)


def counted(scope: Scope, holder: Holder) -> ColumnElement[bool]:
    """Whether a row of `am_counts` is the holder's, and has a filter's view, types and states."""
    row = counts.c
    # A global fact has no entity and no session.
    view = scope.view if holder is EVERYTHING else scope.view.own
    parts = [row.holder_num == holder, visible(counts, view)]
    if scope.types:
        parts.append(or_(*(row.fact_type == name for name in scope.types)))
    if scope.current_only:
        parts.append(~row.superseded)
    if not scope.include_archived:
        parts.append(~row.archived)
    return and_(*parts)


def holder_of(scope: Scope) -> int | None:
    """Whose counts answer a filter. None if it asks for anything that they are not kept by."""
    holders = [*filter(None, [scope.entity_num]), *scope.session_nums] or [EVERYTHING]
    kept_by = "types", "entity_num", "session_nums", "current_only", "include_archived"
    plain = Scope(scope.view, **{name: getattr(scope, name) for name in kept_by})
    return holders[0] if scope == plain and len(holders) == 1 else None


def select_total(scope: Scope, holder: Holder) -> Select[int]:
    return select(TOTAL).where(counted(scope, holder))


def select_afresh(by: CountedBy, sign: int = 1) -> Select[*tuple[Any, ...]]:
    """The rows of `am_counts` as the facts have them."""
    fact = facts.c
    states = fact.superseded_at.is_not(None), fact.archived_at.is_not(None)
    groups: list[Any] = [fact.source_id, fact.fact_type, *states, fact.readers]
    readers_key = case((fact.readers.is_(None), literal_column("''")), else_=Sha256(fact.readers))
    # A fact may be written to one session several times.
    count = func.count(distinct(fact.num)) if by is CountedBy.SESSION else func.count()
    rest = *groups, readers_key, count * literal_column(str(sign))
    if by is CountedBy.SOURCE:
        rows = select(literal_column(str(EVERYTHING)), *rest)
    else:
        holder = fact_entities.c.entity_num if by is CountedBy.ENTITY else occurrences.c.session_num
        # Adding 0 keeps the planner off the holder's index.
        rows = select(holder, *rest).join_from(facts, holder.table).where(holder + 0 > 0)
        rows = rows.group_by(holder)
    return rows.where(fact.deleted_at.is_(None)).group_by(*groups)


@prepared
def _adjustment(in_sqlite: bool, by: CountedBy, sign: int, given: tuple[str, ...]) -> ClauseElement:
    limited = {"nums": facts.c.num, "sessions": occurrences.c.session_num + 0}
    rows = select_afresh(by, sign).where(*(among(limited[name], name) for name in given))
    dialect = import_module(f"sqlalchemy.dialects.{'sqlite' if in_sqlite else 'postgresql'}")
    added = dialect.insert(counts).from_select(counts.c.keys(), rows)
    total = {"count": counts.c.count + added.excluded.count}
    statement: ClauseElement = added.on_conflict_do_update(
        index_elements=counts.primary_key, set_=total
    )
    return statement


def _adjust(tx: Transaction, by: CountedBy, sign: int, **chosen: Sequence[int]) -> None:
    if all(chosen.values()):
        given = {name: listed(nums) for name, nums in chosen.items()}
        tx.run(_adjustment(tx.in_sqlite, by, sign, tuple(given)), **given)


def count_in(tx: Transaction, nums: Sequence[int], ways: Iterable[CountedBy] = CountedBy) -> None:
    for by in ways:
        _adjust(tx, by, 1, nums=nums)


def count_out(tx: Transaction, nums: Sequence[int]) -> None:
    for by in CountedBy:
        _adjust(tx, by, -1, nums=nums)


@contextmanager
def recounting(tx: Transaction, nums: Sequence[int]) -> Iterator[None]:
    count_out(tx, nums)
    yield
    count_in(tx, nums)


@contextmanager
def joining(
    tx: Transaction, sessions: Sequence[int], new: Sequence[int], old: Sequence[int]
) -> Iterator[None]:
    """Keep the counts right while facts join these sessions. An old one may be in many others."""
    _adjust(tx, CountedBy.SESSION, -1, nums=old, sessions=sessions)
    yield
    _adjust(tx, CountedBy.SESSION, 1, nums=[*new, *old], sessions=sessions)


def count_afresh(tx: Transaction) -> None:
    tx.delete(counts)
    for by in CountedBy:
        _adjust(tx, by, 1)
