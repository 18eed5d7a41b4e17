"""Who has changed a fact's words. It is stored with the fact, so that reads need no history."""

import json
from collections.abc import Iterable

from sqlalchemy import ClauseElement, bindparam, func, select

from aidememo_store.base.text import in_lines
from aidememo_store.db.statements import prepared
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.tables import facts, revisions

WORDS = "content", "title"
_UNNAMED = "someone"


@prepared
def _history() -> ClauseElement:
    who = func.coalesce(changes.c.person, changes.c.actor_id)
    return (
        select(facts.c.actor_id, who, *revisions.c["before", "after"])
        .join_from(revisions, changes, changes.c.seq == revisions.c.num)
        .join(facts, facts.c.num == revisions.c.fact_num)
        .where(revisions.c.fact_num == bindparam("num"))
        .order_by(revisions.c.id)
    )


def editors_in_history(tx: Transaction, fact_num: int) -> set[str] | None:
    """Work out a fact's editors from its revisions; None if it has none. Words that come back, as
    by an undo, are credited to those who wrote them first."""
    credited: dict[tuple[str | None, ...], set[str]] = {}
    editors, present = None, dict[str, str | None]()
    for author, who, *states in tx.rows(_history(), num=fact_num):
        before, after = map(json.loads, states)
        earlier = tuple(map(before.get, WORDS))
        if editors is None:
            # A copy starts with the editors of the fact that it was made from.
            editors, present = set(before.get("editors", ())), before
        built_on = credited.setdefault(earlier, editors)
        if not after.keys().isdisjoint(WORDS):
            present = present | after
            its_editors = built_on if who == author else built_on | {who or _UNNAMED}
            editors = credited.setdefault(tuple(map(present.get, WORDS)), its_editors)
    return editors


def credit_editors(tx: Transaction, fact_num: int) -> None:
    """Update a fact's editors, once the revision that may have changed its words is kept."""
    if (editors := editors_in_history(tx, fact_num)) is not None:
        set_editors(tx, fact_num, editors)


def set_editors(tx: Transaction, fact_num: int, editors: Iterable[str]) -> None:
    """Store a fact's editors, as for a new copy of an edited fact, which has no revisions."""
    tx.update(facts, fact_num, editors=in_lines(editors))
