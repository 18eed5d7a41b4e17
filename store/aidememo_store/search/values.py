from dataclasses import dataclass, field
from typing import NamedTuple

from aidememo_store.facts.values import Fact


class Hit(NamedTuple):
    fact: Fact
    score: float
    rank: int
    """From 1."""


@dataclass(slots=True)
class Found:
    hits: list[Hit]
    total: int
    """How many facts match, whatever the limit."""
    terms: list[str]
    """The index terms that were looked for, for highlighting."""
    notices: list[str] = field(default_factory=list)


class Selection(NamedTuple):
    """Every fact that holds some words. No ranking signal has a say in who belongs."""

    nums: list[int]
    """Oldest first."""
    scores: list[float]
    """Of each, by its keywords."""
    partial: int
    """How many other facts hold only some of the words."""
