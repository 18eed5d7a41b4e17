from sqlmodel import Field, SQLModel

from aidememo_store.db.declarations import Purge, RowExport, table_of
from aidememo_store.db.tables import Int64


class CallRow(SQLModel, table=True):
    """One call by an agent. It is no part of the change log, and holds no fact's text."""

    __tablename__ = "am_calls"

    num: int = Field(primary_key=True, sa_type=Int64)
    """Counts calls, not changes."""
    at: int = Field(sa_type=Int64)
    source_id: str
    actor_id: str | None
    transport: str
    tool: str
    summary: str
    error: str | None
    readers: str | None
    """Its actor, if it was told a private or shared fact, whose words its summary may repeat."""
    told: str
    """The numbers of the facts returned, with a space on both sides of each. A row for each fact
    would make writers wait ten times as long for a flush, and this table is small to scan."""


class RetrievalRow(SQLModel, table=True):
    """When an agent was last told a fact, to within an hour."""

    __tablename__ = "am_retrievals"

    fact_num: int = Field(primary_key=True, sa_type=Int64)
    at: int = Field(sa_type=Int64)


retrievals = table_of(RetrievalRow, RowExport(("fact_num",), may_lack_fact=True), Purge.KEEP)
calls = table_of(
    CallRow,
    RowExport(("at", "source_id", "actor_id", "tool"), into_empty=True),
    Purge.REDACT,
    prose="tool summary error",
    not_prose="transport told",
    noun="Activity line",
)
