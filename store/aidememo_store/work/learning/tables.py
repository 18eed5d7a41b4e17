import json
from typing import Any

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from aidememo_store.base.change_names import ChangeKind
from aidememo_store.db.declarations import Export, Purge, RowExport, table_of
from aidememo_store.db.tables import Int64
from aidememo_store.work.learning.values import RunStatus


class VoteRow(SQLModel, table=True):
    """One voter's latest word on a fact in one run. It travels with its fact."""

    __tablename__ = "am_votes"

    num: int = Field(primary_key=True, sa_type=Int64)
    fact_num: int = Field(index=True, foreign_key="am_facts.num", sa_type=Int64)
    id: str
    """The same in every store. It sorts after the votes that its voter could have seen."""
    source_id: str
    """The voter's, which differs from a global fact's."""
    voter: str
    run_id: str
    """Empty outside a run."""
    helpful: int
    harmful: int
    """One of the two is 1. Counts carried from elsewhere may be more, and a reset has those that
    it cleared. Both are 0 in a vote that was taken back."""
    reason: str | None
    earlier: str | None
    """JSON: the change and the two counts of each vote that this one replaced, oldest first."""


class RunRow(SQLModel, table=True):
    __tablename__ = "am_runs"
    __table_args__ = (Index("am_runs_by_id", "run_id", "source_id"),)

    num: int = Field(primary_key=True, sa_type=Int64)
    source_id: str = Field(index=True)
    run_id: str
    actor_id: str
    task_type: str | None
    session_id: str | None = Field(index=True)
    handoff_id: str | None = Field(index=True)
    status: str
    started_at: int = Field(sa_type=Int64)
    finished_at: int | None = Field(sa_type=Int64)
    facts_used: str
    reflection_ids: str
    """Both hold ids, separated by spaces."""
    evaluation: str | None
    logs: str | None
    """Both are JSON."""


votes = table_of(
    VoteRow, Export.IN_RECORDS, Purge.WITH_FACT, prose="run_id reason", not_prose="voter earlier"
)
_PARSED: dict[str, Any] = {"status": RunStatus, "evaluation": json.loads, "logs": json.loads}
runs = table_of(
    RunRow,
    RowExport(("source_id", "run_id"), ChangeKind.RUN, synced=True, parsers=_PARSED),
    Purge.REDACT,
    prose="run_id task_type session_id evaluation logs",
    not_prose="handoff_id status facts_used reflection_ids",
    record_key=("run_id",),
    own_id="run_id",
)


class LearnedRow(SQLModel, table=True):
    """One of a source's strongest active patterns."""

    __tablename__ = "am_learned"

    source_id: str = Field(primary_key=True)
    place: int = Field(primary_key=True)
    rule: str
    strength: int = Field(sa_type=Int64)
    line: str
    expires_at: int = Field(sa_type=Int64)


class LookRow(SQLModel, table=True):
    """When a refresh that nobody asked for last finished."""

    __tablename__ = "am_digest_looks"

    view: str = Field(primary_key=True)
    at: int = Field(sa_type=Int64)


learned = table_of(
    LearnedRow, Export.DERIVED, Purge.REMOVE, prose="line", not_prose="rule", noun="learned line"
)
looks = table_of(LookRow, Export.LOCAL, Purge.KEEP, not_prose="view", source="view")
