from sqlmodel import Field, SQLModel

from aidememo_store.db.declarations import Export, Purge, table_of
from aidememo_store.db.tables import Int64


class ChangedValueRow(SQLModel, table=True):
    """Derived: two facts that were seen to give different values. They are compared again
    whenever the row is used, so an edit or a new date needs no upkeep here."""

    __tablename__ = "am_changed_values"

    fact_num: int = Field(primary_key=True, sa_type=Int64)
    other_num: int = Field(primary_key=True, sa_type=Int64)
    """Each pair has a row for either order."""


changed_values = table_of(ChangedValueRow, Export.DERIVED, Purge.KEEP)
