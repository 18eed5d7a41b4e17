"""The keys of what the SDK returns. At run time each is a plain dict; times are epoch ms."""

from typing import Any, NotRequired, TypedDict


class _Distinctions(TypedDict, total=False):
    visibility: str
    shared_with: list[str]
    edited_by: list[str]
    kind: str
    title: str
    capsule: dict[str, Any]
    user_id: str
    metadata: dict[str, Any]
    helpful: int
    harmful: int
    effectiveness: float
    stale: list[dict[str, Any]]
    """Each has `path` and `state`: gone, moved (with `to`), changed or unmerged."""
    newer_value: dict[str, Any]
    turn: dict[str, Any]
    """Only a turn of a conversation has it: `session_id`, `conversation`, `number`, `edited`."""


class Hit(_Distinctions):
    fact_id: str
    content: str
    fact_type: str
    entity_names: list[str]
    source: str | None
    source_id: str | None
    actor_id: str | None
    score: float
    rank: int
    created_at: int
    observed_at: int | None
    session_id: str | None
    match: str
    reasons: NotRequired[dict[str, float]]
    superseded_by: NotRequired[str]


class Fact(_Distinctions):
    commit: NotRequired[str]
    branch: NotRequired[str]
    cites: NotRequired[list[str]]
    id: str
    content: str
    fact_type: str
    entity_ids: list[str]
    entity_names: list[str]
    tags: list[str]
    source: str | None
    source_id: str | None
    actor_id: str | None
    source_confidence: float
    relevance_score: float
    created_at: int
    updated_at: int
    observed_at: int | None
    superseded_at: int | None
    superseded_by: str | None
    archived_at: int | None
    access_count: int
    last_accessed_at: int
    pinned: bool


class _Named(TypedDict):
    id: str
    name: str
    entity_type: str
    tags: list[str]


class EntitySummary(_Named):
    fact_count: int


class Entity(_Named):
    name_lower: str
    aliases: list[str]
    source_page: str | None
    created_at: int
    updated_at: int
    summary: str | None
    summary_updated_at: int | None


class Relation(TypedDict):
    source_id: str
    """The id of the entity that it starts from. Its scope is `scope_source_id`."""
    target_id: str
    source_name: str
    target_name: str
    scope_source_id: str | None
    relation_type: str
    weight: float
    evidence: list[str]
    created_at: int


class Traversal(TypedDict):
    entities: list[EntitySummary]
    relations: list[Relation]
    visited_count: int


class QueryResult(TypedDict):
    topic: str
    entity: Entity | None
    search: list[Hit]
    related: list[EntitySummary]
    recent_facts: list[Fact]
    notices: NotRequired[list[str]]


class Workflow(TypedDict):
    session_id: str
    resumed: bool
    """Whether the session is an open one of this title, and not a new one."""
    active: bool
    """Whether writes that name no session now go to it. `hint` says so in words."""
    hint: str
    export: str
    title: str
    source: str | None
    source_id: str | None
    actor_id: str | None
    parent_session_id: str | None
    ticket_fact_id: str
    context: QueryResult
    relevant_decisions: list[Hit]
    prior_errors: list[Hit]
    prior_lessons: list[Hit]
    corrections: NotRequired[list[dict[str, Any]]]
    open_work: NotRequired[list[dict[str, Any]]]
    rules: NotRequired[list[dict[str, Any]]]
    left_out: NotRequired[dict[str, int]]
    learned: NotRequired[list[str]]
    notices: NotRequired[list[str]]


class _Counts(TypedDict):
    entity_count: int
    fact_count: int
    relation_count: int


class Stats(_Counts):
    session_count: int
    archived_count: int
    total_size_bytes: int
    last_ingest_at: int | None
    source_id: str | None


class Issue(TypedDict):
    severity: str
    code: str
    message: str
    entity_id: str | None
    fact_id: str | None
    action: str


class Lint(_Counts):
    issues: list[Issue]


class _Digest(TypedDict):
    ships: int
    files_touched: int
    approvals: int
    rejections: int
    aborts: int
    ship_intents: int
    tools_used: dict[str, int]
    tools_approved: dict[str, int]
    highlights: list[str]


class Day(_Digest):
    date: str


class Rollup(_Digest):
    key: str
    days: int
    final: bool


class Pattern(TypedDict):
    id: str
    source_id: str | None
    rule: str
    subject: str
    text: str
    status: str
    uses: int
    approvals: int
    days: int
    first_seen: str
    last_seen: str
    accepted: int
    rejected: int


class Event(TypedDict):
    at: int
    kind: str
    origin: str
    source_id: str | None
    actor_id: str | None
    detail: dict[str, object]


class Recorded(TypedDict):
    event: Event
    added: bool
    notices: NotRequired[list[str]]


class ActivityStatus(TypedDict):
    state: str
    days: int
    months: int
    years: int
    patterns: dict[str, int]
    last_refresh: int | None
    last_error: str | None
