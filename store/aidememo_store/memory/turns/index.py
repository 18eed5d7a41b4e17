"""The turns' keyword index. It is apart from the facts', whose ranks it must not change."""

from collections.abc import Iterable, Sequence

from sqlalchemy import ClauseElement, bindparam, select, text

from aidememo_store.base.bulk import slices
from aidememo_store.db.functions import Joined
from aidememo_store.db.statements import prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.keywords.analyzer import indexed_terms
from aidememo_store.memory.turns.reading import steps_in
from aidememo_store.memory.turns.tables import postings, terms, turns
from aidememo_store.memory.turns.values import TurnStep

_PAGE = 500


@prepared
def _holders() -> ClauseElement:
    in_range = postings.c.term.between(bindparam("first"), bindparam("last"))
    return select(Joined(postings.c.doc)).where(in_range)


def terms_of(prompt: str, steps: Iterable[TurnStep]) -> str:
    """A turn's terms, each followed by a space. What it repeats word for word counts once."""
    texts = (text for step in steps for text in (step.text, step.error, step.mended))
    return indexed_terms(" ".join(dict.fromkeys((prompt, *texts))))


def holders(tx: Transaction, term: str, as_prefix: bool = False) -> str:
    """The turns that hold a term, separated by commas, once for each time that they hold it."""
    return tx.value(_holders(), first=term, last=term + "\U0010ffff" * as_prefix) or ""


def expected(tx: Transaction, nums: Sequence[int]) -> dict[int, str]:
    rows = tx.select_among(turns.c.num, nums, "num", "prompt", "steps")
    return {num: terms_of(prompt, steps_in(steps)) for num, prompt, steps in rows}


def index_again(tx: Transaction, nums: Sequence[int]) -> None:
    """Index these turns as they are now, and leave no trace of the terms that they had."""
    tx.delete_among(terms.c.rowid, nums)
    for page in slices(nums, _PAGE):
        held = expected(tx, page)
        tx.insert_many(terms, rowid=list(held), terms=list(held.values()))
        for num, row in held.items():
            tx.update(turns, num, term_count=row.count(" "))
    # FTS5 keeps removed terms until their segments are merged.
    tx.run(text(f"INSERT INTO {terms.name}({terms.name}) VALUES ('optimize')"))


def index_afresh(tx: Transaction) -> None:
    # Deleting through FTS5 would read the index, which may be damaged.
    tx.run(text(f"DELETE FROM {terms.name}_content"))
    tx.run(text(f"INSERT INTO {terms.name}({terms.name}) VALUES ('rebuild')"))
    index_again(tx, tx.column(select(turns.c.num)))
