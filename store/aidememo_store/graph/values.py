from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

UNKNOWN_TYPE = "unknown"

Direction = Literal["forward", "reverse", "both"]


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
    tags: list[str]
    source_page: str | None

    def blanked(self) -> "Entity":
        """Without what other sources may have written, for a bound token."""
        return Entity(
            self.id, self.name, self.entity_type, None, None, 0, 0, [], self.fact_count, [], None
        )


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
    tags: list[str]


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


class Edge(NamedTuple):
    """A relation as one source recorded it."""

    origin: Entity
    relation_type: str
    target: Entity
    source_id: str | None
    weight: float
    evidence: list[str]
    created_at: int

    @property
    def relation(self) -> Relation:
        return Relation(self.origin.name, self.relation_type, self.target.name)


class Subgraph(NamedTuple):
    entities: list[Entity]
    edges: list[Edge]
    omitted: int = 0
    """Entities that a limit left out."""

    @property
    def relations(self) -> list[Relation]:
        """Each once, however many sources recorded it."""
        return list(dict.fromkeys(edge.relation for edge in self.edges))


class Removal(NamedTuple):
    """What deleting an entity took, or restoring it gave back."""

    name: str
    facts: int
    relations: int
