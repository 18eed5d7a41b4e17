from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, NamedTuple

UNKNOWN_TYPE = "unknown"

Direction = Literal["forward", "reverse", "both"]


class DetailField(StrEnum):
    TYPE = "entity_type"
    SUMMARY = "summary"
    PAGE = "source_page"
    TAG = "tag"
    ALIAS = "alias"
    FORMER_NAME = "former_name"
    """An alias that a rename or a merge left."""
    NAMED = "named"
    """When a rename or a merge last chose the entity's name."""
    ADDED = "added"
    """When it was last added, restored or imported. It then stays even without facts."""
    DELETED = "deleted"
    """When it was last deleted. The source's relations from before then went with it."""


@dataclass(frozen=True, slots=True)
class EntityDetail:
    """One thing that a source says of an entity. Of two for the same slot, the later holds."""

    source_id: str
    field: DetailField
    key: str
    value: str | None
    position: int
    at: int

    @property
    def slot(self) -> tuple[DetailField, str]:
        return self.field, self.key

    @property
    def rank(self) -> tuple[int, str, int]:
        """Decides between two for the same slot, alike in every store."""
        return self.at, self.value or "", self.position


@dataclass(slots=True)
class Description:
    """What an entity's details add up to."""

    entity_type: str = UNKNOWN_TYPE
    summary: str | None = None
    source_page: str | None = None
    tags: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    former_names: list[str] = field(default_factory=list)

    def other_names(self, name: str) -> list[str]:
        """The aliases and former names of an entity that is called `name` now."""
        by_key = {other.casefold(): other for other in (*self.former_names, *self.aliases)}
        return [by_key[key] for key in sorted(by_key) if key != name.casefold()]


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
    summaries: dict[str, str] = field(default_factory=dict)
    """Each source's own, in a view of all sources. `summary` is then the latest of them."""

    @property
    def summary_by_source(self) -> str:
        """For a person: if several sources have a summary, each after its source's name."""
        if len(self.summaries) < 2:
            return self.summary or ""
        return "\n".join(f"{name or 'no source'}: {text}" for name, text in self.summaries.items())

    def blanked(self) -> "Entity":
        """A copy with only the name and type, which is all that a bound token is told."""
        return Entity(
            id=self.id,
            name=self.name,
            entity_type=self.entity_type,
            summary=None,
            summary_updated_at=None,
            created_at=0,
            updated_at=0,
            aliases=[],
            fact_count=self.fact_count,
            tags=[],
            source_page=None,
        )


class ListedEntity(NamedTuple):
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


class EntityListing(NamedTuple):
    entities: list[ListedEntity]
    matching: int
    total: int
    relations_seq: int
    """Moves when any neighbourhood may look different."""


class EntityFilter(NamedTuple):
    text: str = ""
    """Part of a name or an alias, or a whole type."""
    entity_type: str | None = None
    min_facts: int = 0


class EntityRevision(NamedTuple):
    at: int
    actor_id: str | None
    action: str
    before: dict[str, Any]


class EntityMerge(NamedTuple):
    """What a merge of two entities takes, counted over the sources that it applies to."""

    gone: Entity
    kept: Entity
    relations: int
    source_id: str | None
    """None if it applies to every source."""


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
        """Each relation once, however many sources recorded it."""
        return list(dict.fromkeys(edge.relation for edge in self.edges))


class Removal(NamedTuple):
    """What deleting an entity took, or restoring it gave back."""

    name: str
    facts: int
    relations: int
