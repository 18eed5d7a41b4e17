"""Tells from the change log whether a session's canvas may look different."""

from sqlalchemy import ClauseElement, Integer, bindparam, or_, select

from aidememo_store.db.statements import prepared
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.tables import occurrences
from aidememo_store.handoffs.tables import handoffs


@prepared
def _touching() -> ClauseElement:
    change, session = changes.c, bindparam("session", type_=Integer)
    # Adding 0 keeps the planner on the changed record's key, off the whole session's index.
    holds_fact = select(occurrences.c.num).where(
        occurrences.c.fact_num == change.num, occurrences.c.session_num + 0 == session
    )
    holds_handoff = select(handoffs.c.num).where(
        handoffs.c.num == change.num, handoffs.c.session_num == session
    )
    touches = or_(
        change.num == session,
        holds_fact.exists(),
        holds_handoff.exists(),
        change.kind == "source",
        # A purged fact has no occurrences left to be found by.
        change.action == "purge",
    )
    return select(change.seq).where(change.seq > bindparam("seq"), touches).limit(1)


def touched_since(tx: Transaction, session_num: int, seq: int) -> bool:
    restored = tx.last_seq() < seq
    return restored or tx.first(_touching(), session=session_num, seq=seq) is not None
