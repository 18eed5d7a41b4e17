"""Reads a report's lists from votes, retrievals and the stored pairs."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Select, func, select

from aidememo_store.db.transaction import Row, Transaction
from aidememo_store.memory.facts.filters import Scope
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.tables import facts, is_voted
from aidememo_store.memory.facts.values import FLAGGED
from aidememo_store.review.changed_values.pairs import by_last_statement, stored_in
from aidememo_store.review.curation.decay import select_unused
from aidememo_store.review.curation.dismissing import dismissed
from aidememo_store.review.curation.marks import mark_holds
from aidememo_store.review.curation.merging import Safeguards, best_first
from aidememo_store.review.curation.scope import covered
from aidememo_store.review.curation.tables import pairs
from aidememo_store.review.curation.values import (
    COUNTED,
    CurationItem,
    CurationReport,
    Difference,
    Finding,
)


def read_lists(tx: Transaction, scope: Scope, limit: int | None) -> CurationReport:
    report, most = CurationReport({}, {}), max(limit or 0, COUNTED)
    for finding in Finding:
        set_aside, width = dismissed(tx, scope, finding), 2 if finding.is_of_pairs else 1
        found = tx.rows(_select(finding, scope, tx.now).limit(most + len(set_aside)))
        rows = [row for row in found if tuple(row[:width]) not in set_aside][:most]
        if finding is Finding.CONTRADICTIONS:
            rows = _with_changed_values(tx, scope, rows, most)
        report.counts[finding] = len(rows)
        rows = rows[: finding.usual_length if limit is None else limit]
        report.items[finding] = (_pairs if finding.is_of_pairs else _singles)(tx, finding, rows)
    return report


def _with_changed_values(tx: Transaction, scope: Scope, rows: list[Row], most: int) -> list[Row]:
    """Changed values come first, since agents are being told both."""
    changed: list[Row] = [
        (a.num, b.num, differs, None) for a, b, differs in stored_in(tx, scope, most)
    ]
    known = {frozenset(row[:2]) for row in rows}
    return [*(row for row in changed if frozenset(row[:2]) not in known), *rows][:most]


def _select(finding: Finding, scope: Scope, now: int) -> Select[*tuple[Any, ...]]:
    if finding is Finding.DECAYED:
        return select_unused(scope, now).order_by(facts.c.time, facts.c.num)
    if finding.is_of_pairs:
        as_marked = select(facts.c.num).where(mark_holds(), covered(scope, by_key=True))
        return (
            select(*pairs.c["older", "newer", "difference", "cosine"])
            .where(pairs.c.finding == finding.value)
            .where(*(as_marked.where(facts.c.num == n).exists() for n in pairs.c["older", "newer"]))
            .order_by(pairs.c.difference != Difference.NONE.value)
            .order_by(func.coalesce(pairs.c.cosine, 1).desc(), pairs.c.newer.desc(), pairs.c.older)
        )
    score, voted = facts.c.effectiveness, select(facts.c.num)
    voted = voted.where(is_voted, covered(scope, by_key=True))
    if finding is Finding.PROMOTED:
        return voted.where(score > 0).order_by(score.desc(), facts.c.num.desc())
    return voted.where(score < FLAGGED).order_by(score, facts.c.num.desc())


def _singles(tx: Transaction, finding: Finding, rows: Sequence[Row]) -> list[CurationItem]:
    return [CurationItem(finding, fact) for fact in load_facts(tx, [num for num, *_ in rows])]


def _pairs(tx: Transaction, finding: Finding, rows: Sequence[Row]) -> list[CurationItem]:
    loaded = load_facts(tx, list({num for older, newer, *_ in rows for num in (older, newer)}))
    by_num, safeguards, items = {fact.num: fact for fact in loaded}, Safeguards(tx, loaded), []
    for older, newer, differs, cosine in rows:
        fact, other, obstacle = by_num[newer], by_num[older], None
        if finding is Finding.CONTRADICTIONS:
            other, fact = by_last_statement(tx, fact, other)
        if finding is Finding.DUPLICATES:
            fact, other = best_first((fact, other))
            obstacle = safeguards.obstacle(fact, other)
        items.append(CurationItem(finding, fact, other, Difference(differs), cosine, obstacle))
    return items
