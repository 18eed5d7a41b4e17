from sqlmodel import Field, SQLModel

from aidememo_store.db.statements import table_of
from aidememo_store.db.tables import Int64


class AdoptionRow(SQLModel, table=True):
    """One copying of AideMemo's tables in this file into ours, ended by the change `num`."""

    __tablename__ = "am_adoptions"

    num: int = Field(primary_key=True, sa_type=Int64)
    first_num: int = Field(sa_type=Int64)
    fingerprint: str
    """Of its tables as they were then."""


class SyncCursorRow(SQLModel, table=True):
    """How far this store has pulled another."""

    __tablename__ = "am_sync_cursors"

    url: str = Field(primary_key=True)
    only_source: str = Field(primary_key=True)
    cursor: str
    """JSON, as the other store gave it."""
    pulled_at: int = Field(sa_type=Int64)


adoptions = table_of(AdoptionRow)
sync_cursors = table_of(SyncCursorRow)
