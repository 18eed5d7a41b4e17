"""Takes back the changes that one actor made in a session or a stretch of time."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Table, or_, select

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import Conflict, InvalidInput
from aidememo_store.base.text import clean_name
from aidememo_store.base.times import HOUR, parse_time
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Change, Transaction
from aidememo_store.memory.facts.tables import occurrences
from aidememo_store.memory.sessions.reading import session_home
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.repo.notes.tables import notes
from aidememo_store.review.queues.values import RevertPlan, RevertTarget
from aidememo_store.review.undo.log import changes_where, made_in
from aidememo_store.review.undo.planning import carry_out, plan_undo
from aidememo_store.review.undo.service import end_revert
from aidememo_store.review.undo.values import UndoStep
from aidememo_store.work.handoffs.tables import handoffs
from aidememo_store.work.learning.tables import runs
from aidememo_store.work.tracking.tables import checkpoints, features

_LONGEST_PAUSE = HOUR
"""After this long without a change, an actor is no longer taken to be on a session."""
_PART_OF_AN_ADD = ChangeAction.SUPERSEDE, ChangeAction.PIN, ChangeAction.LINK
_NO_SESSION = 0


def plan_reversal(tx: Transaction, caller: Caller, target: RevertTarget) -> RevertPlan:
    made = _changes_of(tx, caller, target)
    return _summed_up(made, plan_undo(tx, caller, made))


def reverse(
    tx: Transaction, caller: Caller, target: RevertTarget, previewed: RevertPlan | None
) -> RevertPlan:
    made, first = _changes_of(tx, caller, target), tx.last_seq() + 1
    plan = _summed_up(made, steps := plan_undo(tx, caller, made))
    if previewed not in (None, plan):
        raise Conflict("these writes have changed since the preview; look again")
    if not plan.effects:
        raise InvalidInput("there is nothing to take back")
    carry_out(tx, caller, made, steps)
    return plan._replace(undo=end_revert(tx, caller, first))


def _summed_up(made: Sequence[Change], steps: Sequence[UndoStep]) -> RevertPlan:
    effects = sorted((one.effect for one in steps), key=lambda one: one.fate == "leave")
    return RevertPlan([one.seq for one in made], effects)


def _changes_of(tx: Transaction, caller: Caller, target: RevertTarget) -> list[Change]:
    """The actor's changes in the target's session or time, oldest first."""
    if (actor_id := clean_name(target.actor_id, "actor")) is None:
        raise InvalidInput("name the actor whose writes to take back")
    if not target.session_id and target.since is None:
        raise InvalidInput("name a session, or the time from which to take writes back")
    where = [or_(changes.c.actor_id == actor_id, changes.c.person == actor_id), made_in(caller)]
    if target.until is not None:
        until = parse_time(target.until, "until", tx.now, tx.zone, end=True)
        where.append(changes.c.at <= until)
    since = None if target.since is None else parse_time(target.since, "since", tx.now, tx.zone)
    if not target.session_id:
        return changes_where(tx, *where, changes.c.at >= since)
    session_num, _ = session_home(tx, caller.view, target.session_id)
    # An imported session may hold writes that were logged before it.
    on_it = select(occurrences.c.num).filter_by(session_num=session_num).order_by("num").limit(1)
    made = changes_where(
        tx, *where, changes.c.seq >= min(session_num, tx.value(on_it) or session_num)
    )
    return [one for one in _on_session(tx, made, session_num) if since is None or one.at >= since]


def _on_session(tx: Transaction, made: Sequence[Change], session_num: int) -> Iterator[Change]:
    """Those of the changes that were made for a session. A change that names no session, such as a
    pin or a vote, belongs to the one that its actor was last on, and to any that holds its fact."""
    named = _sessions_named(tx, made)
    members = set(tx.column(select(occurrences.c.fact_num).filter_by(session_num=session_num)))
    first = next((one for one in made if named.get(one.seq)), None)
    # What comes shortly before its first write on the session was done for it too.
    lead_in = first.at - _LONGEST_PAUSE if first and named[first.seq] == session_num else None
    latest, previous_at, loose_add_at = None, 0, None
    for one in made:
        if latest and one.at - previous_at > _LONGEST_PAUSE:
            latest = _NO_SESSION
        previous_at = one.at
        if one.seq in named:
            latest = named[one.seq] or latest
            loose_add_at = None if named[one.seq] else one.at
            belongs = named[one.seq] == session_num
        elif (
            one.kind in (ChangeKind.FACT, ChangeKind.VOTE, ChangeKind.PUBLISH)
            and one.num in members
        ):
            belongs = True
        elif one.at == loose_add_at and one.action in _PART_OF_AN_ADD:
            belongs = False
        elif latest is None:
            belongs = lead_in is not None and one.at >= lead_in
        else:
            belongs = latest == session_num
        if belongs:
            yield one


def _sessions_named(tx: Transaction, made: Sequence[Change]) -> dict[int, int]:
    """For each change that says which session it was on, that session's number."""

    def lookup(statement: Any, kind: str, by_seq: bool = False) -> dict[int, int]:
        keys = {one.seq: one.seq if by_seq else one.num for one in made if one.kind == kind}
        nums = listed({one.num for one in made if one.kind == kind})
        found = tx.mapping(statement, nums=nums) if keys else {}
        return {seq: found[key] or _NO_SESSION for seq, key in keys.items() if key in found}

    def by_session_id(table: Table) -> Any:
        on = table.c.session_id == sessions.c.id
        return select(table.c.num, sessions.c.num).where(on, among(table.c.num, "nums"))

    written = select(*occurrences.c["num", "session_num"])
    sent = select(*handoffs.c["num", "session_num"]).where(among(handoffs.c.num, "nums"))
    named = {one.seq: one.num for one in made if one.kind == ChangeKind.SESSION}
    named |= lookup(
        written.where(among(occurrences.c.fact_num, "nums")), ChangeKind.FACT, by_seq=True
    )
    named |= lookup(sent, ChangeKind.HANDOFF)
    tables = {
        ChangeKind.RUN: runs,
        ChangeKind.PROGRESS: checkpoints,
        ChangeKind.FEATURE: features,
        ChangeKind.NOTE: notes,
    }
    for kind, table in tables.items():
        named |= lookup(by_session_id(table), kind)
    return named
