"""Handoffs as a project may see them. The store's own numbers would tell how busy others are."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import ClauseElement, Subquery, bindparam, func, select

from aidememo_store.base.caller import Caller, View
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.values import Fact
from aidememo_store.team.remote.given_ids import given_for
from aidememo_store.team.remote.values import ProjectHandoff
from aidememo_store.work.handoffs.reading import load_attached, load_handoffs, select_handoffs
from aidememo_store.work.handoffs.tables import handoff_events, handoffs
from aidememo_store.work.handoffs.values import AttachedFacts, Handoff, HandoffStatus


def _steps(view: View) -> Subquery:
    place = func.row_number().over(order_by=handoff_events.c.num).label("place")
    counted = select(handoff_events.c.num, place).join_from(handoff_events, handoffs)
    return counted.where(visible(handoffs, view)).subquery()


@prepared
def _places(view: View) -> ClauseElement:
    steps = _steps(view)
    return select(steps).where(among(steps.c.num, "nums"))


@prepared
def _page(view: View, side: str, include_completed: bool) -> ClauseElement:
    steps = _steps(view)
    statement = select_handoffs().where(
        visible(handoffs, view),
        handoffs.c[side] == bindparam("actor"),
        handoffs.c.num.in_(select(steps.c.num).where(steps.c.place < bindparam("before", 0))),
    )
    if not include_completed:
        statement = statement.where(handoffs.c.status != HandoffStatus.COMPLETED.value)
    return statement.order_by(handoffs.c.num.desc()).limit(bindparam("limit", 0))


def page(
    tx: Transaction, caller: Caller, side: str, include_completed: bool, before: int, limit: int
) -> list[Handoff]:
    """The newest first, in an order that later steps do not disturb."""
    statement = _page(caller.view, side, include_completed)
    return load_handoffs(tx, statement, actor=caller.actor_id, before=before, limit=limit)


def renumbered(tx: Transaction, caller: Caller, found: Sequence[Handoff]) -> list[Handoff]:
    nums = listed(num for one in found for num in (one.num, one.offer_num))
    places = tx.mapping(_places(caller.view), nums=nums)
    return [replace(one, num=places[one.num], offer_num=places[one.offer_num]) for one in found]


def records_of(tx: Transaction, caller: Caller, found: Sequence[Handoff]) -> list[ProjectHandoff]:
    named = {one.id: list(filter(None, (one.session_id, one.result_fact_id))) for one in found}
    given = given_for(tx, caller, (record_id for ids in named.values() for record_id in ids))
    return [
        ProjectHandoff(
            one,
            _unnumbered_all(load_attached(tx, caller.view, one)),
            {record_id: given[record_id] for record_id in named[one.id] if record_id in given},
        )
        for one in renumbered(tx, caller, found)
    ]


def _unnumbered_all(attached: AttachedFacts) -> AttachedFacts:
    result, reason, remark = map(_unnumbered, attached[:3])
    return AttachedFacts(result, reason, remark, attached.result_is_hidden)


def _unnumbered(fact: Fact | None) -> Fact | None:
    """An entity's id would tell when another source first used its name."""
    return fact and replace(fact, num=0, entities=dict.fromkeys(fact.entities, ""))
