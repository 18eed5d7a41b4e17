from dataclasses import dataclass
from typing import NamedTuple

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


class Relation(NamedTuple):
    origin: str
    relation_type: str
    target: str


class Neighbourhood(NamedTuple):
    entities: list[Entity]
    """Nearest first, starting with the entity itself."""
    relations: list[Relation]
