from sqlmodel import Field, SQLModel

from aidememo_store.db.statements import Side, table_of


class SavedSearchRow(SQLModel, table=True):
    __tablename__ = "am_saved_searches"

    actor_id: str = Field(primary_key=True)
    name: str = Field(primary_key=True)
    line: str


saved_searches = table_of(SavedSearchRow, Side(("actor_id", "name")))
