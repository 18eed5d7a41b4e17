"""A dismissed item stays off its list until one of its facts is reworded or voted on."""

from collections.abc import Sequence
from hashlib import blake2b

from sqlalchemy import select

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.filters import Scope, condition
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.facts.values import Fact
from aidememo_store.review.curation.tables import dismissals
from aidememo_store.review.curation.values import Finding


def _state(seen: Sequence[Fact]) -> str:
    parts = sorted((fact.content, fact.title or "", fact.helpful, fact.harmful) for fact in seen)
    return blake2b(ascii(parts).encode(), digest_size=8).hexdigest()


def _row(finding: Finding, seen: Sequence[Fact]) -> dict[str, object]:
    fact, *others = sorted(seen, key=lambda one: one.id)
    return {
        "fact_num": fact.num,
        "finding": finding.value,
        "other_id": others[0].id if others else "",
        "state": _state(seen),
    }


def is_dismissed(tx: Transaction, finding: Finding, seen: Sequence[Fact]) -> bool:
    return tx.has(dismissals, **_row(finding, seen))


def dismiss(tx: Transaction, caller: Caller, finding: Finding, seen: Sequence[Fact]) -> None:
    if not is_dismissed(tx, finding, seen):
        num = tx.log(caller.in_source(seen[0].source_id), ChangeKind.REVIEW, ChangeAction.DISMISS)
        tx.insert(dismissals, num=num, **_row(finding, seen))


def dismissed(tx: Transaction, scope: Scope, finding: Finding) -> set[tuple[int, ...]]:
    """The items that are off a list, each as the sorted numbers of its facts."""
    other = facts.alias()
    rows = tx.rows(
        select(dismissals.c.state, facts.c.num, other.c.num)
        .join_from(dismissals, facts)
        .outerjoin(other, other.c.id == dismissals.c.other_id)
        .where(dismissals.c.finding == finding.value, condition(scope, by_key=True))
    )
    items = [(state, tuple(sorted(filter(None, nums)))) for state, *nums in rows]
    named = load_facts(tx, list({num for _, nums in items for num in nums}))
    by_num = {fact.num: fact for fact in named}
    return {nums for state, nums in items if state == _state([by_num[num] for num in nums])}
