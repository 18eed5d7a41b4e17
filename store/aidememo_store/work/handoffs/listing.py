"""The queries behind inboxes, outboxes and the board."""

from typing import Literal

from sqlalchemy import BigInteger, ClauseElement, ColumnElement, bindparam, case, func, select

from aidememo_store.base.caller import View
from aidememo_store.db.statements import prepared
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.tables import facts
from aidememo_store.work.handoffs.reading import select_handoffs
from aidememo_store.work.handoffs.tables import handoffs
from aidememo_store.work.handoffs.urgency import DUE_SOON, OVERDUE_RANK, RANKS, Priority
from aidememo_store.work.handoffs.values import HandoffStatus, Outcome, Verdict

Order = Literal["newest", "activity", "urgency"]


def _last_activity() -> ColumnElement[int]:
    column = handoffs.c
    while_open = func.coalesce(column.accepted_at, column.offered_at)
    for later in (column.last_heartbeat_at, column.returned_at):
        while_open = case((later > while_open, later), else_=while_open)  # type: ignore[assignment]
    return func.coalesce(column.completed_at, while_open)


def _urgency() -> tuple[ColumnElement[int], ...]:
    """Orders open work by `urgency.rank`, and within a rank by its due time."""
    column, now = handoffs.c, bindparam("now", 0, BigInteger)
    is_closed = column.status == HandoffStatus.COMPLETED.value
    rank = case(
        (is_closed, RANKS[Priority.NORMAL]),
        (column.due_at <= now, OVERDUE_RANK),
        (column.due_at - DUE_SOON <= now, RANKS[Priority.URGENT]),
        else_=case(RANKS, value=column.priority),
    )
    return rank, case((~is_closed, column.due_at)).nulls_last()


@prepared
def listing(
    view: View, sides: tuple[str, ...], include_completed: bool, order: Order
) -> ClauseElement:
    statement = select_handoffs().where(visible(handoffs, view))
    if sides:
        ends = (select(handoffs.c.num).where(handoffs.c[s] == bindparam("actor")) for s in sides)
        statement = statement.where(handoffs.c.num.in_(next(ends).union(*ends)))
    if not include_completed:
        statement = statement.where(handoffs.c.status != HandoffStatus.COMPLETED.value)
    if order == "urgency":
        statement = statement.order_by(*_urgency())
    elif order == "activity":
        statement = statement.order_by(-_last_activity())
    return statement.order_by(handoffs.c.offer_num.desc()).limit(bindparam("limit", 0))


@prepared
def unjudged(view: View, operator: bool) -> ClauseElement:
    """Returned results without a verdict, and approvals that an edit may have ended."""
    column = handoffs.c
    revised = select(facts.c.num).where(facts.c.id == column.result_fact_id, facts.c.revision > 1)
    may_have_lapsed = (column.verdict == Verdict.APPROVED.value) & revised.exists()
    statement = select_handoffs().where(
        visible(handoffs, view),
        column.outcome == Outcome.SUCCEEDED.value,
        column.verdict.is_(None) | may_have_lapsed,
    )
    if not operator:
        statement = statement.where(column.from_actor == bindparam("actor"))
    return statement.order_by(column.returned_at.desc(), column.num.desc())
