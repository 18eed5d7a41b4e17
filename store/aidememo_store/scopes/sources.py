"""Lists the sources in use."""

from sqlalchemy import select, union

from aidememo_store.caller import View
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.tables import facts
from aidememo_store.scopes.tables import checkouts
from aidememo_store.scopes.visibility import visible
from aidememo_store.sessions.tables import sessions


def in_view(tx: Transaction, view: View) -> list[str]:
    named = (
        select(table.c.source_id).distinct().where(visible(table, view.own))
        for table in (facts, sessions, checkouts)
    )
    return sorted(filter(None, tx.column(union(*named))))
