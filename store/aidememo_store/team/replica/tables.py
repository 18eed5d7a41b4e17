"""Both tables are empty unless the store is a replica."""

from sqlmodel import Field, SQLModel

from aidememo_store.db.declarations import Export, Purge, table_of
from aidememo_store.db.tables import Int64


class ReplicaRow(SQLModel, table=True):
    """The one row holds the fields of `values.Standing`."""

    __tablename__ = "am_replica"

    profile: str = Field(primary_key=True)
    project_id: str
    actor_id: str
    project_epoch: str
    after_seq: int = Field(sa_type=Int64)
    mark: str
    next_page: str | None
    snapshot_size: int
    holds_residue: bool
    updated_at: int = Field(sa_type=Int64)


class MirroredRow(SQLModel, table=True):
    """A resource as the server last gave it."""

    __tablename__ = "am_mirrored"

    id: str = Field(primary_key=True)
    kind: str
    revision: int
    body: str | None
    """JSON. A tombstone has none."""


replica = table_of(
    ReplicaRow,
    Export.LOCAL,
    Purge.KEEP,
    not_prose="profile project_id project_epoch mark next_page",
)
mirrored = table_of(
    MirroredRow, Export.LOCAL, Purge.REDACT, prose="body", not_prose="kind", noun="mirrored record"
)
