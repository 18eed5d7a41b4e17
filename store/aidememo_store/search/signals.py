"""The columns that ranking reads of each fact, and the weight that they give it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ClauseElement, ColumnElement, Integer, cast, func, select

from aidememo_store.caller import View
from aidememo_store.db.statements import among, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.tables import facts
from aidememo_store.facts.types import FactType
from aidememo_store.facts.values import DEFAULT_CONFIDENCE, DEFAULT_RELEVANCE
from aidememo_store.scopes.visibility import visible
from aidememo_store.times import HOUR

Integers = NDArray[np.int64]

# SQL names a type by where it starts in this text, which is much quicker than a CASE.
_TYPE_LIST = " ".join(FactType)
_TYPE_AT = [FactType(word) for word in _TYPE_LIST.split() for _ in f" {word}"]
# Gentle, so that they decide between close matches and never bury a better one.
_TYPE_WEIGHTS = np.array([kind.weight**0.2 for kind in _TYPE_AT], np.float32)
_DECAYS = np.array([kind.decays for kind in _TYPE_AT])
_CONFIDENCE_SLOPE, _RELEVANCE_SLOPE = 0.2, 0.8
_LOST_WITH_AGE, _AGE_HOURS = 0.1, 90 * 24
_QUESTION_WEIGHT = 0.7
_STEPS = 128


def _hundredths(column: ColumnElement[float]) -> ColumnElement[int]:
    return cast(column * 100 + 0.5, Integer)


_ASKS = cast(func.substr(facts.c.content, -1) == "?", Integer)
_TYPE = func.instr(_TYPE_LIST, facts.c.fact_type)
COLUMNS: dict[str, ColumnElement[Any]] = {
    "num": facts.c.num,
    "length": facts.c.term_count,
    "session": func.coalesce(facts.c.session_num, 0),
    "hour": facts.c.time // HOUR,
    # Four small numbers in one, because each column costs as much to load as another.
    "traits": ((_TYPE * 2 + _ASKS) * _STEPS + _hundredths(facts.c.confidence)) * _STEPS
    + _hundredths(facts.c.relevance),
}
ROW = {name: place for place, name in enumerate(COLUMNS)}


def integers(text: str | None) -> Integers:
    """SQL hands over a column as one string, which is far quicker than a tuple for each row."""
    return np.fromstring(text or "", np.int64, sep=",")


@prepared
def _signals(view: View, some: bool) -> ClauseElement:
    statement = select(*map(func.group_concat, COLUMNS.values()))
    statement = statement.where(visible(facts, view, by_key=some))
    return statement.where(among(facts.c.num, "nums")) if some else statement


def load_signals(tx: Transaction, view: View, nums: str | None = None) -> Integers:
    """A row for each of `COLUMNS`, and a column for each visible fact, oldest first."""
    texts = tx.rows(_signals(view, nums is not None), nums=nums)[0]
    block: Integers = np.stack([integers(text) for text in texts])
    return block[:, block[0].argsort(kind="stable")]


def weigh(block: Integers, now: int) -> NDArray[np.float32]:
    rest, relevance = np.divmod(block[ROW["traits"]], _STEPS)
    rest, confidence = np.divmod(rest, _STEPS)
    kind, asks = np.divmod(rest, 2)
    age = np.maximum(now // HOUR - block[ROW["hour"]], 0)
    weights: NDArray[np.float32] = (
        np.where(asks, _QUESTION_WEIGHT, _TYPE_WEIGHTS[kind])
        * (1 + _CONFIDENCE_SLOPE * (confidence / 100 - DEFAULT_CONFIDENCE))
        * (1 + _RELEVANCE_SLOPE * (relevance / 100 - DEFAULT_RELEVANCE))
        * (1 + _LOST_WITH_AGE * _DECAYS[kind] * np.expm1(-age / _AGE_HOURS))
    ).astype(np.float32)
    return weights
