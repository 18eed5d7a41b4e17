from sqlmodel import Field, SQLModel

from aidememo_store.db.declarations import Purge, RowExport, table_of


class SavedSearchRow(SQLModel, table=True):
    __tablename__ = "am_saved_searches"

    actor_id: str = Field(primary_key=True)
    name: str = Field(primary_key=True)
    line: str


saved_searches = table_of(
    SavedSearchRow,
    RowExport(("actor_id", "name")),
    Purge.REDACT,
    prose="name line",
    noun="saved search line",
)
