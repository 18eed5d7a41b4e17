"""`store.review.changed_values`. It marks and orders facts, and retires none."""

from collections.abc import Callable, Sequence
from itertools import product

from aidememo_store.base.caller import Caller
from aidememo_store.base.ids import short_id
from aidememo_store.base.text import one_line
from aidememo_store.db.database import Database
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import Added, Fact
from aidememo_store.review.changed_values.candidates import (
    among_a_few,
    are_alike,
)
from aidememo_store.review.changed_values.pairs import ChangedValue, loaded, save, standing
from aidememo_store.review.changed_values.tables import changed_values
from aidememo_store.review.changed_values.values import LONGEST_STATEMENT

CHECKED_IN_A_BATCH = 20
"""A larger batch is a bulk load, which curation compares."""


class ChangedValues:
    def __init__(
        self, db: Database, facts: Facts, similar: Callable[[Caller, str], Sequence[Fact]]
    ) -> None:
        self._db = db
        self._facts = facts
        self._similar = similar

    def check(self, writer: Caller, added: Added, near: Sequence[Fact] | None = None) -> None:
        """Compare facts that were just written with the closest others. The pairs that differ are
        kept, and put in the receipts and the notices. `near` spares the search, for one fact."""
        if len(added.receipts) > CHECKED_IN_A_BATCH:
            return
        pairs: list[tuple[Fact, Fact]] = []
        for fact in self._facts.get_added(added):
            if len(fact.content) <= LONGEST_STATEMENT and fact.fact_type is not FactType.QUESTION:
                seer = writer.in_source(fact.source_id)
                pairs += product(
                    [fact], self._similar(seer, fact.content) if near is None else near
                )
        with self._db.read() as tx:
            # The write may have superseded one that was found before it.
            alike = [(a.num, b.num) for a, b in pairs if are_alike(a.content, b.content)]
            found = standing(tx, loaded(tx, alike))
        if found:
            with self._db.write() as tx:
                save(tx, found)
        for receipt, (older, newer, _) in product(added.receipts, found):
            if receipt.id in (older.id, newer.id):
                receipt.differs_from = older if receipt.id == newer.id else newer
        added.notices += map(_notice, found)

    def around(self, shown: Sequence[Fact], closest: Sequence[Fact] = ()) -> list[ChangedValue]:
        """The stored pairs of these facts, and those found by comparing the `closest` with each
        other. Both facts of a pair have the same readers, so this shows nothing hidden."""
        by_num = {fact.num: fact for fact in shown}
        pairs = among_a_few({fact.num: fact.content for fact in closest})
        with self._db.read() as tx:
            pairs += tx.select_among(changed_values.c.fact_num, by_num, "fact_num", "other_num")
            if not pairs:
                return []
            others = load_facts(tx, list({other for _, other in pairs}.difference(by_num)))
            by_num |= {fact.num: fact for fact in others}
            return standing(tx, ((by_num[one], by_num[other]) for one, other in pairs))


def _notice(change: ChangedValue) -> str:
    old, new = short_id(change.older.id), short_id(change.newer.id)
    return (
        f"Fact …{new} gives another value than the earlier …{old} "
        f'("{one_line(change.older.content, 120)}"), and both are current. To replace the earlier, '
        f"store the new text again with supersedes={old}, or run: "
        f"aidememo fact supersede {old} {new}"
    )
