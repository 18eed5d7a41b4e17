"""Turns a `FactFilter` into the SQL condition that lists, search and aggregates share."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Integer,
    Select,
    and_,
    bindparam,
    false,
    literal_column,
    or_,
    select,
)

from aidememo_store.base.caller import GLOBAL, Caller, View
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import clean_name, in_lines
from aidememo_store.base.times import When, parse_time
from aidememo_store.db.functions import Position
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.audience import Visibility
from aidememo_store.memory.facts.citing import citing
from aidememo_store.memory.facts.columns import facet
from aidememo_store.memory.facts.kinds import parse_kind, parse_scope
from aidememo_store.memory.facts.tables import (
    across_sources,
    fact_entities,
    fact_tags,
    facts,
    is_capsule,
    is_confident,
    is_from_page,
    is_voted,
    occurrences,
)
from aidememo_store.memory.facts.types import FactType, parse_type
from aidememo_store.memory.facts.values import DEFAULT_CONFIDENCE, FactFilter
from aidememo_store.memory.graph.entities import entity_num
from aidememo_store.memory.sessions.reading import SESSION_IDS, names_a_session


class Scope(NamedTuple):
    """A view and a filter, with names and times resolved. Hashable, so that it keys caches."""

    view: View
    types: tuple[str, ...] = ()
    entity_num: int | None = None
    tag_key: str | None = None
    actor_ids: tuple[str, ...] = ()
    session_nums: tuple[int, ...] = ()
    since: int | None = None
    until: int | None = None
    as_of: int | None = None
    min_confidence: float | None = None
    pinned: bool = False
    current_only: bool = True
    include_archived: bool = False
    binned: bool = False
    any_entity_nums: tuple[int, ...] = ()
    kinds: tuple[str, ...] = ()
    user_id: str | None = None
    min_effectiveness: float | None = None
    visibility: Visibility | None = None
    facets: tuple[str, ...] | None = None
    """Unless None, only capsules."""
    nums: tuple[int, ...] | None = None
    """Unless None, only these facts."""
    no_pages: bool = False
    except_nums: tuple[int, ...] = ()

    @property
    def is_rare(self) -> bool:
        """Whether it asks for a kind of fact that is rare enough to have an index of its own."""
        return self.pinned or self.binned or self.facets is not None or self.nums is not None


_GIVEN_LATER = -(2**62)


def with_parameters(scope: Scope) -> tuple[Scope, dict[str, int]]:
    """Take out the values that differ at each call, so that a statement is compiled only once."""
    values = {name: v for name in ("entity_num", "since") if (v := getattr(scope, name))}
    return scope._replace(**dict.fromkeys(values, _GIVEN_LATER)), values  # type: ignore[arg-type]


def value_of(scope: Scope, name: str) -> Any:
    return bindparam(name) if (value := getattr(scope, name)) == _GIVEN_LATER else value


def guard_the_bin(caller: Caller, where: FactFilter) -> None:
    if where.binned:
        caller.require_operator("looking in the bin")


def resolve_filter(tx: Transaction, view: View, where: FactFilter) -> Scope:
    def moment(when: When | None, what: str, end: bool = False) -> int | None:
        return None if when is None else parse_time(when, what, tx.now, tx.zone, end=end)

    entity, tag = clean_name(where.entity, "entity"), clean_name(where.tag, "tag")
    session_ids = [where.session] if where.session else []
    if entity and names_a_session(entity):
        session_ids.append(entity)
        entity = None
    return Scope(
        view=view,
        types=tuple(parse_type(name).value for name in where.types),
        entity_num=entity_num(tx, view, entity) if entity else None,
        tag_key=tag and tag.casefold(),
        actor_ids=tuple(filter(None, map(clean_name, where.actors, repeat("actor")))),
        session_nums=tuple(SESSION_IDS.num(tx, view, session_id) for session_id in session_ids),
        since=moment(where.since, "since"),
        until=moment(where.until, "until", end=True),
        as_of=moment(where.as_of, "as_of", end=True),
        min_confidence=where.min_confidence,
        pinned=where.pinned,
        current_only=where.current_only and not where.binned,
        include_archived=where.include_archived or where.binned,
        binned=where.binned,
        any_entity_nums=tuple(entity_num(tx, view, name) for name in where.any_entity),
        kinds=tuple(map(parse_kind, where.kinds)),
        user_id=clean_name(where.user, "user"),
        min_effectiveness=_effectiveness(where.min_effectiveness),
        visibility=Visibility.parse(where.visibility) if where.visibility else None,
        facets=_facets(where),
        nums=citing(tx, view, where.files) if where.files else None,
        no_pages=where.no_pages,
        except_nums=where.except_nums,
    )


def _effectiveness(least: float | None) -> float | None:
    if least is not None and not -1 <= least <= 1:
        raise InvalidInput(f"min_effectiveness must be between -1 and 1, not {least}")
    return least


def _facets(where: FactFilter) -> tuple[str, ...] | None:
    if not (where.capsules or where.scope or where.domain or where.workspace):
        return None
    asked = {
        "scope": where.scope and parse_scope(where.scope),
        "domain": clean_name(where.domain, "domain"),
        "workspace": clean_name(where.workspace, "workspace"),
    }
    return tuple(facet(name, value) for name, value in asked.items() if value)


def condition(scope: Scope, *, by_key: bool = False) -> ColumnElement[bool]:
    """Whether a row of `am_facts` is visible and passes the filter."""
    fact = facts.c
    members = _memberships(scope)
    without_notes = bool(scope.types) and FactType.NOTE not in scope.types
    has_better_index = by_key or bool(members) or scope.is_rare or without_notes
    # A global fact has no entity and no session.
    is_linked = scope.entity_num or scope.any_entity_nums or scope.session_nums
    view = scope.view.own if is_linked else scope.view
    parts = [visible(facts, view, by_key=has_better_index)]
    for member_num, test in members:
        chosen: Select[Any] = select(member_num).where(test)
        parts.append(
            chosen.where(member_num == fact.num).exists() if by_key else fact.num.in_(chosen)
        )
    if scope.types:
        parts.append(or_(*(fact.fact_type == name for name in scope.types)))
    if without_notes and not (by_key or members):
        # Spelled as the partial index is, so that the planner may use it.
        parts.append(fact.fact_type != literal_column("'note'"))
    parts += _indexed_filters(scope, has_better_index)
    parts += _distinctions(scope)
    if scope.since is not None:
        parts.append(fact.time >= value_of(scope, "since"))
    if scope.until is not None:
        parts.append(fact.time <= scope.until)
    if scope.min_confidence:
        parts.append(fact.confidence >= scope.min_confidence)
    if scope.pinned:
        parts.append(fact.pinned.is_(True))
    if scope.as_of is not None:
        parts.append(fact.created_at <= scope.as_of)
        parts.append(or_(fact.superseded_at.is_(None), fact.superseded_at > scope.as_of))
    elif scope.current_only:
        parts.append(fact.superseded_at.is_(None))
    if not scope.include_archived:
        parts.append(fact.archived_at.is_(None))
    if scope.binned:
        parts += [fact.deleted_at.is_not(None), fact.purged_at.is_(None)]
    else:
        parts.append(fact.deleted_at.is_(None))
    return and_(*parts)


def _indexed_filters(scope: Scope, has_better_index: bool) -> Iterator[ColumnElement[bool]]:
    """Test the user, kind and actor. Only the first that is asked for, being the likeliest to be
    rare, may use its index; without any, a high confidence may."""
    fact, users = facts.c, (scope.user_id,) if scope.user_id else ()
    asked = (fact.user_id, users), (fact.kind, scope.kinds), (fact.actor_id, scope.actor_ids)
    keys = [(column, values) for column, values in asked if values]
    for place, (column, values) in enumerate(keys):
        key = column.concat("") if place or has_better_index else column
        yield or_(*(key == value for value in values))
    if not has_better_index and (keys or (scope.min_confidence or 0) > DEFAULT_CONFIDENCE):
        if not keys:
            yield is_confident
        if scope.view.source_id is None:
            yield across_sources


def _distinctions(scope: Scope) -> Iterator[ColumnElement[bool]]:
    fact = facts.c
    if (least := scope.min_effectiveness) is not None:
        yield (fact.effectiveness >= least) | (false() if least > 0 else ~is_voted)
    if scope.visibility:
        yield {
            Visibility.PRIVATE: fact.readers == "\n" + fact.actor_id + "\n",
            Visibility.SHARED: fact.readers != "\n" + fact.actor_id + "\n",
            Visibility.SOURCE: fact.readers.is_(None) & (fact.source_id != GLOBAL),
            Visibility.GLOBAL: fact.source_id == GLOBAL,
        }[scope.visibility]
    if scope.nums is not None:
        yield fact.num.op("IN", is_comparison=True)(literal_column(str((0, 0, *scope.nums))))
    if scope.except_nums:
        yield fact.num.op("NOT IN", is_comparison=True)(
            literal_column(str((0, *scope.except_nums)))
        )
    if scope.no_pages:
        yield ~is_from_page
    if scope.facets is not None:
        yield is_capsule
        yield from (Position(fact.facets, in_lines([one])) > 0 for one in scope.facets)


def _memberships(scope: Scope) -> list[tuple[ColumnElement[int], ColumnElement[bool]]]:
    """For each filter that another table answers: its fact column and its test."""
    members: list[tuple[ColumnElement[int], ColumnElement[bool]]] = [
        (occurrences.c.fact_num, occurrences.c.session_num == num) for num in scope.session_nums
    ]
    if scope.entity_num:
        is_about = fact_entities.c.entity_num == value_of(scope, "entity_num")
        members.append((fact_entities.c.fact_num, is_about))
    if scope.any_entity_nums:
        nums = [literal_column(str(num), Integer) for num in scope.any_entity_nums]
        members.append((fact_entities.c.fact_num, fact_entities.c.entity_num.in_(nums)))
    if scope.tag_key:
        members.append((fact_tags.c.fact_num, fact_tags.c.key == scope.tag_key))
    return members
