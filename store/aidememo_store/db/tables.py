"""The change log, and the conventions that all tables follow.

- Names start with `am_`, so that they can stand beside AideMemo's own tables in one file.
- `num` is a record's key inside this database: the `seq` of the change that created it. So
  numbers order records of every kind against each other, whatever the clock does.
- `source_id` is "" for a record without a source, so that it can be compared and indexed.
- A partial index names only `sqlite_where` here, since naming PostgreSQL would load its dialect
  at every start. The migration gives it to both.
"""

from sqlalchemy import BigInteger, Index, Integer, TypeDecorator
from sqlalchemy.engine import Dialect
from sqlalchemy.types import TypeEngine
from sqlmodel import Field, SQLModel

from aidememo_store.db.declarations import Export, Purge, RowExport, table_of


class Int64(TypeDecorator[int]):
    """BIGINT, except on SQLite, where only an INTEGER key becomes the row id."""

    impl = BigInteger
    cache_ok = True

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[int]:
        return Integer() if dialect.name == "sqlite" else BigInteger()


class ChangeRow(SQLModel, table=True):
    """Who changed what, in commit order. It holds no stored text."""

    __tablename__ = "am_change_log"

    seq: int = Field(primary_key=True, sa_type=Int64)
    at: int = Field(sa_type=Int64)
    source_id: str
    actor_id: str | None
    person: str | None
    kind: str
    action: str
    num: int = Field(sa_type=Int64)


class ActorRow(SQLModel, table=True):
    """Each actor that has written in its own name. A role that people only cover is not one."""

    __tablename__ = "am_actors"

    actor_id: str = Field(primary_key=True)
    source_id: str = Field(primary_key=True)


class AliasRow(SQLModel, table=True):
    """The id under which another store keeps a record that this one already had."""

    __tablename__ = "am_aliases"

    id: str = Field(primary_key=True)
    num: int = Field(index=True, sa_type=Int64)
    digest: int | None = Field(sa_type=Int64)
    """Of a fact's text when the two were found to be one."""


class WrittenInRow(SQLModel, table=True):
    """Where some changes were made, if that folder gave them their source. It is not exported."""

    __tablename__ = "am_written_in"
    __table_args__ = (Index("am_written_in_by_folder", "checkout_num", "source_id", "path"),)

    seq: int = Field(primary_key=True, sa_type=Int64)
    last_seq: int = Field(sa_type=Int64)
    source_id: str
    checkout_num: int = Field(sa_type=Int64)
    """0 outside git."""
    path: str
    """Only outside git. Percent-encoded."""


written_in = table_of(WrittenInRow, Export.LOCAL, Purge.REDACT, prose="path", noun="folder name")
aliases = table_of(AliasRow, Export.IN_RECORDS, Purge.KEEP)
changes = table_of(
    ChangeRow, Export.IN_RECORDS, Purge.KEEP, not_prose="kind action", with_global=True
)
actors = table_of(ActorRow, Export.DERIVED, Purge.KEEP)


class WithoutGlobalRow(SQLModel, table=True):
    """A source whose reads leave the global facts out."""

    __tablename__ = "am_without_global"

    source_id: str = Field(primary_key=True)


without_global = table_of(WithoutGlobalRow, RowExport(("source_id",)), Purge.KEEP)


class GivenIdRow(SQLModel, table=True):
    """A client's name for a record. It means something in one source only."""

    __tablename__ = "am_given_ids"

    source_id: str = Field(primary_key=True)
    kind: str = Field(primary_key=True)
    given_id: str = Field(primary_key=True)
    id: str = Field(index=True)


given_ids = table_of(GivenIdRow, Export.LOCAL, Purge.REDACT, prose="given_id", not_prose="kind")
