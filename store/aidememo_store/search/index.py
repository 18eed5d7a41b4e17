"""The keyword index. It changes in the transaction of the write, so it is never behind."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple
from zlib import crc32

from sqlalchemy import ClauseElement, String, bindparam, delete, func, insert, select

from aidememo_store.caller import View
from aidememo_store.db.statements import listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.graph.entities import EntityRef
from aidememo_store.search.analyzer import chunk_tokens
from aidememo_store.search.tables import postings, terms, words


class Document(NamedTuple):
    num: int
    content: str
    entities: Sequence[EntityRef]
    tags: Sequence[str]


@lru_cache(maxsize=1024)
def _suffix(source_id: str | None) -> str:
    """Each term ends in a hash of its source, so that a small source does not read the postings
    of a large one. This is for speed alone: readers drop what they cannot see."""
    return f"|{crc32((source_id or '').encode()) & 0xFFF:03x}"


@prepared
def _add_words() -> ClauseElement:
    given = func.json_each(bindparam("words")).table_valued("value")
    rows = select(bindparam("source", type_=String), given.c.value)
    return insert(words).prefix_with("OR IGNORE").from_select(["source_id", "word"], rows)


@prepared
def _postings(one_source: bool) -> ClauseElement:
    term = postings.c.term
    matches = (
        term == bindparam("term")
        if one_source
        else term.between(bindparam("term"), bindparam("last"))
    )
    return select(func.group_concat(postings.c.doc)).where(matches)


def add(tx: Transaction, source_id: str | None, documents: Sequence[Document]) -> list[int]:
    """Index new documents, and return how many terms each has."""
    texts = [
        " ".join([content, *[entity.name for entity in entities], *tags]).split()
        for _, content, entities, tags in documents
    ]
    separator = _suffix(source_id) + " "
    encoded: dict[str, str] = {}
    spellings: set[str] = set()
    for chunk in set(chain.from_iterable(texts)):
        found: list[str] = []
        for token in chunk_tokens(chunk):
            found += token.whole + token.parts
            spellings.update(token.spellings)
        encoded[chunk] = separator.join([*found, ""])
    rows = ["".join(map(encoded.__getitem__, chunks)) for chunks in texts]
    tx.insert_many(terms, rowid=[document.num for document in documents], terms=rows)
    tx.run(_add_words(), source=source_id or "", words=listed(spellings))
    return [row.count(" ") for row in rows]


def remove(tx: Transaction, num: int) -> None:
    tx.run(delete(terms).where(terms.c.rowid == num))


def fact_nums_of(tx: Transaction, view: View, term: str) -> str:
    """The facts that hold a term, separated by commas, once for each time that they hold it."""
    if view.source_id is None:
        return tx.value(_postings(False), term=term + "|", last=term + "|g") or ""
    return tx.value(_postings(True), term=term + _suffix(view.source_id)) or ""
