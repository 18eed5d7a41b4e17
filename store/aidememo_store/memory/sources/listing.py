"""Lists the sources in use."""

from sqlalchemy import Select, select, true, union

from aidememo_store.base.caller import Caller, View
from aidememo_store.base.text import quoted
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.counts import EVERYTHING
from aidememo_store.memory.facts.tables import counts, facts
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.memory.sources.tables import checkouts
from aidememo_store.memory.turns.presence import may_see_turns

_SIMILAR = 75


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
    return sorted(filter(None, tx.column(union(*named, *_of_conversations(tx, view)))))


def _of_conversations(tx: Transaction, view: View) -> list[Select[tuple[str]]]:
    if not may_see_turns(tx, view):
        return []
    from aidememo_store.memory.turns.reading import remembered
    from aidememo_store.memory.turns.tables import conversations

    return [select(conversations.c.source_id).where(remembered(view))]


def misspelling_hints(tx: Transaction, caller: Caller) -> list[str]:
    """Suggest a source with much the same name, if the caller's holds nothing."""
    from rapidfuzz import fuzz, process

    known = in_view(tx, caller.view._replace(source_id=None))
    if not caller.source_id or caller.source_id in known:
        return []
    match = process.extractOne(
        caller.source_id, known, scorer=fuzz.ratio, processor=_bare, score_cutoff=_SIMILAR
    )
    unknown = f"Nothing has been written in the source {quoted(caller.source_id)}."
    return [f"{unknown} Did you mean {quoted(match[0])}?"] if match else []


def _bare(source_id: str) -> str:
    return source_id.casefold().removeprefix("project:")
