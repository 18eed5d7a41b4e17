"""The vectors. One that is missing or out of date is no fault: the embedder gets to it."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import select

from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.tables import facts
from aidememo_store.search.meaning.model import Model
from aidememo_store.search.meaning.service import Meaning
from aidememo_store.search.meaning.tables import vectors
from aidememo_store.search.meaning.vectors import texts
from aidememo_store.upkeep.integrity.pages import in_pages

_SAMPLE = 2000
# Quantised weights give a text a slightly different vector in each batch.
_SAME_TEXT = 0.95
_PEAK = 127


def wrong_vectors(meaning: Meaning, tx: Transaction) -> list[int]:
    """The facts with wrong vectors. A large store is done whole only if a sample is bad."""
    of_its_fact = vectors.c.fact_num == facts.c.num
    needed = select(facts.c.num).where(of_its_fact, facts.c.purged_at.is_(None))
    wrong = set(tx.column(select(vectors.c.fact_num).where(~needed.exists())))
    usable = vectors.c.digest == facts.c.digest, vectors.c.model == meaning.model_name
    nums = sorted(tx.column(needed.where(*usable)))
    if nums and (model := meaning.at_hand()):
        size = model.embed([""]).shape[1]
        wrong.update(num for page in in_pages(nums) for num in _misshapen(tx, page, size))
        nums = [num for num in nums if num not in wrong]
        step = max(-(-len(nums) // _SAMPLE), 1)
        if (found := _of_other_texts(tx, nums[::step], model)) and step > 1:
            found = [num for page in in_pages(nums) for num in _of_other_texts(tx, page, model)]
        wrong.update(found)
    return sorted(wrong)


def drop_vectors(tx: Transaction, nums: Sequence[int]) -> None:
    tx.delete_among(vectors.c.fact_num, nums)


def _stored(tx: Transaction, nums: Sequence[int]) -> dict[int, np.ndarray]:
    rows = tx.select_among(vectors.c.fact_num, nums, "fact_num", "vector")
    return {num: np.frombuffer(vector, np.int8) for num, vector in rows}


def _misshapen(tx: Transaction, nums: Sequence[int], size: int) -> list[int]:
    stored = _stored(tx, nums).items()
    return [num for num, one in stored if len(one) != size or np.abs(one).max() not in (0, _PEAK)]


def _of_other_texts(tx: Transaction, nums: Sequence[int], model: Model) -> list[int]:
    stored, rows = _stored(tx, nums), texts(tx, nums)
    fresh = model.embed([text for _, _, text in rows]) if rows else ()
    return [
        num
        for (num, *_), vector in zip(rows, fresh, strict=True)
        if stored[num] @ vector < _SAME_TEXT * np.linalg.norm(stored[num])
        or stored[num].any() != vector.any()
    ]
