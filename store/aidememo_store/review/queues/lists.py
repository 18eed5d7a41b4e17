"""Which facts wait on each of the review's lists."""

from collections.abc import Mapping, Sequence

from sqlalchemy import ClauseElement, ColumnElement, String, bindparam, func, or_, select

from aidememo_store.base.caller import View
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.times import DAY
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.filters import Scope, condition, resolve_filter
from aidememo_store.memory.facts.outdated import CodeChange, Stale
from aidememo_store.memory.facts.tables import conflicts, fact_tags, facts, is_from_page
from aidememo_store.memory.facts.types import FactType, infer_type
from aidememo_store.memory.facts.values import CURRENT, STALE_AFTER, FactFilter
from aidememo_store.memory.sessions.values import TICKET_TAGS
from aidememo_store.review.queues.tables import caught_up, settled
from aidememo_store.review.queues.values import Queue

# Decisions, conventions and lessons last longer than notes and claims.
_LASTING_STALE_AFTER = 180 * DAY
_NOTES_READ = 2000
_settling = changes.alias()


def _settled(queue: Queue, *when: ColumnElement[bool]) -> ColumnElement[bool]:
    return (
        select(settled.c.num)
        .join(_settling, _settling.c.seq == settled.c.num)
        .where(settled.c.fact_num == facts.c.num, settled.c.queue == queue.value, *when)
        .exists()
    )


@prepared
def _caught_up(view: View) -> ClauseElement:
    views = or_(caught_up.c.view == "", caught_up.c.view == (view.source_id or ""))
    return select(func.max(caught_up.c.seq)).where(caught_up.c.person == bindparam("me"), views)


@prepared
def _new(scope: Scope) -> ClauseElement:
    me = bindparam("me", type_=String)
    writer = func.coalesce(changes.c.person, changes.c.actor_id, "")
    seen_in_its_source = select(caught_up.c.num).where(
        caught_up.c.person == me,
        caught_up.c.view == facts.c.source_id,
        caught_up.c.seq >= changes.c.seq,
    )
    is_ingested = is_from_page & (changes.c.action == ChangeAction.ADD)
    kept = _settled(Queue.NEW, settled.c.num > changes.c.seq, _settling.c.actor_id == me)
    return (
        select(changes.c.num, changes.c.action, writer)
        .join(facts, facts.c.num == changes.c.num)
        .where(changes.c.seq > bindparam("seq"), changes.c.kind == ChangeKind.FACT)
        .where(or_(changes.c.action == ChangeAction.ADD, changes.c.action == ChangeAction.EDIT))
        .where(writer != me, condition(scope, by_key=True))
        .where(~seen_in_its_source.exists(), ~kept, ~is_ingested)
        .order_by(changes.c.seq.desc())
        .limit(bindparam("limit", 0))
    )


@prepared
def _notes(scope: Scope) -> ClauseElement:
    return (
        select(facts.c.num, func.substr(facts.c.content, 1, 2000))
        .where(condition(scope), ~_settled(Queue.MISTYPED))
        .order_by(facts.c.time.desc(), facts.c.num.desc())
        .limit(_NOTES_READ)
    )


@prepared
def _old(scope: Scope) -> ClauseElement:
    def untouched_since(moment: str) -> ColumnElement[bool]:
        confirmed = _settled(Queue.OLD, _settling.c.at > bindparam(moment))
        return (facts.c.time <= bindparam(moment)) & ~confirmed

    decays = or_(*(facts.c.fact_type == kind.value for kind in FactType if kind.decays))
    is_ticket = select(fact_tags.c.key).where(
        fact_tags.c.fact_num == facts.c.num, fact_tags.c.key == TICKET_TAGS[0]
    )
    return (
        select(facts.c.num)
        .where(condition(scope), untouched_since("soon"), decays | untouched_since("late"))
        .where(~is_ticket.exists())
        .order_by(facts.c.time)
        .limit(bindparam("limit", 0))
    )


def new(tx: Transaction, view: View, person: str, limit: int) -> dict[int, str | None]:
    """The facts that others wrote, newest first, each with its editor if an edit came last. What
    was only read from a page has been reviewed there."""
    seq = tx.value(_caught_up(view), me=person) or 0
    found: dict[int, str | None] = {}
    rows = tx.rows(_new(resolve_filter(tx, view, CURRENT)), me=person, seq=seq, limit=limit)
    for num, action, writer in rows:
        found.setdefault(num, (writer or "no actor") if action == ChangeAction.EDIT else None)
    return found


def mistyped(tx: Transaction, view: View) -> dict[int, FactType]:
    """The newest notes whose wording suggests another type, each with that type."""
    scope = resolve_filter(tx, view, FactFilter((FactType.NOTE, FactType.UNKNOWN), no_pages=True))
    inferred = ((num, infer_type(content)) for num, content in tx.rows(_notes(scope)))
    return {num: kind for num, kind in inferred if kind and kind is not FactType.NOTE}


def in_conflict(tx: Transaction, view: View, limit: int) -> list[int]:
    found = select(facts.c.num).join_from(conflicts, facts).where(visible(facts, view, by_key=True))
    return tx.column(found.order_by(conflicts.c.fact_num).limit(limit))


def stale(
    tx: Transaction, view: View, marks: Mapping[int, Sequence[Stale]], limit: int
) -> list[int]:
    """The facts whose code has changed: what is gone first, then the newest. A branch that is still
    open needs nobody yet."""
    waiting = listed(num for num, found in marks.items() if not found[0].is_branch_open)
    chosen = among(facts.c.num, "nums"), condition(Scope(view), by_key=True)
    nums = tx.column(select(facts.c.num).where(*chosen), nums=waiting) if marks else []
    return sorted(nums, key=lambda num: (marks[num][0].state is CodeChange.CHANGED, -num))[:limit]


def old(tx: Transaction, view: View, limit: int) -> list[int]:
    """The facts that nobody has confirmed for a long while, oldest first."""
    moments = {"soon": tx.now - STALE_AFTER, "late": tx.now - _LASTING_STALE_AFTER}
    # A page answers for its own facts, and a decision record is old as soon as it is read.
    return tx.column(
        _old(resolve_filter(tx, view, FactFilter(no_pages=True))), limit=limit, **moments
    )
