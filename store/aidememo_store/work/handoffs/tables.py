from sqlmodel import Field, SQLModel

from aidememo_store.db.declarations import Export, Purge, RowExport, table_of
from aidememo_store.db.tables import Int64


class HandoffRow(SQLModel, table=True):
    """The fields of `values.Handoff`. It points at a session and copies nothing from it."""

    __tablename__ = "am_handoffs"

    num: int = Field(primary_key=True, sa_type=Int64)
    id: str = Field(unique=True)
    short_id: str = Field(index=True)
    session_num: int = Field(foreign_key="am_sessions.num", index=True, sa_type=Int64)
    source_id: str = Field(index=True)
    from_actor: str = Field(index=True)
    to_actor: str = Field(index=True)
    from_agent: str | None
    from_profile: str | None
    to_agent: str | None
    to_profile: str | None
    focus: str | None
    done_when: str | None
    note: str | None
    behaviors: str | None
    upstream_task_id: str | None
    upstream_board_id: str | None
    created_at: int = Field(sa_type=Int64)
    status: str = Field(index=True)
    revision: int
    claim_id: str | None
    held_by: str | None
    attempt_count: int
    accepted_at: int | None = Field(sa_type=Int64)
    completed_at: int | None = Field(sa_type=Int64)
    result_fact_id: str | None
    outcome: str | None
    returned_at: int | None = Field(sa_type=Int64)
    last_heartbeat_at: int | None = Field(sa_type=Int64)
    heartbeat_count: int
    priority: str
    due_at: int | None = Field(sa_type=Int64)
    template: str | None
    offer_num: int = Field(sa_type=Int64)
    offered_at: int = Field(sa_type=Int64)
    changed_by: str | None
    ended_as: str | None
    verdict: str | None
    verdict_fact_id: str | None
    judged_by: str | None
    judged_at: int | None = Field(sa_type=Int64)
    remark: str | None
    remark_fact_id: str | None
    remarked_at: int | None = Field(sa_type=Int64)
    result_digest: str | None
    """Of the result's text when it was returned, or judged last."""


class HandoffEventRow(SQLModel, table=True):
    """One step of a handoff. What happened, who and when is in the change of the same number."""

    __tablename__ = "am_handoff_events"

    num: int = Field(primary_key=True, sa_type=Int64)
    handoff_num: int = Field(foreign_key="am_handoffs.num", index=True, sa_type=Int64)
    fact_num: int | None = Field(foreign_key="am_facts.num", sa_type=Int64)
    to_actor: str
    overruled: bool | None
    """Another store took other steps meanwhile, and those hold."""
    reviewed: bool | None
    """A person has seen that it was overruled."""


class CoverRow(SQLModel, table=True):
    """A person who answers for an alias such as `oncall`."""

    __tablename__ = "am_covers"

    person: str = Field(primary_key=True)
    alias: str = Field(primary_key=True)


handoffs = table_of(
    HandoffRow,
    Export.IN_RECORDS,
    Purge.REDACT,
    prose="focus done_when note behaviors template claim_id upstream_task_id "
    "upstream_board_id from_agent from_profile to_agent to_profile",
    not_prose="from_actor to_actor status held_by result_fact_id outcome priority changed_by "
    "ended_as verdict verdict_fact_id judged_by remark remark_fact_id result_digest",
)
handoff_events = table_of(HandoffEventRow, Export.IN_RECORDS, Purge.KEEP, not_prose="to_actor")
covers = table_of(CoverRow, RowExport(("person", "alias")), Purge.KEEP, not_prose="alias")
is_unreviewed = handoff_events.c.overruled.is_(True) & handoff_events.c.reviewed.is_not(True)
