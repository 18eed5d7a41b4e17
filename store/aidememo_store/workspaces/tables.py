from sqlmodel import Field, SQLModel

from aidememo_store.db.statements import Side, table_of


class WorkspaceRow(SQLModel, table=True):
    """A repository that someone registered for a source."""

    __tablename__ = "am_workspaces"

    source_id: str = Field(primary_key=True)
    path: str = Field(primary_key=True)
    """Percent-encoded, as a checkout's is."""


workspaces = table_of(WorkspaceRow, Side(("source_id", "path")))
