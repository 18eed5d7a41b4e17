"""The statements that list and count facts."""

from sqlalchemy import ClauseElement, bindparam, func, select

from aidememo_store.caller import Caller
from aidememo_store.db.statements import among, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.filters import Scope, condition, guard_the_bin, resolve_filter
from aidememo_store.facts.tables import facts
from aidememo_store.facts.values import (
    FactFilter,
)


def scope_for(tx: Transaction, caller: Caller, where: FactFilter) -> Scope:
    guard_the_bin(caller, where)
    return resolve_filter(tx, caller.view, where)


@prepared
def select_newest(scope: Scope) -> ClauseElement:
    return (
        select(facts.c.num)
        # Adding 0 keeps the planner on the index by time.
        .where(condition(scope), facts.c.num + 0 <= bindparam("up_to", 0))
        .order_by(facts.c.time.desc(), facts.c.num.desc())
        .limit(bindparam("limit", 0))
        .offset(bindparam("offset", 0))
    )


@prepared
def select_count(scope: Scope) -> ClauseElement:
    return select(func.count()).select_from(facts).where(condition(scope))


@prepared
def select_count_after(scope: Scope) -> ClauseElement:
    later = facts.c.num > bindparam("seq")
    return select(func.count()).select_from(facts).where(later, condition(scope, by_key=True))


@prepared
def select_numbered() -> ClauseElement:
    return select(facts.c.id, facts.c.num).where(among(facts.c.id, "ids"))
