"""Finds what an actor was told that has since been corrected, and that it has not heard of."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ClauseElement, bindparam, func, or_, select

from aidememo_store.activity.calls.values import CallReport
from aidememo_store.activity.recall.values import CORRECTION, Correction
from aidememo_store.base.caller import Caller, View
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.ids import short_id
from aidememo_store.base.times import DAY
from aidememo_store.db.statements import prepared
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import revisions_of
from aidememo_store.memory.facts.tables import facts, revisions
from aidememo_store.memory.facts.values import Fact
from aidememo_store.memory.reads.tables import calls

_REMEMBERED = 30 * DAY
_REVISIONS_READ, _CALLS_READ, _LONGEST_CHAIN = 2000, 2000, 50
_CORRECTING = ChangeAction.SUPERSEDE, ChangeAction.EDIT, ChangeAction.REVERT, ChangeAction.DELETE


class _Change(NamedTuple):
    seq: int
    fact_num: int
    fact_id: str
    at: int
    who: str | None


@prepared
def _changes(view: View) -> ClauseElement:
    who = func.coalesce(changes.c.person, changes.c.actor_id)
    latest = select(revisions.c.num).order_by(revisions.c.num.desc()).limit(_REVISIONS_READ)
    return (
        select(revisions.c.num, facts.c.num, facts.c.id, changes.c.at, who)
        .join_from(revisions, changes, changes.c.seq == revisions.c.num)
        .join(facts, facts.c.num == revisions.c.fact_num)
        .where(revisions.c.num.in_(latest.correlate(None)), changes.c.at >= bindparam("since"))
        .where(or_(*(changes.c.action == one.value for one in _CORRECTING)))
        .where(visible(facts, view, by_key=True), facts.c.purged_at.is_(None))
        .order_by(revisions.c.num)
    )


@prepared
def _calls() -> ClauseElement:
    own = calls.c.actor_id == bindparam("actor"), calls.c.source_id == bindparam("source")
    found = select(*calls.c["at", "tool", "told"]).where(*own, calls.c.told != "  ")
    return found.order_by(calls.c.num.desc()).limit(_CALLS_READ)


def corrections_for(
    tx: Transaction, caller: Caller, unsaved: Sequence[CallReport]
) -> list[Correction]:
    """The latest first. `unsaved` are this process's calls that are not in the store yet."""
    rows = tx.rows(_changes(caller.view), since=tx.now - _REMEMBERED) if caller.actor_id else ()
    if not (made := [one for one in map(_Change._make, rows) if one.who != caller.actor_id]):
        return []
    names = {name: one.fact_num for one in made for name in (one.fact_id, short_id(one.fact_id))}
    nums = {str(one.fact_num): one.fact_num for one in made}
    saved = tx.rows(_calls(), actor=caller.actor_id, source=caller.source_id or "")
    asked: list[tuple[int, str, Sequence[str], dict[str, int]]]
    asked = [(at, tool, told.split(), nums) for at, tool, told in saved]
    asked += [
        (one.at, one.tool, one.told, names)
        for one in unsaved
        if (one.caller.actor_id, one.caller.source_id) == (caller.actor_id, caller.source_id)
    ]
    first_told: dict[int, int] = {}
    last_corrected: dict[int, int] = {}
    for at, tool, told, known in asked:
        for num in map(known.__getitem__, known.keys() & told):
            first_told[num] = min(at, first_told.get(num, at))
            if tool == CORRECTION:
                last_corrected[num] = max(at, last_corrected.get(num, at))
    unheard = [
        one
        for one in made
        if first_told.get(one.fact_num, tx.now + 1) <= one.at > last_corrected.get(one.fact_num, 0)
    ]
    firsts = {one.fact_num: one for one in reversed(unheard)}
    lasts = {one.fact_num: one for one in unheard}
    found = (
        _correction(tx, caller, f, firsts[f.num], lasts[f.num])
        for f in load_facts(tx, list(firsts))
    )
    return list(filter(None, found))


def _correction(
    tx: Transaction, caller: Caller, fact: Fact, first: _Change, last: _Change
) -> Correction | None:
    """What became of a fact. None if it says what it said, as after an undo, a merge or a share."""
    from aidememo_store.review.curation.wording import Wording

    if fact.deleted_at is not None:
        # What is in the bin is for the operator alone.
        return Correction(fact.id, None, None, last.who, last.at, fact.fact_type)
    before = (one.before for one in revisions_of(tx, [fact.num])[fact.num] if one.seq == first.seq)
    was, now = next(before).get("content", fact.content), _latest(tx, caller.view, fact)
    if now is None or Wording(was).words == Wording(now.content).words:
        return None
    return Correction(fact.id, was, now, last.who, last.at, fact.fact_type)


def _latest(tx: Transaction, view: View, fact: Fact) -> Fact | None:
    """The end of a fact's chain of successors, if it is in sight."""
    for _ in range(_LONGEST_CHAIN):
        if not fact.superseded_by:
            return fact
        successor = select(facts.c.num).filter_by(id=fact.superseded_by, deleted_at=None)
        if not (nums := tx.column(successor.where(visible(facts, view, by_key=True)))):
            break
        [fact] = load_facts(tx, nums)
    return None
