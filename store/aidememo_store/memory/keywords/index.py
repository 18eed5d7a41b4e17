"""The keyword index. It changes in the transaction of the write, so it is never behind."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from zlib import crc32

from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.base.caller import GLOBAL, View
from aidememo_store.db.functions import Joined
from aidememo_store.db.statements import planned
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.graph.entities import EntityRef
from aidememo_store.memory.keywords import postings as stored
from aidememo_store.memory.keywords.analyzer import for_index
from aidememo_store.memory.keywords.tables import postings, words

Document = tuple[int, str, Sequence[EntityRef], Sequence[str]]
"""A fact's number, content, entities and tags."""


@lru_cache(maxsize=1024)
def _suffix(source_id: str | None) -> str:
    """The hash that ends a source's terms, so that a small source does not read the postings of a
    large one. This is for speed alone: readers drop what they cannot see."""
    return f"|{crc32((source_id or '').encode()) & 0xFFF:03x}"


@planned
def _postings(one_source: bool) -> ClauseElement:
    term = postings.c.term
    matches = (
        term == bindparam("term")
        if one_source
        else term.between(bindparam("term"), bindparam("last"))
    )
    return select(Joined(postings.c.doc)).where(matches)


@planned
def _postings_of_either() -> ClauseElement:
    either = postings.c.term.in_([bindparam("term"), bindparam("other")])
    return select(Joined(postings.c.doc)).where(either)


def add(tx: Transaction, source_id: str | None, documents: Sequence[Document]) -> list[int]:
    """Index new documents, and return how many terms each has."""
    separator = _suffix(source_id) + " "
    rows, spelt = [], set[str]()
    for _, content, entities, tags in documents:
        if entities or tags:
            content = labelled(content, [entity.name for entity in entities], tags)
        # A purged fact has no text.
        found, spelled = zip(*map(for_index, content.split() or [""]), strict=True)
        rows.append("".join(found).replace(" ", separator))
        spelt.update(spelled)
    stored.add(tx, [document[0] for document in documents], rows)
    stored.add_words(tx, source_id, sorted(set("".join(spelt).split())))
    return [row.count(" ") for row in rows]


def terms_of(content: str, entities: Iterable[str], tags: Iterable[str]) -> list[str]:
    """What `add` indexes for a document, each term as often as it is held."""
    chunks = labelled(content, entities, tags).split()
    return "".join(for_index(chunk)[0] for chunk in chunks).split()


def stored_terms(source_id: str | None, text: str) -> list[str]:
    """The terms of a labelled text, as the postings name them."""
    return [term + _suffix(source_id) for term in terms_of(text, (), ())]


def labelled(content: str, entities: Iterable[str], tags: Iterable[str]) -> str:
    return " ".join([content, *entities, *tags])


def remove(tx: Transaction, nums: Sequence[int]) -> None:
    stored.remove(tx, nums)


def erase(
    tx: Transaction,
    nums: Sequence[int],
    texts: Iterable[str],
    read: Callable[[Transaction, int], str],
) -> None:
    """Leave no trace of documents that have had these texts. `read` gives another's text."""
    remove(tx, nums)
    stored.forget_removed(tx)
    spelled_by = cache(lambda other: spellings(read(tx, other)))
    known = tx.select_among(words.c.word, spellings(" ".join(texts)), "num", "source_id", "word")
    for row, source_id, word in known:
        term = for_index(word)[0].partition(" ")[0] + _suffix(source_id)
        holders = (tx.value(_postings(True), term=term) or "").split(",")
        if not any(word in spelled_by(int(holder)) for holder in filter(None, holders)):
            # The row keeps its number, since readers ask for the words after the last they saw.
            tx.update(words, row, word=f" {row}")


def spellings(content: str) -> set[str]:
    return set("".join(for_index(chunk)[1] for chunk in content.split()).split())


def fact_nums_of(tx: Transaction, view: View, term: str) -> str:
    """The facts that hold a term, separated by commas, once for each time that they hold it."""
    if view.source_id is None:
        return tx.value(_postings(False), term=term + "|", last=term + "|g") or ""
    other = term + _suffix(GLOBAL) if view.with_global else None
    statement = _postings_of_either() if other else _postings(True)
    return tx.value(statement, term=term + _suffix(view.source_id), other=other) or ""
