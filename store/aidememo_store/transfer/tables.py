from sqlmodel import Field, SQLModel

from aidememo_store.db.declarations import Export, Purge, table_of
from aidememo_store.db.tables import Int64


class SyncCursorRow(SQLModel, table=True):
    """How far this store has pulled another."""

    __tablename__ = "am_sync_cursors"

    url: str = Field(primary_key=True)
    only_source: str = Field(primary_key=True)
    cursor: str
    """JSON, as the other store gave it."""
    pulled_at: int = Field(sa_type=Int64)


sync_cursors = table_of(
    SyncCursorRow, Export.LOCAL, Purge.REDACT, prose="url only_source", not_prose="cursor"
)
