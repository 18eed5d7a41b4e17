"""The vectors. One that is missing or out of date is no fault: the embedder gets to it."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import select

from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.tables import facts
from aidememo_store.search.meaning.model import Model
from aidememo_store.search.meaning.pieces import cut
from aidememo_store.search.meaning.service import Meaning
from aidememo_store.search.meaning.tables import vectors
from aidememo_store.search.meaning.vectors import in_pieces, split, texts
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
    name, made_by = meaning.model_name, vectors.c.model
    usable = vectors.c.digest == facts.c.digest, (made_by == name) | (made_by == in_pieces(name))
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


def _misshapen(tx: Transaction, nums: Sequence[int], size: int) -> list[int]:
    rows = tx.select_among(vectors.c.fact_num, nums, "fact_num", "model", "vector")
    return [num for num, name, blob in rows if not _is_in_shape(name, *split(blob), size)]


def _is_in_shape(name: str, whole: bytes, pieces: bytes, size: int) -> bool:
    if len(whole) != size or len(pieces) % size or bool(pieces) != name.endswith(in_pieces("")):
        return False
    peaks = np.abs(np.frombuffer(whole + pieces, np.int8).reshape(-1, size)).max(axis=1)
    return set(peaks.tolist()) <= {0, _PEAK}


def _of_other_texts(tx: Transaction, nums: Sequence[int], model: Model) -> list[int]:
    """Compares the vector of each whole text, and that of a long one's last piece."""
    stored = {
        n: split(b) for n, b in tx.select_among(vectors.c.fact_num, nums, "fact_num", "vector")
    }
    checks = []
    for num, _, text in texts(tx, nums):
        whole, pieces = stored[num]
        checks.append((num, text, np.frombuffer(whole, np.int8)))
        if pieces:
            checks.append((num, cut(text)[-1], np.frombuffer(pieces[-len(whole) :], np.int8)))
    fresh = model.embed([text for _, text, _ in checks]) if checks else ()
    return [
        num
        for (num, _, held), vector in zip(checks, fresh, strict=True)
        if held @ vector < _SAME_TEXT * np.linalg.norm(held) or held.any() != vector.any()
    ]
