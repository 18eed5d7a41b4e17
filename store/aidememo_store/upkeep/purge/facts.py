"""Erases a fact's text for good. Its row stays, so that whatever cites it still loads."""

from collections.abc import Iterable, Sequence
from functools import cache
from types import SimpleNamespace as Namespace

from sqlalchemy import Table, select, update

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.copies import ELSEWHERE, NOT_SCRUBBED, servers_holding
from aidememo_store.base.text import quoted
from aidememo_store.db.database import Database
from aidememo_store.db.declarations import Purge, declaration_of
from aidememo_store.db.functions import Position
from aidememo_store.db.schema import declarations
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.binning import mend_after_purge
from aidememo_store.memory.facts.columns import searched
from aidememo_store.memory.facts.counts import count_out
from aidememo_store.memory.facts.reading import IDS_WITH_TOMBSTONES, load_facts
from aidememo_store.memory.facts.revising import State, revisions_of, state_of, writings_of
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.facts.values import Fact, Purged
from aidememo_store.memory.graph.forgetting import forget_unused
from aidememo_store.memory.keywords import index
from aidememo_store.memory.reads.tables import calls
from aidememo_store.memory.sessions.titles import purge_title
from aidememo_store.memory.sessions.values import TICKET_PREFIX
from aidememo_store.repo.wiki.tables import sections
from aidememo_store.search.cache_folder import drop_cache
from aidememo_store.upkeep.adoption.tracking import forget_in_original
from aidememo_store.upkeep.purge.files import files_holding
from aidememo_store.upkeep.purge.spelling import LeakedText
from aidememo_store.upkeep.purge.values import SHORTEST

_COPIES_NAMED = 10
_OPENING, _TEXTS_SOUGHT = 200, 100
_ERASED = dict.fromkeys([*declaration_of(facts).prose, "helpful", "harmful", "effectiveness"])


def purge(db: Database, caller: Caller, fact_ids: Sequence[str]) -> Purged:
    """Erase facts, and say where their texts may still be. A tombstone is only scrubbed again."""
    caller.require_operator("purging")
    with db.write() as tx:
        nums = dict.fromkeys(IDS_WITH_TOMBSTONES.num(tx, caller.view, id_) for id_ in fact_ids)
        doomed = load_facts(tx, list(nums))
        states = erase(tx, caller, doomed)
        mend_after_purge(tx, caller, doomed)
        names = forget_unused(tx, caller, entities_in(states))
        read_at = tx.select_among(sections.c.fact_num, nums, "path", "anchor")
    places = sorted({f"{path}#{anchor}" for path, anchor in read_at})
    texts = {state["content"] for state in states} - {""}
    left = [] if scrub(db, list(nums)) else [NOT_SCRUBBED]
    left += [*_copies(db, texts), *files_holding(db.location, _worth_seeking(texts))]
    left += [f"the names of its entities: {', '.join(map(quoted, names))}"] if names else []
    left += [f"the file and heading that it was read from: {quoted(place)}" for place in places]
    left += servers_holding({session_id for fact in doomed for session_id in fact.sessions})
    return Purged([fact.id for fact in doomed], [*left, *db.out_of_reach, ELSEWHERE])


def _worth_seeking(texts: set[str]) -> list[LeakedText]:
    """The openings of the longest texts, to look for in other files."""
    longest = sorted(texts, key=len, reverse=True)[:_TEXTS_SOUGHT]
    return [LeakedText(text[:_OPENING]) for text in longest if len(text.strip()) >= SHORTEST]


def entities_in(states: Iterable[State]) -> set[str]:
    return {name for state in states for name in state["entities"]}


def erase(tx: Transaction, caller: Caller, doomed: Sequence[Fact]) -> list[State]:
    """Erase facts, and return every state that they have had. `scrub` must follow the commit."""
    is_there = (fact for fact in doomed if fact.content or fact.deleted_at is None)
    states = [state for fact in is_there for state in _erase(tx, caller, fact)]
    unindex(tx, [fact.num for fact in doomed], states)
    return states


def unindex(tx: Transaction, nums: Sequence[int], states: Iterable[State]) -> None:
    """Remove from the index each word that only these facts, in these states, have had."""
    texts = [index.labelled(searched(Namespace(**s)), s["entities"], s["tags"]) for s in states]
    unindex_words(tx, nums, texts)


def unindex_words(tx: Transaction, nums: Sequence[int], texts: Iterable[str]) -> None:
    index.erase(tx, nums, texts, _read)


def scrub(db: Database, nums: Sequence[int], texts: Iterable[LeakedText] = ()) -> bool:
    """Clear erased facts and texts out of the store's files. False if some may remain."""
    drop_cache(db.location)
    return forget_in_original(db, nums, [one.replaced for one in texts]) & db.scrub()


def _erase(tx: Transaction, caller: Caller, fact: Fact) -> list[State]:
    """Erase a fact, and return every state that it has had, oldest first."""
    past = revisions_of(tx, [fact.num])[fact.num]
    states = [state for one in past for state in (one.before, one.before | one.after)]
    states.append(state_of(fact))
    writer = caller.in_source(fact.source_id)
    tx.log(writer, ChangeKind.FACT, ChangeAction.PURGE, fact.num)
    if states[0]["content"].startswith(TICKET_PREFIX):
        # A moved ticket has left the session that it named, which only its revisions recall.
        recalled = (state["writings"] for state in states if "writings" in state)
        if session_num := next(recalled, writings_of(tx, fact.num))[0][1]:
            purge_title(tx, caller, session_num)
    # A query that found the fact probably repeats its words.
    tx.run(update(calls).where(calls.c.told.like(f"% {fact.num} %")).values(summary=""))
    count_out(tx, [fact.num])
    for table in _deleted_with_a_fact():
        tx.delete(table, fact_num=fact.num)
    tx.update(
        facts,
        fact.num,
        **_ERASED | {"content": ""},
        term_count=0,
        pinned=False,
        revision=fact.revision + 1,
        updated_at=tx.now,
        deleted_at=fact.deleted_at or tx.now,
        purged_at=tx.now,
    )
    return states


@cache
def _deleted_with_a_fact() -> list[Table]:
    """The tables that lose a purged fact's rows. Its own row stays, as a tombstone."""
    deleted = Purge.WITH_FACT, Purge.WHOLE_FACT
    return [t for t, one in declarations().items() if one.purge in deleted and t is not facts]


def _copies(db: Database, texts: set[str]) -> list[str]:
    """Other records that hold one of these texts, such as a packet that quotes it."""
    found, nouns = [], {t.name: one.noun for t, one in declarations().items() if one.prose}
    for table in db.tables_holding(texts):
        if table == facts.name:
            with db.read() as tx:
                holding = (
                    select(facts.c.id).where(Position(facts.c.content, t) > 0) for t in texts
                )
                ids = {id_ for some in holding for id_ in tx.column(some.limit(_COPIES_NAMED))}
            found += [f"fact {fact_id}, which holds the same text" for fact_id in sorted(ids)]
        elif noun := nouns.get(table):
            found.append(f"at least one {noun}, from which 'aidememo purge' erases a text")
        else:
            found.append(f"the table {quoted(table)} in the store's file")
    return found


def _read(tx: Transaction, num: int) -> str:
    [fact] = load_facts(tx, [num])
    return index.labelled(searched(fact), fact.entities, fact.tags)
