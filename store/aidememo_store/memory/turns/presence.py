"""Tells whether there are any turns, without loading their models."""

from sqlalchemy import column, select, table

from aidememo_store.base.caller import View
from aidememo_store.db.statements import Prepared
from aidememo_store.db.transaction import Transaction

_ANY = Prepared(lambda: select(table("am_conversations", column("num"))).limit(1))


def may_see_turns(tx: Transaction, view: View) -> bool:
    return not view.remote and tx.first(_ANY) is not None
