"""What curation finds and does."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from aidememo_store.base.times import DAY
from aidememo_store.memory.facts.values import Fact

UNUSED_AFTER = 14 * DAY
COUNTED = 1000
"""A list is counted this far, so that a huge backlog stays quick."""


class Finding(StrEnum):
    """The lists of a report."""

    PROMOTED = "promoted"
    FLAGGED = "flagged"
    DUPLICATES = "consolidation_candidates"
    CONTRADICTIONS = "contradictions"
    DECAYED = "decayed"

    @property
    def is_of_pairs(self) -> bool:
        return self in (Finding.DUPLICATES, Finding.CONTRADICTIONS)

    @property
    def label(self) -> str:
        return self.name.lower()

    @property
    def usual_length(self) -> int:
        return {Finding.DUPLICATES: 25, Finding.CONTRADICTIONS: 20}.get(self, 10)


class Difference(StrEnum):
    """How the two facts of a pair differ."""

    NONE = "none"
    WORDING = "wording"
    NUMBER = "number"
    UNIT = "unit"
    NEGATION = "negation"
    OPPOSITE = "opposite"
    ORDER = "order"
    NAME = "name"
    GOTCHA = "gotcha"

    @property
    def phrase(self) -> str:
        return _PHRASES[self]


_PHRASES = {
    Difference.NONE: "the same words",
    Difference.WORDING: "worded differently",
    Difference.NUMBER: "a number differs",
    Difference.UNIT: "a unit differs",
    Difference.NEGATION: "one is negated",
    Difference.OPPOSITE: "opposite words",
    Difference.ORDER: "the order differs",
    Difference.NAME: "a name differs",
    Difference.GOTCHA: "a fact and a gotcha",
}


class CurationItem(NamedTuple):
    """One fact or pair on a list."""

    finding: Finding
    fact: Fact
    """Of duplicates, the one to keep. Of a contradiction, the newer."""
    other: Fact | None = None
    difference: Difference | None = None
    cosine: float | None = None
    obstacle: str | None = None
    """Why duplicates are not merged unless someone chooses to."""

    @property
    def facts(self) -> tuple[Fact, ...]:
        return (self.fact, self.other) if self.other else (self.fact,)

    @property
    def mergeable(self) -> bool:
        return self.finding is Finding.DUPLICATES and self.obstacle is None


@dataclass(slots=True)
class CurationReport:
    items: dict[Finding, list[CurationItem]]
    counts: dict[Finding, int]
    """Up to `COUNTED`, or the limit if that is higher."""
    notices: list[str] = field(default_factory=list)


class Compared(NamedTuple):
    facts: int
    """How many were new or had changed."""
    notices: list[str]


class FactMerge(NamedTuple):
    keeper: Fact
    loser: Fact


@dataclass(slots=True)
class CurationPass:
    """What one request changed, or would change."""

    merges: list[FactMerge] = field(default_factory=list)
    decayed: int = 0
    num: int | None = None
    """For `undo`. None if nothing was written."""


class Undone(NamedTuple):
    num: int
    restored: list[str]
    """The ids of the facts that are as they were before the merges."""
    refreshed: int
    """Facts whose decay went back a step."""
