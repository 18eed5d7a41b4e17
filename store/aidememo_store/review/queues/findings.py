"""Curation's findings, as lists to settle."""

from sqlalchemy import select

from aidememo_store.base.caller import Caller
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.filters import Scope
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.tables import facts, is_voted
from aidememo_store.memory.facts.values import PROVEN
from aidememo_store.review.curation.dismissing import dismissed
from aidememo_store.review.curation.lists import read_lists
from aidememo_store.review.curation.scope import covered, scope_of
from aidememo_store.review.curation.values import COUNTED, Finding
from aidememo_store.review.queues.values import FINDINGS, Queue, ReviewItem, Waiting


def read_findings(tx: Transaction, caller: Caller, limit: int) -> Waiting:
    scope, found = scope_of(tx, caller), Waiting({}, {}, tx.last_seq())
    report = read_lists(tx, scope, limit)
    for queue, finding in FINDINGS.items():
        found.counts[queue] = report.counts[finding]
        found.items[queue] = [
            ReviewItem(
                queue, one.fact, other=one.other, difference=one.difference, obstacle=one.obstacle
            )
            for one in report.items[finding]
        ]
    proven = _worth_pinning(tx, scope, max(limit, COUNTED))
    found.counts[Queue.PROVEN] = len(proven)
    found.items[Queue.PROVEN] = [
        ReviewItem(Queue.PROVEN, f) for f in load_facts(tx, proven[:limit])
    ]
    return found


def _worth_pinning(tx: Transaction, scope: Scope, most: int) -> list[int]:
    """The facts that are proven and not pinned. The rest of what has helped needs no decision."""
    set_aside, score = dismissed(tx, scope, Finding.PROMOTED), facts.c.effectiveness
    nums = tx.column(
        select(facts.c.num)
        .where(is_voted, covered(scope, by_key=True), score >= PROVEN, facts.c.pinned.is_(False))
        .order_by(score.desc(), facts.c.num.desc())
        .limit(most + len(set_aside))
    )
    return [num for num in nums if (num,) not in set_aside][:most]
