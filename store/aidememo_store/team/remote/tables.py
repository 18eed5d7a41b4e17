from sqlmodel import Field, SQLModel

from aidememo_store.db.declarations import Export, Purge, table_of


class ReceiptRow(SQLModel, table=True):
    """A command that has run. It holds no stored text, so a purge has nothing to find here."""

    __tablename__ = "am_receipts"

    source_id: str = Field(primary_key=True)
    actor_id: str = Field(primary_key=True)
    command_id: str = Field(primary_key=True)
    digest: str
    receipt: str


receipts = table_of(
    ReceiptRow, Export.LOCAL, Purge.REDACT, prose="command_id receipt", not_prose="digest"
)
