"""Finds the changes to take back in the change log."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, select

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Change, Transaction
from aidememo_store.db.visibility import visible


def changes_where(
    tx: Transaction, *where: ColumnElement[bool], limit: int | None = None, **given: Any
) -> list[Change]:
    """The changes that meet these conditions, oldest first."""
    found = select(*changes.c[Change._fields]).where(*where).order_by(changes.c.seq).limit(limit)
    return list(map(Change._make, tx.rows(found, **given)))


def logged_actions(tx: Transaction, made: Sequence[Change]) -> dict[int, list[tuple[int, str]]]:
    """For each record that these changes of one kind are to, all its changes in the log."""
    nums, found = {one.num for one in made}, defaultdict(list)
    of_kind = changes.c.seq >= min(nums), changes.c.kind == made[0].kind
    for one in changes_where(tx, *of_kind, among(changes.c.num, "nums"), nums=listed(nums)):
        found[one.num].append((one.seq, one.action))
    return found


def made_in(caller: Caller) -> ColumnElement[bool]:
    """Whether a change was made in the caller's view, which includes moving a fact out of it."""
    here, left = visible(changes, caller.view), changes.alias()
    if caller.bound or caller.view.source_id is None:
        return here
    # A move is logged where the fact went, just after a reindexing in the source that it left.
    before = left.c.seq == changes.c.seq - 1, left.c.num == changes.c.num
    left_here = left.c.action == ChangeAction.REINDEX, left.c.source_id == caller.view.source_id
    return here | select(left.c.seq).where(*before, *left_here).exists()
