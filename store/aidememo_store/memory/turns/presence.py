"""Tells whether there are any conversations, without waiting for their models to load."""

from sqlalchemy import Boolean, ClauseElement, column, func, select, table

from aidememo_store.base.caller import View
from aidememo_store.db.statements import Prepared, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible

_conversations = table(
    "am_conversations", column("source_id"), column("forgotten_at"), column("is_subagent", Boolean)
)
_ANY = Prepared(lambda: select(_conversations.c.source_id).limit(1))


@prepared
def _count(view: View) -> ClauseElement:
    own = _conversations.c.forgotten_at.is_(None), ~_conversations.c.is_subagent
    return (
        select(func.count()).select_from(_conversations).where(visible(_conversations, view), *own)
    )


def may_see_turns(tx: Transaction, view: View) -> bool:
    return not view.remote and tx.first(_ANY) is not None


def count_conversations(tx: Transaction, view: View) -> int:
    """How many the view holds, their subagents aside."""
    return int(tx.value(_count(view))) if may_see_turns(tx, view) else 0
