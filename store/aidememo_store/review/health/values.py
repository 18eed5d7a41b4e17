from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from aidememo_store.memory.graph.values import ListedEntity


class Stats(NamedTuple):
    """Of the caller's view, but for the size. What a bound token may not know is None."""

    entity_count: int
    fact_count: int
    """Superseded facts count; archived and deleted ones do not."""
    relation_count: int | None
    session_count: int
    archived_count: int
    total_size_bytes: int | None
    last_ingest_at: int | None
    source_id: str | None


class Severity(StrEnum):
    ERROR = "Error"
    WARNING = "Warning"
    INFO = "Info"


class Issue(NamedTuple):
    severity: Severity
    code: str
    message: str
    entity_id: str | None = None
    fact_id: str | None = None
    action: str = ""
    """What to do about issues of this code."""


def is_healthy(issues: Iterable[Issue]) -> bool:
    return all(issue.severity is Severity.INFO for issue in issues)


class Overview(NamedTuple):
    stats: Stats
    entity_types: dict[str, list[ListedEntity]]
    """The commonest type first, and within each the entity with the most facts."""
    fact_types: dict[str, int]
    """Of current facts, the commonest first."""
    entities: list[ListedEntity]
    """The one with the most facts first."""
    recent_facts: int
    pinned_facts: int
