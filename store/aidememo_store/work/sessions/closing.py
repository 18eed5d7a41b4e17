"""Closes and reopens a session."""

from sqlalchemy import func, update

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.memory.sessions.values import Session


def set_closed(tx: Transaction, caller: Caller, session: Session, closed: bool) -> None:
    action = ChangeAction.CLOSE if closed else ChangeAction.REOPEN
    seq = tx.log(caller.in_source(session.source_id), ChangeKind.SESSION, action, session.num)
    # A merge believes the store that has closed it more often.
    closings = func.coalesce(sessions.c.closings, 0) + int(closed)
    row = update(sessions).filter_by(num=session.num)
    tx.run(row.values(closed_num=seq if closed else None, closings=closings))
