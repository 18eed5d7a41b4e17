from sqlmodel import Field, SQLModel

from aidememo_store.base.change_names import ChangeKind
from aidememo_store.db.declarations import Purge, RowExport, table_of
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


repos = table_of(
    RepoRow,
    RowExport(("source_id", "path", "key"), ChangeKind.REPO),
    Purge.REDACT,
    prose="key path origin",
    not_prose="root_commits",
)
workspaces = table_of(WorkspaceRow, RowExport(("source_id", "path")), Purge.REDACT, prose="path")
