"""Changes a session's title."""

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.copies import PURGED_TITLE
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.sessions.tables import sessions


def set_title(tx: Transaction, caller: Caller, num: int, title: str, source: str | None) -> None:
    source_id = tx.lookup(sessions.c.source_id, num=num)
    tx.log(caller.in_source(source_id), ChangeKind.SESSION, ChangeAction.REINDEX, num)
    tx.update(sessions, num, title=title, source=source)


def purge_title(tx: Transaction, caller: Caller, num: int) -> None:
    set_title(tx, caller, num, PURGED_TITLE, None)
