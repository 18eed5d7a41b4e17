"""Rows are only ever added, and the greatest id is the latest.

A list is a line for each item, with tabs between its parts, so that any text can be read as one.
"""

from sqlalchemy import Index
from sqlmodel import Field, SQLModel
from ulid import ULID

from aidememo_store.base.change_names import ChangeKind
from aidememo_store.db.declarations import Purge, RowExport, table_of
from aidememo_store.db.tables import Int64
from aidememo_store.work.tracking.values import FeatureStatus, ProgressStatus


class CheckpointRow(SQLModel, table=True):
    """A session's progress after one update. Long lists are not repeated in every row."""

    __tablename__ = "am_checkpoints"
    __table_args__ = (Index("ix_am_checkpoints_session", "session_id", "id"),)

    num: int = Field(primary_key=True, sa_type=Int64)
    id: str = Field(unique=True)
    source_id: str
    session_id: str
    actor_id: str | None
    at: int = Field(sa_type=Int64)
    status: str
    finished: str | None
    """What this update completed. The session's completed items are those of all its rows."""
    in_progress: str | None
    next: str | None
    """None if this update left it as it was, and so for `blocked`."""
    blocked: str | None
    summary: str | None
    last_action: str | None
    total: int | None = Field(sa_type=Int64)
    done: int = Field(sa_type=Int64)
    out_of: int = Field(sa_type=Int64)
    reopened: str | None
    """The completed items that this update took back. Only a revert does that."""


class FeatureRow(SQLModel, table=True):
    """A feature after one change."""

    __tablename__ = "am_features"
    __table_args__ = (
        Index("ix_am_features_feature", "feature_id", "source_id", "id"),
        Index("ix_am_features_session", "session_id", "source_id", "place"),
    )

    num: int = Field(primary_key=True, sa_type=Int64)
    id: str = Field(unique=True)
    source_id: str
    feature_id: str
    session_id: str
    """Empty for a feature of no session."""
    place: int = Field(sa_type=Int64)
    """Orders the features that a session got in one millisecond."""
    created_at: int = Field(sa_type=Int64)
    actor_id: str | None
    at: int = Field(sa_type=Int64)
    status: str
    description: str | None
    category: str | None
    steps: str
    implemented_by: str | None
    verified_by: str | None
    recorded_by: str | None
    notes: str | None
    failure_reason: str | None


checkpoints = table_of(
    CheckpointRow,
    RowExport(
        ("id",),
        ChangeKind.PROGRESS,
        synced=True,
        parsers={"id": ULID.from_str, "status": ProgressStatus},
    ),
    Purge.REDACT,
    prose="finished in_progress next blocked summary last_action reopened",
    not_prose="session_id status",
    noun="progress update",
    of_session=True,
)
features = table_of(
    FeatureRow,
    RowExport(
        ("id",),
        ChangeKind.FEATURE,
        synced=True,
        parsers={"id": ULID.from_str, "status": FeatureStatus},
    ),
    Purge.REDACT,
    prose="feature_id description category steps notes failure_reason",
    not_prose="session_id status implemented_by verified_by recorded_by",
    noun="feature update",
    record_key=("feature_id",),
    own_id="feature_id",
)
