"""Events, kept days and feedback are users' data. The rest can be made again from them."""

import datetime
import json

from sqlalchemy import Index, UniqueConstraint
from sqlmodel import Field, SQLModel

from aidememo_store.db.declarations import Export, Purge, RowExport, table_of
from aidememo_store.db.tables import Int64
from aidememo_store.work.learning.tables import learned


class EventRow(SQLModel, table=True):
    """The fields of `values.Event`. It holds no fact's text and no session's title."""

    __tablename__ = "am_events"
    __table_args__ = (
        UniqueConstraint("source_id", "origin"),
        Index("ix_am_events_by_time", "source_id", "at"),
        Index("ix_am_events_by_arrival", "source_id", "num"),
    )

    num: int = Field(primary_key=True, sa_type=Int64)
    """In order of arrival. It is not a change's number."""
    source_id: str
    origin: str
    at: int = Field(sa_type=Int64)
    kind: str
    actor_id: str | None
    message: str
    tool: str
    intent: str
    files: str
    """One a line."""
    files_count: int = Field(sa_type=Int64)
    session_id: str | None
    handoff_id: str | None
    began_at: int | None = Field(sa_type=Int64)


class KeptDayRow(SQLModel, table=True):
    """A digest that Helix made of events which it no longer has."""

    __tablename__ = "am_kept_days"

    source_id: str = Field(primary_key=True)
    date: str = Field(primary_key=True)
    digest: str
    """JSON, in Helix's form."""


class PatternFeedbackRow(SQLModel, table=True):
    __tablename__ = "am_pattern_feedback"
    __table_args__ = (UniqueConstraint("source_id", "pattern_id", "origin"),)

    num: int = Field(primary_key=True, sa_type=Int64)
    source_id: str
    pattern_id: str
    origin: str
    at: int = Field(sa_type=Int64)
    actor_id: str | None
    accepted: bool


class DayRow(SQLModel, table=True):
    __tablename__ = "am_days"

    source_id: str = Field(primary_key=True)
    date: str = Field(primary_key=True)
    digest: str | None
    """JSON; none until it is first made."""
    stale: bool


class SightingRow(SQLModel, table=True):
    """A tool, a file or a highlight on one day."""

    __tablename__ = "am_sightings"
    __table_args__ = (Index("ix_am_sightings_by_day", "source_id", "date"),)

    source_id: str = Field(primary_key=True)
    rule: str = Field(primary_key=True)
    subject: str = Field(primary_key=True)
    date: str = Field(primary_key=True)
    uses: int = Field(sa_type=Int64)
    approvals: int = Field(sa_type=Int64)


class PatternRow(SQLModel, table=True):
    """The sum of the sightings of a subject whose rule holds, or once did."""

    __tablename__ = "am_patterns"

    source_id: str = Field(primary_key=True)
    id: str = Field(primary_key=True)
    rule: str
    subject: str
    uses: int = Field(sa_type=Int64)
    approvals: int = Field(sa_type=Int64)
    days: int
    first_seen: str
    last_seen: str
    holds: bool


class DigestMarksRow(SQLModel, table=True):
    """The fields of `progress.DigestProgress`."""

    __tablename__ = "am_digest_marks"

    source_id: str = Field(primary_key=True)
    seq: int = Field(sa_type=Int64)
    moved_seq: int = Field(sa_type=Int64)
    event_num: int = Field(sa_type=Int64)
    zone: str
    kept_days: int
    feedback: int
    tips: str
    refreshed_at: int | None = Field(sa_type=Int64)
    error: str | None


events = table_of(
    EventRow,
    RowExport(("source_id", "origin")),
    Purge.REDACT,
    prose="origin message tool intent files session_id handoff_id",
    not_prose="kind",
)
kept_days = table_of(
    KeptDayRow,
    RowExport(
        ("source_id", "date"), parsers={"date": datetime.date.fromisoformat, "digest": json.loads}
    ),
    Purge.REDACT,
    prose="digest",
    not_prose="date",
    noun="digest",
)
pattern_feedback = table_of(
    PatternFeedbackRow,
    RowExport(("source_id", "pattern_id", "origin")),
    Purge.REDACT,
    prose="pattern_id origin",
)
days = table_of(
    DayRow, Export.DERIVED, Purge.REMOVE, prose="digest", not_prose="date", noun="digest"
)
sightings = table_of(
    SightingRow, Export.DERIVED, Purge.REMOVE, prose="subject", not_prose="rule date"
)
patterns = table_of(
    PatternRow, Export.DERIVED, Purge.REMOVE, prose="subject", not_prose="rule first_seen last_seen"
)
digest_marks = table_of(
    DigestMarksRow, Export.DERIVED, Purge.REDACT, prose="tips error", not_prose="zone"
)
DERIVED = days, sightings, patterns, learned
