"""Remembers which facts have been compared, and the pairs that came of it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, delete, select, update

from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.filters import Scope
from aidememo_store.memory.facts.tables import facts
from aidememo_store.review.curation.scope import covered
from aidememo_store.review.curation.tables import marks, pairs
from aidememo_store.review.curation.values import Difference, Finding
from aidememo_store.review.curation.wording import Wording
from aidememo_store.search.meaning import vectors

Circle = tuple[str, str | None, str | None]
"""Source, user and readers. Whoever sees one fact of a circle sees them all."""


class ComparisonKeys(NamedTuple):
    """Facts that share one of these are compared, with or without vectors."""

    words: int
    subject: int
    template: int
    opening: int


@dataclass(slots=True)
class ComparedFact:
    num: int
    digest: int
    circle: Circle
    fact_type: str
    kind: str | None
    keys: ComparisonKeys
    is_new: bool
    is_due: bool
    """To be compared in this pass."""


class Pair(NamedTuple):
    older: int
    newer: int
    finding: Finding
    difference: Difference
    cosine: float | None


def keys_of(circle: Circle, fact_type: str, text: Wording) -> ComparisonKeys:
    # A negation may change the inferred type, so the subject's key leaves that out.
    words, template, opening = ((fact_type, p) for p in (text.words, text.template, text.opening))
    parts = words, text.subject, template, opening
    hashes = (blake2b(repr((circle, part)).encode(), digest_size=8) for part in parts)
    return ComparisonKeys._make(int.from_bytes(one.digest(), signed=True) for one in hashes)


def mark_holds() -> ColumnElement[bool]:
    return and_(
        marks.c.fact_num == facts.c.num,
        marks.c.digest == facts.c.digest,
        marks.c.fact_type == facts.c.fact_type,
        marks.c.kind.is_not_distinct_from(facts.c.kind),
    )


def outdated(tx: Transaction, scope: Scope, model: str) -> list[int]:
    """The marked facts that have since been changed, retired or embedded."""
    marked = select(facts.c.num).where(
        marks.c.fact_num == facts.c.num, visible(facts, scope.view, by_key=True)
    )
    nums = set(tx.column(marked.where(~(mark_holds() & covered(scope, by_key=True)))))
    if model:
        without = set(tx.column(marked.where(marks.c.model.is_distinct_from(model))))
        nums |= without.difference(vectors.lacking(tx, model, without))
    return sorted(nums)


def forget(tx: Transaction, nums: Sequence[int]) -> None:
    given = listed(nums)
    for one, other in (pairs.c.older, pairs.c.newer), (pairs.c.newer, pairs.c.older):
        partners = marks.c.fact_num.in_(select(other).where(among(one, "nums")))
        tx.run(update(marks).where(partners).values(lost_a_pair=True), nums=given)
        tx.run(delete(pairs).where(among(one, "nums")), nums=given)
    tx.run(delete(marks).where(among(marks.c.fact_num, "nums")), nums=given)


def due(tx: Transaction, scope: Scope) -> list[int]:
    done = select(marks.c.fact_num).where(mark_holds(), marks.c.lost_a_pair.is_(False))
    return tx.column(select(facts.c.num).where(covered(scope), ~done.exists()))


def save(
    tx: Transaction, compared: Sequence[ComparedFact], model: str, embedded: Collection[int]
) -> None:
    again = listed(member.num for member in compared if not member.is_new)
    chosen = among(marks.c.fact_num, "nums")
    tx.run(update(marks).where(chosen).values(lost_a_pair=False), nums=again)
    names = "fact_num", "digest", "fact_type", "kind", "model", *ComparisonKeys._fields
    rows = [
        (m.num, m.digest, m.fact_type, m.kind, model if m.num in embedded else None, *m.keys)
        for m in compared
        if m.is_new
    ]
    tx.insert_rows(marks, names, rows, lost_a_pair=False)


def save_pairs(tx: Transaction, found: Sequence[Pair], in_series: Collection[int]) -> None:
    """Store new pairs, and drop the contradictions of facts that have turned out to be a series."""
    by_number = pairs.c.difference == Difference.NUMBER.value
    tx.run(delete(pairs).where(by_number, among(pairs.c.older, "nums")), nums=listed(in_series))
    stored = select(pairs.c.older, pairs.c.newer).where(among(pairs.c.older, "nums"))
    known = set(map(tuple, tx.rows(stored, nums=listed({pair.older for pair in found}))))
    new = [pair for pair in found if (pair.older, pair.newer) not in known]
    tx.insert_rows(pairs, Pair._fields, new)
