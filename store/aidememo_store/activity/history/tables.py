"""How far each of the agents' files has been read."""

from sqlmodel import Field, SQLModel

from aidememo_store.db.declarations import Export, Purge, table_of
from aidememo_store.db.tables import Int64


class TranscriptRow(SQLModel, table=True):
    __tablename__ = "am_transcripts"

    id: str = Field(primary_key=True)
    """It follows from the path and the part."""
    client: str = Field(index=True)
    path: str
    """Percent-encoded, as the folder is."""
    part: str
    folder: str
    """Where its conversation ran."""
    stamp: str
    conversation_id: str
    is_left_out: bool
    resume_at: int = Field(sa_type=Int64)
    resume_turn: str | None
    """The id of its last turn, by which a rewritten file is noticed."""


class MemoryNoteRow(SQLModel, table=True):
    """The fact that one of an agent's own memories became."""

    __tablename__ = "am_memory_notes"

    id: str = Field(primary_key=True)
    """It follows from the file's path and the heading."""
    folder: str
    """That of its project, percent-encoded."""
    fact_id: str
    digest: int = Field(sa_type=Int64)
    """Of the redacted text as it was read."""
    owned: bool
    """False if someone had stated the fact before."""


transcripts = table_of(
    TranscriptRow,
    Export.CAPTURED,
    Purge.REDACT,
    prose="path folder",
    not_prose="client part stamp conversation_id resume_turn",
    noun="",
)
memory_notes = table_of(
    MemoryNoteRow, Export.LOCAL, Purge.REDACT, prose="folder", not_prose="fact_id", noun=""
)
