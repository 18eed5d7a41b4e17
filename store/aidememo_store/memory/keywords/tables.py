from sqlalchemy import Column, Integer, MetaData, String, Table, UniqueConstraint
from sqlmodel import Field, SQLModel

from aidememo_store.db.declarations import Export, Purge, table_of
from aidememo_store.db.tables import Int64


class WordRow(SQLModel, table=True):
    """A word that a source has used, unstemmed, for completion and typo correction."""

    __tablename__ = "am_words"
    __table_args__ = (UniqueConstraint("word", "source_id"),)

    num: int = Field(primary_key=True, sa_type=Int64)
    source_id: str
    word: str


words = table_of(WordRow, Export.DERIVED, Purge.REMOVE, prose="word", noun="", with_global=True)

# They differ by database, so the migration writes them out.
_virtual = MetaData()
terms = Table("am_terms", _virtual, Column("rowid", Integer), Column("terms", String))
postings = Table("am_postings", _virtual, Column("term", String), Column("doc", Integer))
