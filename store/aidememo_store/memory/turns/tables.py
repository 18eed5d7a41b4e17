from sqlalchemy import Column, Index, Integer, MetaData, String, Table
from sqlmodel import Field, SQLModel

from aidememo_store.db.declarations import Export, Purge, table_of
from aidememo_store.db.tables import Int64


class ConversationRow(SQLModel, table=True):
    """It reads as a session. It gets a row among the sessions, without its title, only once
    something is written in it, so whatever copies sessions elsewhere carries nothing of it."""

    __tablename__ = "am_conversations"
    __table_args__ = (Index("am_conversations_by_source", "source_id", "active_at"),)

    num: int = Field(primary_key=True, sa_type=Int64)
    id: str = Field(unique=True)
    short_id: str = Field(index=True)
    source_id: str
    client: str
    citation: str = Field(index=True)
    title: str
    folder: str
    other_folders: str | None
    """Where else it worked, outside its checkout, as `in_lines` gives them."""
    branch: str | None
    parent_id: str | None
    is_subagent: bool
    is_purged: bool
    """A text was purged from it, which reading its transcript afresh would bring back."""
    shared_turns: str | None
    """The ids of its turns that another conversation holds, as `in_lines` gives them."""
    started_at: int = Field(sa_type=Int64)
    active_at: int = Field(sa_type=Int64)
    turn_count: int
    forgotten_at: int | None = Field(sa_type=Int64)
    """The row is then a tombstone, with no text."""


class TurnRow(SQLModel, table=True):
    __tablename__ = "am_turns"
    __table_args__ = (Index("am_turns_by_conversation", "conversation_num", "position"),)

    num: int = Field(primary_key=True, sa_type=Int64)
    id: str = Field(unique=True)
    """It follows from the client's own key, so a turn is stored once."""
    short_id: str = Field(index=True)
    conversation_num: int = Field(sa_type=Int64)
    position: int
    at: int = Field(sa_type=Int64)
    changed: int = Field(index=True, sa_type=Int64)
    """The change that last wrote it."""
    term_count: int
    step_count: int
    forgotten_at: int | None = Field(sa_type=Int64)
    files: str | None
    """From its steps, as `in_lines` gives them."""
    prompt: str
    steps: str
    """JSON: the fields of each `TurnStep`."""


conversations = table_of(
    ConversationRow,
    Export.CAPTURED,
    Purge.REDACT,
    prose="title folder other_folders branch",
    not_prose="client citation parent_id shared_turns",
    record_key=("id",),
)
turns = table_of(TurnRow, Export.CAPTURED, Purge.REDACT, prose="files prompt steps")

# The turns' keyword index, which the migration writes out.
_virtual = MetaData()
terms = Table("am_terms_of_turns", _virtual, Column("rowid", Integer), Column("terms", String))
postings = Table("am_postings_of_turns", _virtual, Column("term", String), Column("doc", Integer))
