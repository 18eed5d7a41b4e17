"""Finds the capsules that a new one would repeat."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import select

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.redaction import is_redacted
from aidememo_store.base.text import lines_in, quoted
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.audience import reaches
from aidememo_store.memory.facts.columns import titled
from aidememo_store.memory.facts.drafts import CheckedDraft
from aidememo_store.memory.facts.filters import condition, resolve_filter
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.facts.values import FactFilter
from aidememo_store.review.capsules.values import DEFAULT_KIND
from aidememo_store.review.curation.likeness import is_near_duplicate, judge, thresholds_for
from aidememo_store.review.curation.neighbours import unit
from aidememo_store.review.curation.wording import Wording
from aidememo_store.search.meaning import vectors
from aidememo_store.search.meaning.service import Meaning

_WAYS_OUT = "amend it with supersedes, or use force"
_NOTICES = 3


class StoredCapsule(NamedTuple):
    num: int
    id: str
    title: str
    kind: str | None
    content: str


def comparable_capsules(tx: Transaction, new: CheckedDraft) -> list[StoredCapsule]:
    """The live capsules that could stand in for a new one: its writer and readers see them."""
    scope = resolve_filter(tx, new.writer.view.own, FactFilter(capsules=True))
    rows = tx.rows(
        select(facts.c.readers, *facts.c[StoredCapsule._fields])
        .where(condition(scope), facts.c.source_id.concat("") == (new.writer.source_id or ""))
        .where(facts.c.user_id.is_not_distinct_from(new.user_id))
        .order_by(facts.c.num.desc())
    )
    return [
        StoredCapsule(*row) for readers, *row in rows if reaches(lines_in(readers), new.readers)
    ]


def refuse_repeat(
    tx: Transaction, meaning: Meaning, new: CheckedDraft, rivals: Sequence[StoredCapsule]
) -> list[str]:
    """Refuse a capsule that repeats another. Returns notices of those that are only close."""
    for rival in rivals:
        if rival.title.casefold() == (new.title or "").casefold() and not is_redacted(new.title):
            raise InvalidInput(f"capsule {rival.id} already has this title; {_WAYS_OUT}")
    body, at_least, notices = Wording(new.content), thresholds_for(meaning.model_name), []
    for rival, cosine in _nearby(tx, meaning, new, rivals, at_least.candidate):
        other, named = Wording(rival.content), f"capsule {rival.id}, {quoted(rival.title)}"
        is_same_kind = (rival.kind or DEFAULT_KIND) == new.kind
        may_repeat = is_same_kind and not is_redacted(new.content)
        if may_repeat and is_near_duplicate(body, other, cosine, at_least):
            raise InvalidInput(f"this repeats {named}; {_WAYS_OUT}")
        finding, differs = judge(body, other, cosine, at_least)
        if finding:
            notices.append(f"It is close to {named}: {differs.phrase}.")
    return notices[:_NOTICES]


def _nearby(
    tx: Transaction,
    meaning: Meaning,
    new: CheckedDraft,
    rivals: Sequence[StoredCapsule],
    at_least: float,
) -> Iterator[tuple[StoredCapsule, float | None]]:
    """Those close enough in meaning or in words to be worth reading."""
    cosines: dict[int, float] = {}
    if rivals and (model := meaning.at_hand()):
        nums = [rival.num for rival in rivals]
        [ours] = model.embed([titled(new.title, new.content)])
        for _, num, vector in vectors.of_facts(tx, new.writer.view, meaning.model_name, nums):
            cosines[num] = float(unit(np.frombuffer(vector, np.int8)[None])[0] @ ours)
    words = set(new.content.lower().split())
    for rival in rivals:
        shared = len(words.intersection(rival.content.lower().split()))
        if cosines.get(rival.num, 0) >= at_least or 3 * shared >= len(words):
            yield rival, cosines.get(rival.num)
