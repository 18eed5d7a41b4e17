from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from aidememo_store.memory.facts.values import Fact
from aidememo_store.memory.graph.values import Entity
from aidememo_store.memory.sessions.values import Session
from aidememo_store.search.values import Hit

PROFILE_FACTS = 80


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


@dataclass(frozen=True, slots=True)
class AgentContext:
    pinned: list[Fact]
    personalisation: list[Fact]
    recent: list[Fact]
    topic: Topic | None
    topic_lessons: list[Fact]
    topic_errors: list[Fact]
    learned: list[str]


@dataclass(frozen=True, slots=True)
class Workflow:
    session: Session
    ticket_id: str | None
    context: Topic
    lessons: list[Hit]
    errors: list[Hit]
    decisions: list[Hit]
    notices: list[str]
    learned: list[str]


class ProjectProfile(NamedTuple):
    fact_count: int
    entity_count: int
    markdown: str
