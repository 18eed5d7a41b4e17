"""Which two facts give different values for one subject, and the stored pairs that do."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import select

from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.filters import Scope
from aidememo_store.memory.facts.reading import load_facts, load_occurrences
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import PACKET_TAG, Fact
from aidememo_store.review.changed_values.tables import changed_values
from aidememo_store.review.curation.dismissing import is_dismissed
from aidememo_store.review.curation.scope import covered
from aidememo_store.review.curation.values import Difference, Finding

# So many values for one subject are a log, not a dispute.
_SERIES = 4


class ChangedValue(NamedTuple):
    older: Fact
    newer: Fact
    difference: Difference


def compared(one: Fact, other: Fact) -> ChangedValue | None:
    older, newer = sorted((one, other), key=lambda fact: (fact.time, fact.num))
    is_pair = one.num != other.num and one.circle == other.circle and one.title == other.title
    if not (is_pair and _is_a_statement(one) and _is_a_statement(other)):
        return None
    # Two rules of one list were written to hold together.
    if one.is_from_page and other.is_from_page and one.source == other.source:
        return None
    if _unspoken_subjects(one, other) and _unspoken_subjects(other, one):
        return None
    # Most reads have no pair to compare, and need not load the grammar.
    from aidememo_store.review.changed_values.detecting import changed_value

    difference = changed_value(older.content, newer.content)
    return ChangedValue(older, newer, difference) if difference else None


def standing(tx: Transaction, pairs: Iterable[Sequence[Fact]]) -> list[ChangedValue]:
    """Those of these pairs that differ, are no log, and that nobody has said are both true."""
    changes = filter(None, (compared(*pair) for pair in pairs))
    found = {(one.older.num, one.newer.num): one for one in changes}
    partners = Counter(num for nums in found for num in nums)
    return [
        ChangedValue(*by_last_statement(tx, older, newer), difference)
        for nums, (older, newer, difference) in found.items()
        if max(map(partners.__getitem__, nums)) < _SERIES
        if not is_dismissed(tx, Finding.CONTRADICTIONS, (older, newer))
    ]


def by_last_statement(tx: Transaction, one: Fact, other: Fact) -> tuple[Fact, Fact]:
    """The older, then the newer. A value that is stated again has changed back, and is newer."""

    def last_stated(fact: Fact) -> tuple[int, int]:
        repeats = load_occurrences(tx, [fact.num])[1:]
        return max([(fact.time, fact.num), *((o.observed_at or o.at, o.num) for o in repeats)])

    return (one, other) if last_stated(one) < last_stated(other) else (other, one)


def loaded(tx: Transaction, pairs: Sequence[Sequence[int]]) -> list[tuple[Fact, Fact]]:
    by_num = {fact.num: fact for fact in load_facts(tx, list(set[int]().union(*pairs)))}
    return [(by_num[one], by_num[other]) for one, other in pairs]


def save(tx: Transaction, found: Sequence[ChangedValue]) -> None:
    for older, newer, _ in found:
        for one, other in (older, newer), (newer, older):
            if not tx.has(changed_values, fact_num=one.num, other_num=other.num):
                tx.insert(changed_values, fact_num=one.num, other_num=other.num)


def stored_in(tx: Transaction, scope: Scope, most: int) -> list[ChangedValue]:
    """The stored pairs that still stand, the latest first."""
    one, other = ends = changed_values.c["fact_num", "other_num"]
    in_scope = select(facts.c.num).where(covered(scope, by_key=True))
    found = select(*ends).where(
        one > other, *(in_scope.where(facts.c.num == n).exists() for n in ends)
    )
    return standing(tx, loaded(tx, tx.rows(found.order_by(one.desc()).limit(most))))


def _is_a_statement(fact: Fact) -> bool:
    return not (fact.retired or fact.fact_type is FactType.QUESTION or PACKET_TAG in fact.tags)


def _unspoken_subjects(fact: Fact, other: Fact) -> bool:
    """Whether it is about an entity or a document's section that neither its own text nor the other
    fact names, as "Listens on port 9200" may be."""
    text, theirs = fact.content.casefold(), other.content.casefold()
    names = (name.casefold() for name in fact.entities.keys() - other.entities.keys())
    is_section = "#" in (fact.source or "") and ".md#" in (fact.source or "").lower()
    in_another_section = is_section and fact.source != other.source
    return in_another_section or any(name not in text and name not in theirs for name in names)
