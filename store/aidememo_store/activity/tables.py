from sqlmodel import Field, SQLModel

from aidememo_store.db.statements import Side, table_of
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
    told: str
    """The numbers of the facts returned, with a space on both sides of each. A row for each fact
    would make writers wait ten times as long for a flush, and this table is small to scan."""


calls = table_of(CallRow, Side(("at", "source_id", "actor_id", "tool"), into_empty=True))
