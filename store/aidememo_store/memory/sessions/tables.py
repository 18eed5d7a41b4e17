from sqlalchemy import Column, ForeignKey
from sqlmodel import Field, SQLModel

from aidememo_store.db.declarations import Export, Purge, RowExport, table_of
from aidememo_store.db.tables import Int64


class SessionRow(SQLModel, table=True):
    """Its facts are those with an occurrence in it."""

    __tablename__ = "am_sessions"

    num: int = Field(primary_key=True, sa_type=Int64)
    id: str = Field(unique=True)
    short_id: str = Field(index=True)
    source_id: str = Field(index=True)
    actor_id: str | None
    title: str
    source: str | None
    """The upstream reference, such as a ticket's address."""
    parent_num: int | None = Field(
        sa_column=Column(
            Int64, ForeignKey("am_sessions.num", deferrable=True, initially="DEFERRED")
        )
    )
    created_at: int = Field(sa_type=Int64)
    closed_num: int | None = Field(sa_type=Int64)
    """The change that closed it. It is open again once a later change puts a fact in it."""
    closings: int | None
    """How often it has been closed, which tells a merge whose word on that is the later."""


sessions = table_of(
    SessionRow, Export.IN_RECORDS, Purge.REDACT, prose="title source", noun="session title"
)


class SessionNameRow(SQLModel, table=True):
    """Not unique, because an import or a merge of sources can bring equal names together."""

    __tablename__ = "am_session_names"

    session_id: str = Field(primary_key=True)
    source_id: str
    name: str
    folded: str = Field(index=True)


session_names = table_of(
    SessionNameRow,
    RowExport(("session_id",)),
    Purge.REDACT,
    prose="name folded",
    not_prose="session_id",
    of_session=True,
)
