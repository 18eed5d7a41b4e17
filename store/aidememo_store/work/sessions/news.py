"""Tells from the change log whether a session's canvas may look different."""

from sqlalchemy import ClauseElement, Integer, bindparam, or_, select

from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.statements import prepared
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.tables import occurrences
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.memory.sessions.values import Session
from aidememo_store.work.handoffs.tables import handoffs
from aidememo_store.work.tracking.tables import checkpoints, features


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
    holds_checkpoint = select(checkpoints.c.num).where(
        checkpoints.c.num == change.num, checkpoints.c.session_id == bindparam("session_id")
    )
    # A feature that has just left the session counts too.
    ever = features.alias()
    held_feature = select(features.c.num).where(
        features.c.num == change.num,
        ever.c.feature_id == features.c.feature_id,
        ever.c.session_id.concat("") == bindparam("session_id"),
    )
    touches = or_(
        change.num == session,
        change.num == bindparam("conversation", type_=Integer),
        # Once something is written in a conversation, its session has another number.
        change.num.in_(select(sessions.c.num).where(sessions.c.id == bindparam("session_id"))),
        holds_fact.exists(),
        holds_handoff.exists(),
        holds_checkpoint.exists(),
        held_feature.exists(),
        change.kind == ChangeKind.SOURCE,
        # A purged fact has no occurrences left to be found by.
        change.action == ChangeAction.PURGE,
    )
    return select(change.seq).where(change.seq > bindparam("seq"), touches).limit(1)


def touched_since(tx: Transaction, session: Session, seq: int) -> bool:
    restored = tx.last_seq() < seq
    conversation = session.conversation.num if session.conversation else 0
    keys = {"session": session.num, "session_id": session.id, "conversation": conversation}
    return restored or tx.first(_touching(), **keys, seq=seq) is not None
