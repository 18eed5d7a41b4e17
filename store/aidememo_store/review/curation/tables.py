from sqlalchemy import Double
from sqlmodel import Field, SQLModel

from aidememo_store.base.change_names import ChangeKind
from aidememo_store.db.declarations import Export, Purge, RowExport, table_of
from aidememo_store.db.tables import Int64


class MarkRow(SQLModel, table=True):
    """Derived: a fact as it was when it was compared with the others."""

    __tablename__ = "am_curation_marks"

    fact_num: int = Field(primary_key=True, sa_type=Int64)
    digest: int = Field(sa_type=Int64)
    fact_type: str
    kind: str | None
    model: str | None
    """Of its vector, if it had one."""
    lost_a_pair: bool
    """It is compared again, since only its closest few were kept."""
    words: int = Field(sa_type=Int64)
    subject: int = Field(sa_type=Int64)
    template: int = Field(sa_type=Int64)
    opening: int = Field(sa_type=Int64)
    """These four are hashes of the parts of its `Wording`, and of whom it may be paired with."""


class PairRow(SQLModel, table=True):
    """Derived: two facts that belong on a list while their marks hold."""

    __tablename__ = "am_curation_pairs"

    older: int = Field(primary_key=True, sa_type=Int64)
    newer: int = Field(primary_key=True, index=True, sa_type=Int64)
    finding: str
    difference: str
    cosine: float | None = Field(sa_type=Double)


class DismissalRow(SQLModel, table=True):
    """A person took a fact or a pair off a list. Who and when is in the change of that number."""

    __tablename__ = "am_dismissals"

    num: int = Field(primary_key=True, sa_type=Int64)
    fact_num: int = Field(foreign_key="am_facts.num", index=True, sa_type=Int64)
    finding: str
    other_id: str
    """Empty unless it is a pair."""
    state: str
    """A hash of the texts and votes that were seen."""


class PassRow(SQLModel, table=True):
    """How to take one request back. Its numbers mean nothing in another store."""

    __tablename__ = "am_curation_passes"

    num: int = Field(primary_key=True, sa_type=Int64)
    source_id: str
    """That of the view, or "" for all."""
    undone: bool
    merges: str
    decayed: str
    """Both are JSON: the numbers of changes, and of facts."""


marks = table_of(MarkRow, Export.DERIVED, Purge.KEEP, not_prose="fact_type kind model")
pairs = table_of(PairRow, Export.DERIVED, Purge.KEEP, not_prose="finding difference")
dismissals = table_of(
    DismissalRow,
    RowExport(("fact_num", "finding", "other_id", "state"), ChangeKind.REVIEW),
    Purge.KEEP,
    not_prose="finding other_id state",
)
passes = table_of(PassRow, Export.LOCAL, Purge.KEEP, not_prose="merges decayed")
