"""The columns that ranking reads of each fact, and the weight that they give it."""

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ClauseElement, ColumnElement, Integer, case, cast, func, select

from aidememo_store.base.caller import all_of
from aidememo_store.base.times import HOUR
from aidememo_store.db.functions import Joined, Position, Truncated
from aidememo_store.db.statements import among, prepared
from aidememo_store.db.tables import Int64
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.filters import Scope, condition
from aidememo_store.memory.facts.tables import facts, is_voted
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import DEFAULT_CONFIDENCE, DEFAULT_RELEVANCE, DISCREDITED

Integers = NDArray[np.int64]

# SQL names a type by where it starts in this text, which is much quicker than a CASE.
_TYPE_LIST = " ".join(FactType)
_TYPE_AT = [FactType(word) for word in _TYPE_LIST.split() for _ in f" {word}"]
# Gentle, so that they decide between close matches and never bury a better one.
_CONFIDENCE_SLOPE, _RELEVANCE_SLOPE = 0.2, 0.8
_LOST_WITH_AGE, _AGE_HOURS = 0.05, 90 * 24
# Most types are inferred from a word or two, so they only settle near ties.
_TYPE_POWER = 0.05
# A fact of up to so many terms that ends in "?" only asks. A longer one also tells something.
_LOST_BY_ASKING, _ONLY_ASKS = 0.3, 8
# Harm counts for more: a fact that makes runs fail should give way to a weaker match.
_HELP_SLOPE, _HARM_SLOPE = 0.25, 0.8
_LOST_BY_DECAY = 0.1
_STEPS = 128
_TRAIT_VALUES = 2 * _STEPS**3


def _hundredths(column: ColumnElement[float]) -> ColumnElement[int]:
    return Truncated(column * 100 + 0.5)


_ASKS = cast(facts.c.content.like("%?"), Integer)
_TYPE = Position(_TYPE_LIST, facts.c.fact_type)
# Several small numbers travel as one, because each column costs as much to load as another.
_TRAITS = (
    _hundredths(facts.c.relevance)
    + _hundredths(facts.c.confidence) * _STEPS
    + _ASKS * _STEPS**2
    + _TYPE * (2 * _STEPS**2)
)
# Effectiveness in hundredths, then decay. Few facts have either, and SQL lists only those.
_DECAYS, _STANDINGS = 16, 4096
_STANDING = case(
    (
        is_voted | facts.c.decay.is_not(None),
        cast(facts.c.num, Int64) * _STANDINGS
        + (_hundredths(func.coalesce(facts.c.effectiveness, 0) + 1) * _DECAYS)
        + func.coalesce(facts.c.decay, 0),
    )
)
_NEUTRAL = 100 * _DECAYS
DISCREDITED_STANDING = round(DISCREDITED * 100) * _DECAYS + _DECAYS - 1
COLUMNS = ("num", "session", "hour", "length", "traits", "current", "standing")
ROW = {name: place for place, name in enumerate(COLUMNS)}


def integers(text: str | None) -> Integers:
    """Parse a column that SQL joined into one string, which is far quicker than row by row."""
    return np.fromstring(text or "", np.int64, sep=",")


@prepared
def _signals(current: Scope, some: bool) -> ClauseElement:
    # The WHERE below has the view, which need not be tested twice for each row.
    is_current = cast(condition(current._replace(view=all_of(None))), Integer)
    rest = (cast(facts.c.term_count, Int64) * _TRAIT_VALUES + _TRAITS) * 2 + is_current
    columns = facts.c.num, func.coalesce(facts.c.session_num, 0), facts.c.time // HOUR, rest
    statement = select(*map(Joined, (*columns, _STANDING)))
    statement = statement.where(visible(facts, current.view, by_key=some))
    return statement.where(among(facts.c.num, "nums")) if some else statement


def load_signals(tx: Transaction, current: Scope, nums: str | None = None) -> Integers:
    """A row for each of `COLUMNS`, and a column for each visible fact, oldest first. `current` is
    the default filter, which is read here to spare nearly every search a scan of its own."""
    *plain, rest, few = map(integers, tx.rows(_signals(current, nums is not None), nums=nums)[0])
    block: Integers = np.array([*plain, *np.divmod(rest >> 1, _TRAIT_VALUES), rest & 1, rest & 0])
    in_order: Integers = block.take(block[0].argsort(kind="stable"), axis=1)
    if len(few):
        voted, standing = np.divmod(few, _STANDINGS)
        in_order[ROW["standing"], in_order[0].searchsorted(voted)] = standing - _NEUTRAL
    return in_order


# Looked up rather than worked out, since a single new fact would pay for a dozen array steps.
_BY_HUNDREDTHS = np.arange(_STEPS) / 100
_BY_TRUST = np.outer(
    1 + _CONFIDENCE_SLOPE * (_BY_HUNDREDTHS - DEFAULT_CONFIDENCE),
    1 + _RELEVANCE_SLOPE * (_BY_HUNDREDTHS - DEFAULT_RELEVANCE),
).ravel()
_BY_KIND = np.array([(kind.weight**_TYPE_POWER, 1) for kind in _TYPE_AT]).ravel()
_LOSS_BY_KIND = np.repeat([_LOST_WITH_AGE * kind.decays for kind in _TYPE_AT], 2)


def weigh(block: Integers, now: int) -> NDArray[np.float32]:
    kind, trust = np.divmod(block[ROW["traits"]], _STEPS**2)
    lost = np.expm1(np.minimum(block[ROW["hour"]] - now // HOUR, 0) / _AGE_HOURS)
    weights = _BY_KIND[kind] * _BY_TRUST[trust] * (1 + _LOSS_BY_KIND[kind] * lost)
    weights *= 1 - (kind & 1) * _LOST_BY_ASKING * shortness(block[ROW["length"]], _ONLY_ASKS)
    if (standing := block[ROW["standing"]]).any():
        weights *= weigh_standing(standing)
    return np.asarray(weights, np.float32)


def shortness(lengths: Integers, short: int) -> NDArray[np.float32]:
    """1 for a fact of up to `short` terms, a half for one of twice as many, and so on."""
    return np.float32(short) / np.maximum(lengths, short).astype(np.float32)


def weigh_trust(traits: Integers, standing: Integers) -> NDArray[np.float64]:
    """The part of the weight that comes of confidence, feedback, votes and decay."""
    weights: NDArray[np.float64] = _BY_TRUST[traits % _STEPS**2] * weigh_standing(standing)
    return weights


def weigh_standing(standing: Integers) -> NDArray[np.float64]:
    hundredths, decay = np.divmod(standing, _DECAYS)
    slope = np.where(hundredths < 0, _HARM_SLOPE, _HELP_SLOPE)
    weights: NDArray[np.float64] = (1 + slope * hundredths / 100) * (
        1 - _LOST_BY_DECAY * decay / 10
    )
    return weights
