"""What goes into and comes out of an aggregate. A front end shows it as it is."""

from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

from aidememo_store.memory.facts.values import Fact

SECONDS = "seconds"
"""The unit of every duration."""


class Op(StrEnum):
    COUNT = "count"
    ENUMERATE = "enumerate"
    BY_ENTITY = "by_entity"
    SUM_CURRENCY = "sum_currency"
    SUM_DURATION = "sum_duration"
    COUNT_DISTINCT_DATES = "count_distinct_dates"
    TIMELINE = "timeline"

    @property
    def sums(self) -> bool:
        return self in (Op.SUM_CURRENCY, Op.SUM_DURATION)

    @property
    def reads_dates(self) -> bool:
        return self in (Op.COUNT_DISTINCT_DATES, Op.TIMELINE)


class Grouping(StrEnum):
    ENTITY = "entity"
    TYPE = "type"
    ACTOR = "actor"
    SESSION = "session"
    DAY = "day"
    WEEK = "week"
    MONTH = "month"

    @property
    def by_time(self) -> bool:
        return self in (Grouping.DAY, Grouping.WEEK, Grouping.MONTH)


class Total(NamedTuple):
    """The sum in one unit. Currencies are never converted."""

    unit: str
    """An ISO currency code, or `SECONDS`."""
    value: Decimal
    display: str
    with_repeats: Decimal
    """The sum if the likely repeats are separate events after all."""
    display_with_repeats: str
    mentions: int
    samples: list[str]

    def in_time_units(self) -> dict[str, Decimal]:
        """A duration in seconds, minutes, hours, days and weeks."""
        sizes = {SECONDS: 1, "minutes": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}
        return {name: self.value / size for name, size in sizes.items()}


class Figure(NamedTuple):
    """One bar."""

    label: str
    value: Decimal
    display: str
    unit: str
    """A currency code, `SECONDS`, `events` or `dates`."""
    share: float
    """The bar's length, from 0 to 1, against the largest figure of the same unit."""
    fact_ids: list[str]
    """Every fact behind it, whatever the limit."""
    key: str
    """What the group has in common. It differs from the label for a session, where it is the id."""
    fact_types: list[str]
    best_score: float


class Mention(NamedTuple):
    """An amount or a date that a fact states; in a count, the fact itself."""

    fact: Fact
    text: str
    """As written. Empty in a count, and where the date is the fact's own time."""
    display: str
    counted: bool
    reason: str
    """Why it is not counted; empty when it is."""
    when: str
    """RFC 3339 in the store's zone: the date that was read, else the time of the event."""
    score: float
    value: Decimal | None
    """In a sum, the exact amount, unless it is ambiguous."""
    unit: str


@dataclass(frozen=True, slots=True)
class Aggregation:
    op: Op
    headline: str
    terms: list[str]
    """The words that selected the facts. With none, every fact was selected."""
    matched: int
    """Facts that match, less those excluded."""
    partial: int
    """Other facts that hold only some of the terms."""
    counted: int
    """Events, amounts or dates that count."""
    totals: list[Total]
    """Of a sum, by unit."""
    group_by: Grouping | None
    """What the figures are grouped by; None for one figure per currency."""
    figures: list[Figure]
    dates: list[str]
    """The earliest `limit` distinct dates."""
    distinct_dates: int
    mentions: list[Mention]
    """The first `limit`. Excluded facts and likely repeats keep their place, uncounted."""
    mention_count: int
    ambiguous: list[Mention]
    """The first `limit`."""
    ambiguous_count: int
    likely_repeats: int
    near: list[Fact]
    """When few facts match: the closest of those that hold only some of the terms."""
    denied: list[Fact]
    """A few of those that were left out for saying that it did not happen."""
    denied_count: int
    zone: str
    notices: list[str]
