import json
from typing import Any

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from aidememo_store.db.statements import Side, table_of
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


votes = table_of(VoteRow)
_PARSED: dict[str, Any] = {"status": RunStatus, "evaluation": json.loads, "logs": json.loads}
runs = table_of(RunRow, Side(("source_id", "run_id"), "run", parsers=_PARSED))
