from dataclasses import dataclass
from typing import Any, NamedTuple

UNKNOWN_TYPE = "unknown"


@dataclass(frozen=True, slots=True)
class Entity:
    id: str
    name: str
    entity_type: str
    summary: str | None
    summary_updated_at: int | None
    created_at: int
    updated_at: int
    aliases: list[str]
    fact_count: int
    """Current facts that the caller can see."""


class Listed(NamedTuple):
    id: str
    name: str
    entity_type: str
    updated_at: int
    fact_count: int
    keys: list[str]
    """Its name and aliases, case-folded."""
    seq: int
    """Moves when the entity or one of its facts changes."""


class Listing(NamedTuple):
    entities: list[Listed]
    matching: int
    total: int
    relations_seq: int
    """Moves when any neighbourhood may look different."""


class EntityFilter(NamedTuple):
    text: str = ""
    """Part of a name or an alias, or a whole type."""
    entity_type: str | None = None
    min_facts: int = 0


class Revision(NamedTuple):
    at: int
    actor_id: str | None
    action: str
    before: dict[str, Any]


class Merge(NamedTuple):
    """Counted over all sources."""

    gone: Entity
    kept: Entity
    relations: int


class Relation(NamedTuple):
    origin: str
    relation_type: str
    target: str


class Neighbourhood(NamedTuple):
    entities: list[Entity]
    """Nearest first, starting with the entity itself."""
    relations: list[Relation]
