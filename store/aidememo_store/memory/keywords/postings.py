"""Stores which facts hold which terms. Both databases answer from `am_postings`: SQLite derives
it from an FTS5 table, and in PostgreSQL it is a table with a row for each use of a term."""

from collections.abc import Sequence

from sqlalchemy import ClauseElement, text

from aidememo_store.db.statements import listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.keywords.tables import postings, terms


@prepared
def _add_words(in_sqlite: bool) -> ClauseElement:
    each = "json_each(:words)" if in_sqlite else "json_array_elements_text(CAST(:words AS json))"
    rows = f"SELECT :source, value FROM {each} WHERE true"
    return text(f"INSERT INTO am_words (source_id, word) {rows} ON CONFLICT DO NOTHING")


def add(tx: Transaction, nums: Sequence[int], rows: Sequence[str]) -> None:
    """Store these facts' terms. Each row holds one fact's, with spaces."""
    if tx.in_sqlite:
        tx.insert_many(terms, rowid=nums, terms=rows)
    else:
        split = [row.split() for row in rows]
        docs = [num for num, held in zip(nums, split, strict=True) for _ in held]
        tx.insert_many(postings, term=[term for held in split for term in held], doc=docs)


def add_words(tx: Transaction, source_id: str | None, spellings: Sequence[str]) -> None:
    tx.run(_add_words(tx.in_sqlite), source=source_id or "", words=listed(spellings))


def remove(tx: Transaction, nums: Sequence[int]) -> None:
    tx.delete_among(terms.c.rowid if tx.in_sqlite else postings.c.doc, nums)


def forget_removed(tx: Transaction) -> None:
    """Erase removed terms for good. FTS5 keeps them until their segments are merged."""
    if tx.in_sqlite:
        tx.run(text("INSERT INTO am_terms(am_terms) VALUES ('optimize')"))
