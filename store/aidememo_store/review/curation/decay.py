"""Facts that no agent has been told for a while rank a little lower, a step a day at most."""

import json
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select, func, select, update

from aidememo_store.base.times import DAY
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.filters import Scope
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.reads.tables import retrievals
from aidememo_store.review.curation.dismissing import dismissed
from aidememo_store.review.curation.scope import covered
from aidememo_store.review.curation.tables import passes
from aidememo_store.review.curation.values import UNUSED_AFTER, Finding

_LAST_STEP = 10
_STEPS = func.coalesce(facts.c.decay, 0)


def _retrieved_after(moment: int) -> ColumnElement[bool]:
    told = retrievals.c.fact_num == facts.c.num, retrievals.c.at > moment
    return select(retrievals.c.fact_num).where(*told).exists()


def select_unused(scope: Scope, now: int) -> Select[*tuple[Any, ...]]:
    """Select the facts that have for a while been neither written, changed nor retrieved."""
    since = now - UNUSED_AFTER
    return select(facts.c.num).where(
        covered(scope),
        facts.c.pinned.is_(False),
        facts.c.updated_at <= since,
        ~_retrieved_after(since),
    )


def due(tx: Transaction, scope: Scope) -> list[int]:
    nums = set(tx.column(select_unused(scope, tx.now).where(_STEPS < _LAST_STEP)))
    # By fact, because actors see different facts, and a pass may cover only the capsules.
    today = changes.c.seq == passes.c.num, changes.c.at > tx.now - DAY, passes.c.undone.is_(False)
    for decayed in tx.column(select(passes.c.decayed).where(*today)):
        nums.difference_update(json.loads(decayed))
    return sorted(nums.difference(*dismissed(tx, scope, Finding.DECAYED)))


def step(tx: Transaction, nums: Sequence[int]) -> None:
    chosen = among(facts.c.num, "nums")
    tx.run(update(facts).where(chosen).values(decay=_STEPS + 1), nums=listed(nums))


def step_back(tx: Transaction, nums: Sequence[int], taken_at: int) -> list[int]:
    """Undo a step of decay. Returns the facts that still had it, since a retrieval clears it."""
    chosen = among(facts.c.num, "nums")
    still = select(facts.c.num).where(chosen, facts.c.decay > 0, ~_retrieved_after(taken_at))
    left = tx.column(still, nums=listed(nums))
    lower = func.nullif(facts.c.decay - 1, 0)
    tx.run(update(facts).where(chosen).values(decay=lower), nums=listed(left))
    return left


def step_again(tx: Transaction, nums: Sequence[int], taken_at: int) -> list[int]:
    """The opposite of `step_back`."""
    chosen = among(facts.c.num, "nums"), _STEPS < _LAST_STEP, ~_retrieved_after(taken_at)
    step(tx, unused := tx.column(select(facts.c.num).where(*chosen), nums=listed(nums)))
    return unused
