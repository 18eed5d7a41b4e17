from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

from aidememo_store.base.text import plural
from aidememo_store.base.times import When

Span = Literal["month", "year"]

COUNTERS = "ships", "files_touched", "approvals", "rejections", "aborts", "ship_intents"
HIGHLIGHTS = 10
SHIPPED = "shipped: "
RECENT_DAYS = 14
REJECTIONS_TO_DEMOTE = 3
COMMIT, HELIX = "commit:", "helix:"
"""How the origins of these events begin."""


class EventKind(StrEnum):
    SHIP = "ship"
    SHIP_INTENT = "ship_intent"
    APPROVAL = "approval"
    REJECTION = "rejection"
    ABORT = "abort"


ANSWERS = EventKind.APPROVAL, EventKind.REJECTION
"""Only a person gives these."""


class PatternRule(StrEnum):
    TOOL = "tool"
    FILE = "file"
    RECURRING = "recurring"


class PatternState(StrEnum):
    ACTIVE = "active"
    DEMOTED = "demoted"
    ARCHIVED = "archived"


class EventReport(NamedTuple):
    """An event as someone tells it."""

    kind: str
    message: str | None = None
    tool: str | None = None
    files: Sequence[str] = ()
    files_count: int | None = None
    intent: str | None = None
    at: When | None = None
    key: str | None = None
    """A second report with this key adds nothing."""


class Event(NamedTuple):
    origin: str
    """Unique in its source, and the same in every store."""
    at: int
    kind: str
    actor_id: str | None = None
    message: str = ""
    tool: str = ""
    intent: str = ""
    files: Sequence[str] = ()
    files_count: int = 0
    session_id: str | None = None
    handoff_id: str | None = None
    began_at: int | None = None
    """When the work on a returned handoff began. A commit since then stands for it."""
    source_id: str = ""

    @property
    def about(self) -> str:
        return ": ".join(filter(None, (self.tool or self.intent, self.message)))


class RecordedEvent(NamedTuple):
    event: Event
    is_new: bool
    notices: list[str]


class ToolUse(NamedTuple):
    uses: int = 0
    approvals: int = 0

    def plus(self, other: "ToolUse") -> "ToolUse":
        return ToolUse(self.uses + other.uses, self.approvals + other.approvals)


@dataclass(slots=True)
class Digest:
    key: str
    """`2026-05-04`, `2026-05` or `2026`."""
    ships: int = 0
    files_touched: int = 0
    approvals: int = 0
    rejections: int = 0
    aborts: int = 0
    ship_intents: int = 0
    tools: dict[str, ToolUse] = field(default_factory=dict)
    timed_highlights: list[tuple[int, str]] = field(default_factory=list)

    @property
    def highlights(self) -> list[str]:
        return [text for _, text in self.timed_highlights]

    @property
    def events(self) -> int:
        return self.ships + self.approvals + self.rejections + self.aborts + self.ship_intents

    def include(self, other: "Digest") -> None:
        for name in COUNTERS:
            setattr(self, name, getattr(self, name) + getattr(other, name))
        for tool, use in other.tools.items():
            self.tools[tool] = self.tools.get(tool, ToolUse()).plus(use)
        both = self.timed_highlights + other.timed_highlights
        self.timed_highlights = sorted(both, key=lambda one: one[0])[:HIGHLIGHTS]


class Rollup(NamedTuple):
    digest: Digest
    days: int
    """With any activity."""
    final: bool
    """The month ended over 30 days ago, or the year is over."""


def rolled_up(key: str, days: Sequence[Digest]) -> Digest:
    """The sum of those days that lie in a month or a year."""
    total = Digest(key)
    for day in days:
        if day.key.startswith(key):
            total.include(day)
    return total


class PatternEvidence(NamedTuple):
    """One day's evidence for a pattern."""

    date: str
    uses: int
    approvals: int


class Pattern(NamedTuple):
    id: str
    source_id: str
    rule: str
    subject: str
    uses: int
    approvals: int
    days: int
    first_seen: str
    last_seen: str
    holds: bool
    state: PatternState
    accepted: int
    rejected: int
    """How often a person has said so."""

    @property
    def strength(self) -> int:
        return self.approvals if self.rule == PatternRule.TOOL else self.days

    @property
    def evidence(self) -> str:
        if self.rule == PatternRule.TOOL:
            rate = self.approvals / max(self.uses, 1)
            return f"{plural(self.uses, 'use')}, {rate:.0%} approved"
        return f"on {plural(self.days, 'day')}"

    @property
    def text(self) -> str:
        return f"[{self.rule}] {self.subject} ({self.evidence})"

    @property
    def standing(self) -> str:
        """Its state, and why."""
        if self.state is PatternState.ARCHIVED:
            why = "it was last seen over 30 days ago" if self.holds else "its rule no longer holds"
            return f"Archived: {why}."
        if self.state is PatternState.DEMOTED:
            return f"Demoted: rejected {self.rejected} times. Accepting it brings it back."
        left = max(REJECTIONS_TO_DEMOTE - self.rejected, 1)
        more = plural(left, "more rejection" if self.rejected else "rejection")
        return f"Active: {more} would keep it from agents."


class DigestStatus(NamedTuple):
    days: int
    months: int
    years: int
    patterns: Mapping[PatternState, int]
    last_refresh: int | None
    """The last one that found something new."""
    last_error: str | None

    @property
    def state(self) -> str:
        return "live" if self.days or any(self.patterns.values()) else "empty"


class Refreshed(NamedTuple):
    events: int = 0
    days: int = 0
    errors: tuple[str, ...] = ()

    def plus(self, other: "Refreshed") -> "Refreshed":
        errors = self.errors + other.errors
        return Refreshed(self.events + other.events, self.days + other.days, errors)
