"""The keyword index: postings, each fact's number of terms, and the words for completion."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sqlalchemy import delete, select, text, update

from aidememo_store.db.functions import Joined
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.columns import searched
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.graph.reindexing import index_by_source
from aidememo_store.memory.keywords import index
from aidememo_store.memory.keywords.tables import postings, terms, words
from aidememo_store.upkeep.integrity.pages import fact_pages

_INDEXED = facts.c.deleted_at.is_(None)


def misindexed(tx: Transaction) -> list[int]:
    """The facts whose terms are wrong, by the sum of their hashes, which needs no order."""
    lengths = _lengths(tx)
    known = set(map(tuple, tx.rows(select(words.c.source_id, words.c.word))))
    wrong, expected = set(), Counter[int]()
    for page in fact_pages(tx, _INDEXED):
        for fact in page:
            whole = index.labelled(searched(fact), fact.entities, fact.tags)
            held = index.stored_terms(fact.source_id, whole)
            expected[fact.num] = sum(map(hash, held))
            spelled = ((fact.source_id or "", word) for word in index.spellings(whole))
            if lengths.pop(fact.num) != len(held) or not known.issuperset(spelled):
                wrong.add(fact.num)
    wrong.update(num for num, length in lengths.items() if length)
    for stored in _stored_sums(tx):
        stored.subtract(expected)
        wrong.update(num for num, difference in stored.items() if difference)
    return sorted(wrong)


def _lengths(tx: Transaction) -> dict[int, int]:
    return tx.mapping(select(facts.c.num, facts.c.term_count))


def _stored_sums(tx: Transaction) -> Iterator[Counter[int]]:
    sums = Counter[int]()
    listings = select(postings.c.term, Joined(postings.c.doc)).group_by(postings.c.term)
    for term, holders in tx.rows(listings):
        for num in map(int, holders.split(",")):
            sums[num] += hash(term)
    yield sums
    if tx.in_sqlite:
        # FTS5 reads its own copy of a fact's terms to remove them.
        copies = tx.rows(select(terms.c.rowid, terms.c.terms))
        yield Counter({num: sum(map(hash, held.split())) for num, held in copies})


def index_afresh(tx: Transaction, _: Sequence[int]) -> None:
    if tx.in_sqlite:
        # Deleting through FTS5 would read the damaged index.
        tx.run(text("DELETE FROM am_terms_content"))
        tx.run(text("INSERT INTO am_terms(am_terms) VALUES ('rebuild')"))
    else:
        tx.run(delete(postings))
    tx.run(update(facts).where(~_INDEXED).values(term_count=0))
    lengths = _lengths(tx)
    for page in fact_pages(tx, _INDEXED):
        for counted in index_by_source(tx, page).values():
            for num, length in counted.items():
                if length != lengths[num]:
                    tx.update(facts, num, term_count=length)
