from sqlmodel import Field, SQLModel

from aidememo_store.db.declarations import Export, Purge, table_of
from aidememo_store.db.tables import Int64


class VectorRow(SQLModel, table=True):
    """Derived from a fact's text, so it is not in the change log and can be made again."""

    __tablename__ = "am_vectors"
    __table_args__ = ({"sqlite_autoincrement": True},)

    num: int = Field(primary_key=True, sa_type=Int64)
    """Never used twice, so that readers can ask for what is new."""
    fact_num: int = Field(foreign_key="am_facts.num", unique=True, sa_type=Int64)
    digest: int = Field(sa_type=Int64)
    """Of the fact when it was embedded. An edit leaves the vector out of date."""
    model: str
    """With a suffix, if the vector has pieces."""
    vector: bytes
    """One signed byte for each dimension. Only its direction matters. A long fact's is followed
    by the byte 0x80 and the vectors of its pieces."""


vectors = table_of(VectorRow, Export.DERIVED, Purge.WITH_FACT, not_prose="model")
