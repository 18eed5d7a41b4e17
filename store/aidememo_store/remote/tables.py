from sqlmodel import Field, SQLModel

from aidememo_store.db.statements import table_of


class ReceiptRow(SQLModel, table=True):
    """A command that has run. It holds no stored text, so a purge has nothing to find here."""

    __tablename__ = "am_receipts"

    source_id: str = Field(primary_key=True)
    actor_id: str = Field(primary_key=True)
    command_id: str = Field(primary_key=True)
    digest: str
    receipt: str


class GivenIdRow(SQLModel, table=True):
    """A client's name for a record. It means something in one source only."""

    __tablename__ = "am_given_ids"

    source_id: str = Field(primary_key=True)
    kind: str = Field(primary_key=True)
    given_id: str = Field(primary_key=True)
    id: str = Field(index=True)


receipts = table_of(ReceiptRow)
given_ids = table_of(GivenIdRow)
