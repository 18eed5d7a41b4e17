"""Each copying of AideMemo's tables into ours."""

from sqlmodel import Field, SQLModel

from aidememo_store.db.declarations import Export, Purge, table_of
from aidememo_store.db.tables import Int64


class AdoptionRow(SQLModel, table=True):
    """One copying of AideMemo's tables in this file into ours, ended by the change `num`."""

    __tablename__ = "am_adoptions"

    num: int = Field(primary_key=True, sa_type=Int64)
    first_num: int = Field(sa_type=Int64)
    fingerprint: str
    """Of its tables as they were then."""


adoptions = table_of(AdoptionRow, Export.LOCAL, Purge.KEEP, not_prose="fingerprint")
