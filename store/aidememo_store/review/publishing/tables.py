from sqlmodel import Field, SQLModel

from aidememo_store.base.change_names import ChangeKind
from aidememo_store.db.declarations import Purge, RowExport, table_of
from aidememo_store.db.tables import Int64


class RequestRow(SQLModel, table=True):
    """A fact that waits for the operator to make it global. The change of the same number asked."""

    __tablename__ = "am_publish_requests"

    num: int = Field(primary_key=True, sa_type=Int64)
    fact_num: int = Field(unique=True, foreign_key="am_facts.num", sa_type=Int64)


requests = table_of(RequestRow, RowExport(("fact_num",), ChangeKind.PUBLISH), Purge.WITH_FACT)
