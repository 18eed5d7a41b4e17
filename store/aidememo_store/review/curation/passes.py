"""The record of each request that changed something, from which it is taken back."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import func, select

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.limits import LARGEST_COUNT
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.tables import facts
from aidememo_store.review.curation.tables import passes


class RecordedPass(NamedTuple):
    num: int
    at: int
    merges: list[int]
    decayed: list[int]


def record(tx: Transaction, caller: Caller, merges: Sequence[int], decayed: Sequence[int]) -> int:
    num = _log_by_source(tx, caller, ChangeAction.APPLY, decayed)
    row = {"merges": listed(merges), "decayed": listed(decayed)}
    tx.insert(passes, num=num, source_id=caller.view.source_id or "", undone=False, **row)
    return num


def record_undo(tx: Transaction, caller: Caller, num: int, refreshed: Sequence[int]) -> None:
    _log_by_source(tx, caller, ChangeAction.UNDO, refreshed)
    tx.update(passes, num, undone=True)


def record_turn(
    tx: Transaction, caller: Caller, num: int, moved: Sequence[int], undone: bool
) -> None:
    """Record that a revert has taken a pass's decay back, or was itself undone."""
    _log_by_source(tx, caller, ChangeAction.REVERT if undone else ChangeAction.REDO, moved, num)
    tx.update(passes, num, undone=undone)


def _log_by_source(
    tx: Transaction,
    caller: Caller,
    action: ChangeAction,
    nums: Sequence[int],
    num: int | None = None,
) -> int:
    """Log one change for each source, however many of its facts' decay has moved."""
    homes = select(facts.c.source_id).distinct().where(among(facts.c.num, "nums"))
    sources = sorted(tx.column(homes, nums=listed(nums))) or [caller.source_id]
    return min(tx.log(caller.in_source(one), ChangeKind.CURATION, action, num) for one in sources)


def to_undo(tx: Transaction, caller: Caller, num: int | None) -> RecordedPass:
    """That pass, or else the caller's latest that still stands."""
    who = func.coalesce(changes.c.person, changes.c.actor_id)
    is_own = who.is_not_distinct_from(caller.who)
    known = (
        select(passes.c.num, changes.c.at, *passes.c["merges", "decayed", "undone"], is_own)
        .where(changes.c.seq == passes.c.num, visible(passes, caller.view))
        .order_by(passes.c.num.desc())
    )
    if num is None:
        row = tx.first(known.where(is_own, passes.c.undone.is_(False)).limit(1))
    else:
        row = tx.first(known.where(passes.c.num == num)) if abs(num) <= LARGEST_COUNT else None
    if row is None:
        raise NotFound("you have no pass to take back here" if num is None else f"no pass {num}")
    found, at, merges, decayed, undone, own = row
    if not own:
        caller.require_operator("taking back someone else's pass")
    if undone:
        raise InvalidInput(f"pass {found} was already taken back")
    return RecordedPass(found, at, json.loads(merges), json.loads(decayed))
