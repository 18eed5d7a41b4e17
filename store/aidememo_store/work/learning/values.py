from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from aidememo_store.base.spellings import one_of

REASON_LENGTH = 1000
CARRIED = "(carried over)"
"""The voter of counts that came with an import, or from the fact that a wider one replaced."""


def is_helpful(vote: str) -> bool:
    return one_of(("helpful", "harmful"), vote, "a vote") == "helpful"


class Vote(NamedTuple):
    voter: str
    run_id: str | None
    helpful: int
    harmful: int
    reason: str | None
    at: int


class RunStatus(StrEnum):
    RUNNING = "running"
    COMPLETED = "completed"
    FAILED = "failed"
    ABORTED = "aborted"

    @classmethod
    def after(cls, outcome: str) -> "RunStatus":
        return _OUTCOMES[one_of(_OUTCOMES, outcome, "outcome")]


_OUTCOMES = {"succeeded": RunStatus.COMPLETED} | {
    status.value: status for status in RunStatus if status != RunStatus.RUNNING
}


@dataclass(frozen=True, slots=True)
class Run:
    num: int
    source_id: str | None
    run_id: str
    actor_id: str
    task_type: str | None
    session_id: str | None
    handoff_id: str | None
    status: RunStatus
    started_at: int
    finished_at: int | None
    facts_used: list[str]
    reflection_ids: list[str]
    evaluation: Any
    logs: Any


@dataclass(frozen=True, slots=True)
class Ending:
    """How a run went."""

    outcome: str
    facts_used: Sequence[str] = ()
    """Added to those that it started with."""
    evaluation: Mapping[str, Any] | None = None
    logs: Any = None
    error: str | None = None
    """Short for `evaluation["error"]`."""
    vote: bool = True
    reflect: bool = True


class Finished(NamedTuple):
    run: Run
    votes: int
    notices: list[str]
