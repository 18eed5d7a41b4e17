"""The statements that list and count facts."""

from sqlalchemy import ClauseElement, bindparam, func, select

from aidememo_store.base.caller import Caller
from aidememo_store.db.statements import prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.counts import holder_of, select_total
from aidememo_store.memory.facts.filters import (
    Scope,
    condition,
    guard_the_bin,
    resolve_filter,
    value_of,
)
from aidememo_store.memory.facts.tables import fact_entities, fact_tags, facts, is_voted
from aidememo_store.memory.facts.values import FactFilter


def scope_for(tx: Transaction, caller: Caller, where: FactFilter) -> Scope:
    guard_the_bin(caller, where)
    return resolve_filter(tx, caller.view, where)


@prepared
def select_newest(scope: Scope) -> ClauseElement:
    if scope.is_rare or scope.session_nums or not (scope.entity_num or scope.tag_key):
        num, time, passing = facts.c.num, facts.c.time, condition(scope)
    else:
        # A label may be on half of all facts, so its own index by time is walked.
        label = (fact_entities if scope.entity_num else fact_tags).alias()
        num, time = label.c.fact_num, label.c.time
        named = (
            label.c.entity_num == value_of(scope, "entity_num")
            if scope.entity_num
            else label.c.key == scope.tag_key
        )
        fact = select(facts.c.num).where(facts.c.num == num, condition(scope, by_key=True))
        passing = named & fact.exists()
    return (
        select(num)
        # Adding 0 keeps the planner on the index by time.
        .where(passing, num + 0 <= bindparam("up_to", 0))
        .order_by(time.desc(), num.desc())
        .limit(bindparam("limit", 0))
        .offset(bindparam("offset", 0))
    )


@prepared
def select_helpful(scope: Scope) -> ClauseElement:
    score = facts.c.effectiveness
    found = select(facts.c.num).where(is_voted, score > 0, condition(scope, by_key=True))
    return found.order_by(score.desc(), facts.c.num.desc()).limit(bindparam("limit", 0))


@prepared
def select_count(scope: Scope) -> ClauseElement:
    if (holder := holder_of(scope)) is not None:
        return select_total(scope, holder)
    return select(func.count()).select_from(facts).where(condition(scope))


@prepared
def select_count_after(scope: Scope) -> ClauseElement:
    later = facts.c.num > bindparam("seq")
    return select(func.count()).select_from(facts).where(later, condition(scope, by_key=True))
