import json

from sqlmodel import Field, SQLModel
from ulid import ULID

from aidememo_store.base.change_names import ChangeKind
from aidememo_store.db.declarations import Purge, RowExport, table_of
from aidememo_store.db.tables import Int64


class PurgeRow(SQLModel, table=True):
    """A purge by text, as it travels. It goes with the records of every source."""

    __tablename__ = "am_purges"

    num: int = Field(primary_key=True, sa_type=Int64)
    id: str = Field(unique=True)
    origin: str
    """The id of the purge that a person asked for. Each store that follows it adds a row."""
    at: int = Field(sa_type=Int64)
    marks: str
    """JSON: a list of `values.LeakPosition`."""


def _check_marks(text: str) -> None:
    marks, shape = json.loads(text), [str, int, int, int, str]
    if type(marks) is not list or any(
        type(m) is not list or [*map(type, m)] != shape for m in marks
    ):
        raise ValueError


PARSERS = {"id": ULID.from_str, "origin": ULID.from_str, "marks": _check_marks}
purges = table_of(
    PurgeRow,
    RowExport(("id",), ChangeKind.PURGE, parsers=PARSERS),
    Purge.KEEP,
    not_prose="origin marks",
)
