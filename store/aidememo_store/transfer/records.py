"""Records as they travel. They refer to one another by public ids, never by row numbers.

Each has the keys that AideMemo gives it, and ours after them.
"""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import TypedDict

from aidememo_store.memory.facts.optional import OPTIONAL
from aidememo_store.memory.facts.values import DEFAULT_CONFIDENCE, DEFAULT_RELEVANCE
from aidememo_store.memory.graph.values import UNKNOWN_TYPE, DetailField
from aidememo_store.transfer.fields import (
    CapsuleParts,
    Count,
    Digest,
    HandoffId,
    Id,
    Int64,
    JsonObject,
    KindName,
    Labels,
    Moment,
    Name,
    OptionalName,
    ReaderNames,
    SessionId,
    Share,
    Text,
    TypeName,
)
from aidememo_store.work.handoffs.urgency import Priority
from aidememo_store.work.handoffs.values import HandoffStatus, Outcome, Verdict

Cells = dict[Name, Text | bool | Int64 | float | None]


@dataclass
class Stamp:
    """One change: who made it and when."""

    at: Moment
    action: Name
    actor_id: OptionalName = None
    person: OptionalName = None
    seq: Int64 | None = None
    """Its place in its store's log. Once staged, its place among the stamps of the import."""

    @property
    def key(self) -> tuple[Any, ...]:
        return self.at, self.actor_id, self.person


@dataclass
class Writing(Stamp):
    """An occurrence, as it was first written."""

    session_id: SessionId | None = None
    observed_at: Moment | None = None

    @property
    def key(self) -> tuple[Any, ...]:
        return *super().key, self.session_id, self.observed_at


class FactState(TypedDict, total=False):
    content: Text
    fact_type: TypeName
    entities: Labels
    tags: Labels
    source_id: OptionalName
    source: Text | None
    confidence: Share
    relevance: Share
    pinned: bool
    observed_at: Moment | None
    superseded_at: Moment | None
    superseded_by: Id | None
    archived_at: Moment | None
    deleted_at: Moment | None
    kind: KindName | None
    title: OptionalName
    capsule: CapsuleParts | None
    metadata: JsonObject | None
    code: JsonObject | None
    heading: OptionalName
    updated_at: Moment
    settles: list[Id]
    undoes: list[Id]
    editors: ReaderNames
    writings: Annotated[list[tuple[Count, SessionId | None, Moment | None]], Field(min_length=1)]
    """Each starts with its place in the record's `writings`."""


@dataclass(kw_only=True)
class FactChange(Stamp):
    id: Id
    before: FactState
    after: FactState


@dataclass(kw_only=True)
class VoteRecord(Stamp):
    id: Id
    source_id: OptionalName = None
    voter: OptionalName = None
    """None for a reset."""
    run_id: OptionalName = None
    helpful: Count = 0
    harmful: Count = 0
    reason: Text | None = None


@dataclass(kw_only=True)
class FactRecord:
    id: Id
    content: Text
    fact_type: TypeName
    entity_ids: list[Id] = field(default_factory=list)
    tags: Labels = field(default_factory=list)
    source: Text | None = None
    source_id: OptionalName = None
    actor_id: OptionalName = None
    source_confidence: Share = DEFAULT_CONFIDENCE
    relevance_score: Share = DEFAULT_RELEVANCE
    created_at: Moment
    updated_at: Moment
    observed_at: Moment | None = None
    superseded_at: Moment | None = None
    superseded_by: Id | None = None
    pinned: bool = False
    archived_at: Moment | None = None
    deleted_at: Moment | None = None
    purged_at: Moment | None = None
    digest: Digest | None = None
    """All that is left of a purged text."""
    replaced: list[Id] | None = None
    """Of a binned or purged fact: those that stay superseded by it, directly or not. None in a
    record that does not say."""
    revision: Count = 0
    """Zero in a record from another program, which has no history."""
    entities: Labels = field(default_factory=list)
    other_ids: dict[Id, Digest] = field(default_factory=dict)
    writings: list[Writing] = field(default_factory=list)
    history: list[FactChange] = field(default_factory=list)
    readers: ReaderNames = ()
    user_id: OptionalName = None
    kind: KindName | None = None
    title: OptionalName = None
    capsule: CapsuleParts | None = None
    metadata: JsonObject | None = None
    code: JsonObject | None = None
    heading: OptionalName = None
    decay: Annotated[int, Field(ge=0, le=10)] = 0
    votes: list[VoteRecord] = field(default_factory=list)
    helpful: Count = 0
    harmful: Count = 0
    """A replica has these counts in place of the votes."""
    one_critic: bool = False
    editors: ReaderNames = ()

    @property
    def stamps(self) -> list[Stamp]:
        return [*self.writings, *self.history, *self.votes]


RARE = "readers", *OPTIONAL, "decay", "helpful", "harmful", "one_critic", "editors"
"""What a `Fact` and its record both have, and most facts leave empty."""


@dataclass(kw_only=True)
class EntityChange(Stamp):
    action: Literal["rename", "describe", "merge"]
    before: dict[Name, Text | Labels | None]
    source_id: OptionalName = None


@dataclass(kw_only=True)
class DetailRecord:
    """One thing that one source says of an entity."""

    source_id: OptionalName = None
    field: DetailField
    key: OptionalName = None
    value: Text | None = None
    position: Count = 0
    at: Moment


@dataclass(kw_only=True)
class EntityRecord:
    id: Id
    name: Name
    entity_type: Name = UNKNOWN_TYPE
    aliases: Labels = field(default_factory=list)
    tags: Labels = field(default_factory=list)
    source_page: Text | None = None
    created_at: Moment
    updated_at: Moment
    summary: Text | None = None
    summary_updated_at: Moment | None = None
    sources: list[OptionalName] = field(default_factory=list)
    private_in: list[OptionalName] = field(default_factory=list)
    """The sources where it is known only to the readers of the facts that name it."""
    own_names: dict[Name, tuple[OptionalName, Name]] = field(default_factory=dict)
    """By source: the name that a bound token gave it, and that name's key."""
    other_ids: list[Id] = field(default_factory=list)
    added: Stamp
    history: list[EntityChange] = field(default_factory=list)
    details: list[DetailRecord] | None = None
    """Each source's description. A record without these has the one above for all its sources."""

    @property
    def stamps(self) -> list[Stamp]:
        return [self.added, *self.history]


@dataclass(kw_only=True)
class RelationRecord:
    source_id: Id
    """The entity that it starts from."""
    target_id: Id
    scope_source_id: OptionalName = None
    relation_type: Name
    weight: Annotated[float, Field(allow_inf_nan=False)] = 1.0
    evidence: list[Text] = field(default_factory=list)
    created_at: Moment
    last_change: Stamp
    """Its action is `add` or `remove`."""

    @property
    def stamps(self) -> list[Stamp]:
        return [self.last_change]


@dataclass(kw_only=True)
class SessionRecord:
    id: SessionId
    source_id: OptionalName = None
    title: Text
    source: Text | None = None
    parent_id: SessionId | None = None
    other_ids: list[Id] = field(default_factory=list)
    started: Stamp
    closed: Stamp | None = None
    closings: Count = 0
    is_open: bool | None = None
    """A later fact opens it, even if it is `closed`. None in a record that does not say."""

    @property
    def stamps(self) -> list[Stamp]:
        return list(filter(None, (self.started, self.closed)))


@dataclass(kw_only=True)
class StepRecord(Stamp):
    to_actor: Name
    fact_id: Id | None = None
    overruled: bool = False
    reviewed: bool = False

    @property
    def key(self) -> tuple[Any, ...]:
        return self.at, self.action, self.actor_id, self.to_actor


@dataclass(kw_only=True)
class HandoffRecord:
    """A handoff. But for the first two and the last two, these are the columns of its table."""

    handoff_id: HandoffId
    session_id: SessionId
    source_id: OptionalName = None
    from_actor: Name
    to_actor: Name
    from_agent: OptionalName = None
    from_profile: OptionalName = None
    to_agent: OptionalName = None
    to_profile: OptionalName = None
    focus: Text | None = None
    done_when: Text | None = None
    note: Text | None = None
    behaviors: Text | None = None
    upstream_task_id: OptionalName = None
    upstream_board_id: OptionalName = None
    created_at: Moment
    status: HandoffStatus
    revision: Count = 0
    claim_id: OptionalName = None
    held_by: OptionalName = None
    attempt_count: Count = 0
    accepted_at: Moment | None = None
    completed_at: Moment | None = None
    result_fact_id: Id | None = None
    outcome: Outcome | None = None
    returned_at: Moment | None = None
    last_heartbeat_at: Moment | None = None
    heartbeat_count: Count = 0
    priority: Priority = Priority.NORMAL
    due_at: Moment | None = None
    template: OptionalName = None
    offered_at: Moment | None = None
    changed_by: OptionalName = None
    ended_as: Literal["declined", "cancelled"] | None = None
    verdict: Verdict | None = None
    verdict_fact_id: Id | None = None
    judged_by: OptionalName = None
    judged_at: Moment | None = None
    remark: OptionalName = None
    remark_fact_id: Id | None = None
    remarked_at: Moment | None = None
    result_digest: Digest | None = None
    steps: list[StepRecord] = field(default_factory=list)
    has_every_step: bool = True
    """AideMemo's record shows only those of its latest attempt."""

    @property
    def stamps(self) -> list[Stamp]:
        return list(self.steps)


@dataclass(kw_only=True)
class RowRecord:
    """A row of one of the `row_tables`."""

    table: Name
    values: Cells
    source_id: OptionalName = None
    logged: Stamp | None = None

    @property
    def stamps(self) -> list[Stamp]:
        return [self.logged] if self.logged else []


@dataclass(kw_only=True)
class FolderRecord:
    """A folder that was ingested, with the rows of its three tables."""

    source_id: OptionalName = None
    path: Text
    repository: Text | None = None
    first_read: Stamp
    pages: list[Cells]
    sections: list[Cells]
    links: list[Cells]

    @property
    def stamps(self) -> list[Stamp]:
        return [self.first_read]


Record = (
    FactRecord
    | EntityRecord
    | RelationRecord
    | SessionRecord
    | HandoffRecord
    | RowRecord
    | FolderRecord
)
