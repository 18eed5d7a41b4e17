from sqlmodel import Field, SQLModel

from aidememo_store.base.change_names import ChangeKind
from aidememo_store.db.declarations import Export, Purge, RowExport, table_of
from aidememo_store.db.tables import Int64


class CheckoutRow(SQLModel, table=True):
    """A checkout that has used the personal store, and the source that it was given."""

    __tablename__ = "am_checkouts"

    num: int = Field(primary_key=True, sa_type=Int64)
    source_id: str
    path: str
    origin: str
    """Percent-encoded, as the path is."""
    root_commits: str
    """Separated by spaces; empty before the first commit."""


class SourceMoveRow(SQLModel, table=True):
    """The fields of `renames.SourceMove`: a rename or merge of sources, made here or elsewhere."""

    __tablename__ = "am_source_moves"

    id: str = Field(primary_key=True)
    action: str
    old: str
    new: str


source_moves = table_of(SourceMoveRow, Export.IN_RECORDS, Purge.KEEP, not_prose="action old new")
checkouts = table_of(
    CheckoutRow,
    RowExport(("path",), ChangeKind.CHECKOUT),
    Purge.REDACT,
    prose="path origin",
    not_prose="root_commits",
)
