"""Erases a fact's text for good. Its row stays, so that whatever cites it still loads."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from sqlalchemy import delete, func, select, update

from aidememo_store.activity.tables import calls
from aidememo_store.caller import Caller
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.history import earlier_states
from aidememo_store.facts.labels import replace_labels
from aidememo_store.facts.reading import IDS_WITH_TOMBSTONES, load_facts
from aidememo_store.facts.revising import writings_of
from aidememo_store.facts.tables import facts, revisions
from aidememo_store.facts.values import Fact, Purged
from aidememo_store.meaning.tables import vectors
from aidememo_store.search import index
from aidememo_store.sessions.tables import sessions
from aidememo_store.sessions.values import TICKET_PREFIX
from aidememo_store.text import quoted

PURGED_TITLE = "(purged)"
_ELSEWHERE = "backups, exports and copies of the store, and whatever agents were already told"
_NOT_SCRUBBED = "the store's own files, which were busy or could not be rewritten: purge it again"
_PLACES = {
    "am_revisions": "an earlier version of another fact",
    "am_sessions": "a session's title",
    "am_handoffs": "a handoff's focus or definition of done",
}
_COPIES_NAMED = 10


def purge(db: Database, caller: Caller, fact_ids: Sequence[str]) -> Purged:
    """Purging a tombstone again only scrubs the files."""
    caller.require_operator("purging")
    with db.write() as tx:
        nums = dict.fromkeys(IDS_WITH_TOMBSTONES.num(tx, caller.view, id_) for id_ in fact_ids)
        doomed = load_facts(tx, list(nums))
        states = [state for fact in doomed if fact.content for state in _erase(tx, caller, fact)]
        texts = [_indexed(s["content"], s["entities"], s["tags"]) for s in states]
        index.erase(tx, list(nums), texts, _read)
    left = [] if db.scrub() else [_NOT_SCRUBBED]
    left += _copies(db, {state["content"] for state in states})
    names = sorted({name for state in states for name in state["entities"]})
    left += [f"the names of its entities: {', '.join(map(quoted, names))}"] if names else []
    return Purged([fact.id for fact in doomed], [*left, _ELSEWHERE])


def _erase(tx: Transaction, caller: Caller, fact: Fact) -> list[dict[str, Any]]:
    """Returns all that the fact has been, oldest first."""
    states = [state for _, state in sorted(earlier_states(tx, fact.num).items())] + [asdict(fact)]
    writer = replace(caller, source_id=fact.source_id)
    tx.log(writer, "fact", "purge", fact.num)
    if states[0]["content"].startswith(TICKET_PREFIX):
        # A moved ticket has left the session that it named, which only its revisions recall.
        recalled = (state["writings"] for state in states if "writings" in state)
        if session_num := next(recalled, writings_of(tx, fact.num))[0][1]:
            tx.update(sessions, session_num, title=PURGED_TITLE, source=None)
    # A query that found the fact probably repeats its words.
    tx.run(update(calls).where(calls.c.told.like(f"% {fact.num} %")).values(summary=""))
    replace_labels(tx, (fact.num, (), ()))
    for table in (revisions, vectors):
        tx.run(delete(table).where(table.c.fact_num == fact.num))
    tx.update(
        facts,
        fact.num,
        content="",
        source=None,
        term_count=0,
        pinned=False,
        revision=fact.revision + 1,
        updated_at=tx.now,
        deleted_at=fact.deleted_at or tx.now,
        purged_at=tx.now,
    )
    return states


def _copies(db: Database, texts: set[str]) -> list[str]:
    """Other records that hold one of these texts, such as a packet that quotes it."""
    found = []
    for table in db.tables_holding(texts):
        if table == facts.name:
            with db.read() as tx:
                holding = (select(facts.c.id).where(func.instr(facts.c.content, t)) for t in texts)
                ids = {id_ for some in holding for id_ in tx.column(some.limit(_COPIES_NAMED))}
            found += [f"fact {fact_id}, which holds the same text" for fact_id in sorted(ids)]
        else:
            found.append(_PLACES.get(table, f"the table {quoted(table)} in the store's file"))
    return found


def _read(tx: Transaction, num: int) -> str:
    [fact] = load_facts(tx, [num])
    return _indexed(fact.content, fact.entities, fact.tags)


def _indexed(content: str, entities: dict[str, str], tags: list[str]) -> str:
    return " ".join([content, *entities, *tags])
