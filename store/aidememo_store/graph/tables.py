from sqlalchemy import Double, Index
from sqlmodel import Field, SQLModel

from aidememo_store.db.statements import table_of
from aidememo_store.db.tables import Int64


class EntityRow(SQLModel, table=True):
    """Shared by all sources. A source sees an entity once it has a fact about it."""

    __tablename__ = "am_entities"

    num: int = Field(primary_key=True, sa_type=Int64)
    id: str = Field(unique=True)
    name: str
    entity_type: str
    tags: str | None
    """A JSON list, unless there are none."""
    source_page: str | None
    """The page that describes it."""
    summary: str | None
    summary_updated_at: int | None = Field(sa_type=Int64)
    created_at: int = Field(sa_type=Int64)
    updated_at: int = Field(sa_type=Int64)


class EntityNameRow(SQLModel, table=True):
    """An entity's name or one of its aliases."""

    __tablename__ = "am_entity_names"

    key: str = Field(primary_key=True)
    """The name, case-folded."""
    name: str
    entity_num: int = Field(foreign_key="am_entities.num", index=True, sa_type=Int64)


class EntityUseRow(SQLModel, table=True):
    """A source that has written a fact about an entity."""

    __tablename__ = "am_entity_uses"
    __table_args__ = (Index("ix_am_entity_uses_own_key", "own_key", "source_id"),)

    entity_num: int = Field(primary_key=True, foreign_key="am_entities.num", sa_type=Int64)
    source_id: str = Field(primary_key=True, index=True)
    own_name: str | None
    """All that the source knows of the entity, if a bound token brought it; see `own_names`."""
    own_key: str | None
    """That name, case-folded. It goes on resolving once the entity is shared."""
    readers: str | None
    """While only private and shared facts name it: all who can read one of them."""


class RelationRow(SQLModel, table=True):
    __tablename__ = "am_relations"

    num: int = Field(primary_key=True, sa_type=Int64)
    source_id: str
    origin_num: int = Field(foreign_key="am_entities.num", index=True, sa_type=Int64)
    relation_type: str
    target_num: int = Field(foreign_key="am_entities.num", index=True, sa_type=Int64)
    weight: float = Field(sa_type=Double)
    evidence: str | None
    """A JSON list of citations, unless there are none."""
    created_at: int = Field(sa_type=Int64)


class GraphRevisionRow(SQLModel, table=True):
    """What the change of the same number took from an entity, a relation or a source."""

    __tablename__ = "am_graph_revisions"

    num: int = Field(primary_key=True, sa_type=Int64)
    before: str
    """JSON."""


graph_revisions = table_of(GraphRevisionRow)
entities = table_of(EntityRow)
entity_names = table_of(EntityNameRow)
entity_uses = table_of(EntityUseRow)
relations = table_of(RelationRow)
