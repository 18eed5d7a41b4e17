"""Loads what happened: one event for a fact, or one for each time that it was observed."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple, TypeVar

from sqlalchemy import ClauseElement, case, select

from aidememo_store.base.bulk import slices
from aidememo_store.base.progress import STEP, Progress
from aidememo_store.base.redaction import is_redacted
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.filters import Scope
from aidememo_store.memory.facts.reading import load_occurrences
from aidememo_store.memory.facts.tables import (
    fact_entities,
    fact_tags,
    facts,
    is_from_page,
    occurrences,
)
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import PACKET_TAG, FactFilter, Occurrence
from aidememo_store.memory.graph.own_names import known_name
from aidememo_store.memory.graph.tables import entities
from aidememo_store.memory.sessions.tables import sessions


class DatedFact(NamedTuple):
    """The few columns of a fact that arithmetic needs."""

    num: int
    fact_id: str
    content: str
    fact_type: str
    actor_id: str | None
    session_id: str | None
    time: int
    observed_at: int | None
    digest: int
    """A retired text that was stated anew, or an equal ticket, is a fact of its own."""
    place: str | None = None
    """Where on a page it was read, as `path#heading`."""


Told = TypeVar("Told", Occurrence, DatedFact)


class LoadedFacts(NamedTuple):
    events: list[DatedFact]
    """In the order in which their facts were first written."""
    rewritten: dict[str, int]
    """By fact id, how many further writings were no event of their own."""
    packets: int


@prepared
def _events() -> ClauseElement:
    is_current = facts.c.superseded_at.is_(None) & facts.c.archived_at.is_(None)
    may_have_a_twin = is_current & (facts.c.fact_type != FactType.QUESTION.value)
    return (
        select(
            *facts.c["num", "id", "content", "fact_type", "actor_id"],
            sessions.c.id,
            *facts.c["time", "observed_at"],
            case((may_have_a_twin, facts.c.digest), else_=facts.c.num),
            case((is_from_page, facts.c.source)),
        )
        .outerjoin_from(facts, sessions, sessions.c.num == facts.c.session_num)
        .where(among(facts.c.num, "nums"))
        .order_by(facts.c.num)
    )


@prepared
def _repeated() -> ClauseElement:
    # A fact takes the number of its first occurrence.
    held = occurrences.c
    return select(held.fact_num).where(among(held.fact_num, "nums"), held.num != held.fact_num)


@prepared
def _entities() -> ClauseElement:
    linked = fact_entities.c
    return (
        select(linked.fact_num, known_name(facts.c.source_id))
        .join_from(fact_entities, entities)
        .join(facts, facts.c.num == linked.fact_num)
        .where(among(linked.fact_num, "nums"))
        .order_by(linked.position.desc())
    )


def for_any_occurrence(where: FactFilter) -> FactFilter:
    """The filter without the parts that it tests on a fact's first occurrence alone."""
    return where._replace(since=None, until=None, actors=())


def load_events(
    tx: Transaction,
    scope: Scope,
    passing: Sequence[int],
    candidates: Sequence[int],
    progress: Progress,
) -> LoadedFacts:
    """The events of the `passing` facts, and of `candidates` that recurred within the filter."""
    repeated = set(tx.column(_repeated(), nums=listed(candidates)))
    chosen = repeated.union(passing)
    packets = chosen & {num for (num,) in tx.select(fact_tags, "fact_num", key=PACKET_TAG)}
    nums, firsts = sorted(chosen - packets), list[DatedFact]()
    for some in slices(nums, STEP):
        progress("Loading facts", len(firsts), len(nums))
        firsts += map(DatedFact._make, tx.rows(_events(), nums=listed(some)))
    if not repeated:
        return _without_twins(LoadedFacts(firsts, {}, len(packets)))
    session_ids = [tx.lookup(sessions.c.id, num=num) for num in scope.session_nums]
    writings = {
        num: [writing for writing in run if _passes(writing, scope, session_ids)]
        for num, run in groupby(load_occurrences(tx, list(repeated)), attrgetter("fact_num"))
    }
    loaded = LoadedFacts([], {}, len(packets))
    for first in firsts:
        if first.num not in writings:
            loaded.events.append(first)
        elif written := writings[first.num]:
            distinct = _distinct(written)
            loaded.events.extend(_as_event(first, writing) for writing in distinct)
            if len(written) > len(distinct):
                loaded.rewritten[first.fact_id] = len(written) - len(distinct)
    return _without_twins(loaded)


def _without_twins(loaded: LoadedFacts) -> LoadedFacts:
    """Count equal texts as one fact told twice. Merged branches may hold one under two ids."""
    events = loaded.events
    if len({event.digest for event in events}) == len(events):
        return loaded
    alike: dict[tuple[int, str], list[DatedFact]] = {}
    for event in events:
        told = event.num if is_redacted(event.content) else event.digest
        alike.setdefault((told, event.content), []).append(event)
    kept = set()
    for group in alike.values():
        kept.update(distinct := _distinct(group))
        if again := len(group) - len(distinct):
            fact_id = distinct[0].fact_id
            loaded.rewritten[fact_id] = loaded.rewritten.get(fact_id, 0) + again
    return loaded._replace(events=[event for event in events if event in kept])


def _time(writing: Occurrence) -> int:
    return writing.at if writing.observed_at is None else writing.observed_at


def _passes(writing: Occurrence, scope: Scope, session_ids: list[str]) -> bool:
    return (
        (scope.since is None or _time(writing) >= scope.since)
        and (scope.until is None or _time(writing) <= scope.until)
        and (scope.as_of is None or writing.at <= scope.as_of)
        and (not scope.actor_ids or writing.actor_id in scope.actor_ids)
        and (not session_ids or writing.session_id in session_ids)
    )


def _distinct(writings: list[Told]) -> list[Told]:
    """The writings that are events of their own, which only their own `observed_at` shows."""
    observed: dict[int, Told] = {}
    for writing in writings:
        if writing.observed_at is not None:
            observed.setdefault(writing.observed_at, writing)
    return list(observed.values()) or writings[:1]


def _as_event(first: DatedFact, writing: Occurrence) -> DatedFact:
    return first._replace(
        actor_id=writing.actor_id,
        session_id=writing.session_id,
        time=_time(writing),
        observed_at=writing.observed_at,
    )


def primary_entities(tx: Transaction, nums: set[int]) -> dict[int, str]:
    return tx.mapping(_entities(), nums=listed(nums))


def entity_names(tx: Transaction, nums: set[int]) -> dict[int, set[str]]:
    names: dict[int, set[str]] = {}
    for num, name in tx.rows(_entities(), nums=listed(nums)):
        names.setdefault(num, set()).add(name)
    return names


def session_titles(tx: Transaction, session_ids: Sequence[str]) -> dict[str, str]:
    return dict(tx.select_among(sessions.c.id, session_ids, "id", "title"))
