from sqlmodel import Field, SQLModel

from aidememo_store.db.statements import Side, table_of
from aidememo_store.db.tables import Int64


class WorkspaceRow(SQLModel, table=True):
    """A repository that someone registered for a source."""

    __tablename__ = "am_workspaces"

    source_id: str = Field(primary_key=True)
    path: str = Field(primary_key=True)
    """Percent-encoded, as a checkout's is."""


class RepoRow(SQLModel, table=True):
    """A checkout that has notes or a map, and the key that its repository has in that source."""

    __tablename__ = "am_repos"

    num: int = Field(primary_key=True, sa_type=Int64)
    source_id: str = Field(index=True)
    key: str
    path: str
    origin: str
    root_commits: str


repos = table_of(RepoRow, Side(("source_id", "path", "key"), "repo"))
workspaces = table_of(WorkspaceRow, Side(("source_id", "path")))
