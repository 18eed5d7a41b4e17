from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from aidememo_store.memory.facts.values import Fact

_SHARE_OF_THE_BEST = 0.3


class Match(StrEnum):
    """Why a fact is a hit."""

    ID = "id"
    EXACT = "exact"
    """It holds every word."""
    PARTIAL = "partial"
    """It holds some words, or is from the date that was named."""
    MEANING = "meaning"
    NEAR = "near"
    """It only stands next to a match in its session."""
    NEWER = "newer"
    """It gives a newer value than the next hit."""


class Hit(NamedTuple):
    fact: Fact
    score: float
    rank: int
    """From 1."""
    match: Match
    reasons: dict[str, float] | None = None
    """On request: the parts that add up to the score."""

    @property
    def explanation(self) -> str:
        return "; ".join(f"{label} {share:+.1f}" for label, share in (self.reasons or {}).items())


def strong_hits(hits: list[Hit]) -> list[Hit]:
    """Those that are worth telling unasked: not far below the best, and no mere neighbours."""
    least = max((hit.score for hit in hits), default=0) * _SHARE_OF_THE_BEST
    return [hit for hit in hits if hit.score >= least and hit.match is not Match.NEAR]


@dataclass(slots=True)
class SearchResult:
    hits: list[Hit] = field(default_factory=list)
    total: int = 0
    """How many hits there are, whatever the limit."""
    terms: list[str] = field(default_factory=list)
    """The index terms that were looked for."""
    notices: list[str] = field(default_factory=list)
    corrections: dict[str, str] = field(default_factory=dict)
    """Each typo, and what it was read as."""
    by_meaning: bool = False


class Similar(NamedTuple):
    hits: list[Hit]
    closest: Hit | None
    """The first, if it is close enough to mention."""

    @property
    def facts(self) -> list[Fact]:
        return [hit.fact for hit in self.hits]


class MatchingFacts(NamedTuple):
    """Every fact that holds some words. No ranking signal has a say in who belongs."""

    nums: list[int]
    """Oldest first."""
    scores: list[float]
    """Of each, by its keywords."""
    partial: int
    """How many other facts hold only some of the words."""
