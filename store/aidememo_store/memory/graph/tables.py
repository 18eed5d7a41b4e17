from sqlalchemy import Double, Index
from sqlmodel import Field, SQLModel

from aidememo_store.db.declarations import Export, Purge, table_of
from aidememo_store.db.tables import Int64


class EntityRow(SQLModel, table=True):
    """A name that facts are about. It is in a source while that source has a use of it, and what
    is said of it there is in that source's details. The row outlasts its last use."""

    __tablename__ = "am_entities"

    num: int = Field(primary_key=True, sa_type=Int64)
    id: str = Field(unique=True)
    name: str
    created_at: int = Field(sa_type=Int64)


class EntityNameRow(SQLModel, table=True):
    """Finds an entity by its name in any letter case."""

    __tablename__ = "am_entity_names"

    key: str = Field(primary_key=True)
    """The name, case-folded."""
    name: str
    entity_num: int = Field(foreign_key="am_entities.num", index=True, sa_type=Int64)


class EntityUseRow(SQLModel, table=True):
    """A source that has an entity."""

    __tablename__ = "am_entity_uses"
    __table_args__ = (Index("ix_am_entity_uses_own_key", "own_key", "source_id"),)

    entity_num: int = Field(primary_key=True, foreign_key="am_entities.num", sa_type=Int64)
    source_id: str = Field(primary_key=True, index=True)
    own_name: str | None
    """How the source spells it, if it keeps a spelling of its own; see `own_names`."""
    own_key: str | None
    """That name, case-folded."""
    readers: str | None
    """While only private and shared facts name it: all who can read one of them."""


class EntityDetailRow(SQLModel, table=True):
    """One thing that one source says of an entity, such as its summary or an alias."""

    __tablename__ = "am_entity_details"
    __table_args__ = (Index("am_entity_details_by_key", "field", "key"),)

    entity_num: int = Field(primary_key=True, foreign_key="am_entities.num", sa_type=Int64)
    source_id: str = Field(primary_key=True)
    field: str = Field(primary_key=True)
    key: str = Field(primary_key=True)
    """Of a tag, an alias or a former name: its text, case-folded. Otherwise empty."""
    value: str | None
    """NULL once it is removed. The row stays, so that the removal reaches other stores."""
    position: int
    at: int = Field(sa_type=Int64)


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


graph_revisions = table_of(
    GraphRevisionRow,
    Export.IN_RECORDS,
    Purge.REDACT,
    prose="before",
    noun="earlier entity description",
)
entities = table_of(EntityRow, Export.IN_RECORDS, Purge.REDACT, prose="name", noun="entity name")
entity_names = table_of(EntityNameRow, Export.IN_RECORDS, Purge.REMOVE, prose="key name", noun="")
entity_uses = table_of(EntityUseRow, Export.IN_RECORDS, Purge.REDACT, prose="own_name own_key")
entity_details = table_of(
    EntityDetailRow,
    Export.IN_RECORDS,
    Purge.REMOVE,
    prose="key value",
    not_prose="field",
    noun="entity description",
)
relations = table_of(
    RelationRow,
    Export.IN_RECORDS,
    Purge.REDACT,
    prose="relation_type evidence",
    record_key=("origin_num", "relation_type", "target_num"),
)
