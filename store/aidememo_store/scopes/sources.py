"""Lists the sources in use."""

from sqlalchemy import select, true, union

from aidememo_store.caller import View
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.counts import EVERYTHING
from aidememo_store.facts.tables import counts, facts
from aidememo_store.scopes.tables import checkouts
from aidememo_store.scopes.visibility import visible
from aidememo_store.sessions.tables import sessions


def in_view(tx: Transaction, view: View) -> list[str]:
    holders = {
        counts: (counts.c.holder_num == EVERYTHING) & (counts.c.count > 0),
        # The counts leave out the bin.
        facts: facts.c.num.in_(
            select(facts.c.num).where(facts.c.deleted_at.is_not(None)).correlate(None)
        ),
        sessions: true(),
        checkouts: true(),
    }
    named = (
        select(table.c.source_id).where(held, visible(table, view.own, by_key=table is facts))
        for table, held in holders.items()
    )
    return sorted(filter(None, tx.column(union(*named))))
