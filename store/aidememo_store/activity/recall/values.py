from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from aidememo_store.memory.facts.values import Fact
from aidememo_store.memory.graph.values import Entity
from aidememo_store.memory.sessions.values import Session
from aidememo_store.search.values import Hit

PROFILE_FACTS = 80
PINNED_FACTS = 50
IN_YOUR_FILES = "Your instruction files speak of it; what they say is not repeated here."
CORRECTION = "correction"
"""The name under which Activity records that an agent was told of corrections."""


class QueryMode(StrEnum):
    NAIVE = "naive"
    """Search only."""
    LOCAL = "local"
    """The entity's neighbourhood, without search."""
    HYBRID = "hybrid"
    GLOBAL = "global"
    """A wide neighbourhood and many recent facts."""

    @classmethod
    def parse(cls, name: str) -> "QueryMode":
        """The mode with this name. AideMemo's contract makes any other name mean hybrid."""
        return cls.__members__.get(name.strip().upper(), cls.HYBRID)


@dataclass(frozen=True, slots=True)
class Topic:
    """What the store knows about a topic. The last three need the topic to name an entity."""

    topic: str
    hits: list[Hit]
    notices: list[str]
    entity: Entity | None
    related: list[Entity]
    recent: list[Fact]


def by_worth(facts: Iterable[Fact]) -> list[Fact]:
    """What has helped comes first, and what has misled or may be outdated last. Then what
    people and agents wrote, before what pages say, and then the newest."""
    return sorted(
        facts,
        key=lambda f: (
            f.effectiveness < 0,
            bool(f.stale or f.newer),
            -f.effectiveness,
            f.is_from_page,
            -f.time,
        ),
    )


class Client(NamedTuple):
    """An agent's program, as `mcp-install` names it, and where it was started."""

    name: str
    directory: Path


class PerType(NamedTuple):
    """How many of the newest facts a context loads, of each type."""

    rules: int = 20
    personal: int = 50


CONTRACT = PerType()
"""As many as the JSON holds."""


class Correction(NamedTuple):
    """A fact that an agent was told, and what has become of it."""

    id: str
    was: str | None
    now: Fact | None
    """With `was`, None for one that is in the bin."""
    actor_id: str | None
    at: int
    fact_type: str


class OpenWork(NamedTuple):
    kind: str
    """handoff, session, note or question."""
    id: str
    state: str
    title: str
    details: dict[str, str]
    actor_id: str | None
    at: int


@dataclass(frozen=True, slots=True)
class AgentContext:
    """All that a briefing chooses from. A fact may be on several of its lists."""

    corrections: list[Correction]
    open_work: list[OpenWork]
    pinned: list[Fact]
    rules: list[Fact]
    personalisation: list[Fact]
    recent: list[Fact]
    learned: list[str]
    unlisted: dict[str, int]
    """How many more each list would have without its limit."""
    topic: Topic | None = None
    topic_lessons: list[Fact] = field(default_factory=list)
    topic_errors: list[Fact] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Workflow:
    session: Session
    ticket_id: str | None
    context: Topic
    lessons: list[Hit]
    errors: list[Hit]
    decisions: list[Hit]
    notices: list[str]
    resumed: bool
    known: AgentContext
    """With the ticket as its topic."""


class ExportedRules(NamedTuple):
    rules: int
    changed: bool


class ProjectProfile(NamedTuple):
    fact_count: int
    entity_count: int
    markdown: str
