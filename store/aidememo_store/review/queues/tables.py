from sqlmodel import Field, SQLModel

from aidememo_store.base.change_names import ChangeKind
from aidememo_store.db.declarations import Purge, RowExport, table_of
from aidememo_store.db.tables import Int64


class SettledRow(SQLModel, table=True):
    """A person settled a fact on one list. Who and when is in the change of the same number."""

    __tablename__ = "am_settled"

    num: int = Field(primary_key=True, sa_type=Int64)
    fact_num: int = Field(foreign_key="am_facts.num", index=True, sa_type=Int64)
    queue: str


class CaughtUpRow(SQLModel, table=True):
    """A person has seen all that was written up to a change."""

    __tablename__ = "am_caught_up"

    num: int = Field(primary_key=True, sa_type=Int64)
    person: str = Field(index=True)
    view: str
    """The source that they were looking at, or "" for all."""
    seq: int = Field(sa_type=Int64)


settled = table_of(
    SettledRow, RowExport(("fact_num", "queue"), ChangeKind.REVIEW), Purge.KEEP, not_prose="queue"
)
caught_up = table_of(
    CaughtUpRow,
    RowExport(("person", "view"), ChangeKind.REVIEW, into_empty=True),
    Purge.KEEP,
    not_prose="view",
    source="view",
)
