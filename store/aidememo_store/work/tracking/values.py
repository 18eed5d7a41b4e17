from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from aidememo_store.base.spellings import one_of
from aidememo_store.memory.sessions.values import Session

FEATURE_ID_LENGTH = 128
STEPS_PER_FEATURE = 100
LISTED_FEATURES = 100
HISTORY_LENGTH = 20


class ProgressStatus(StrEnum):
    ACTIVE = "active"
    PAUSED = "paused"
    COMPLETED = "completed"
    FAILED = "failed"


class FeatureStatus(StrEnum):
    NOT_STARTED = "not_started"
    IN_PROGRESS = "in_progress"
    BLOCKED = "blocked"
    TESTING = "testing"
    FAILED = "failed"
    COMPLETE = "complete"

    @classmethod
    def parse(cls, given: str) -> "FeatureStatus":
        return one_of(list(cls), given, "the status of a feature")


class StepState(StrEnum):
    PENDING = "pending"
    PASS = "pass"
    FAIL = "fail"


class Blocked(NamedTuple):
    item: str
    reason: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class ProgressChange:
    """None keeps a field, and an empty value clears it. `completed` only adds."""

    completed: Sequence[str] = ()
    in_progress: str | None = None
    next: Sequence[str] | None = None
    blocked: Sequence[Blocked] | None = None
    summary: str | None = None
    last_action: str | None = None
    total: int | None = None
    status: str | None = None


@dataclass(frozen=True, slots=True)
class Checkpoint:
    session_id: str
    name: str | None = None
    revision: str | None = None
    """The id of its latest update. None until there has been one."""
    updated_at: int | None = None
    updated_by: str | None = None
    status: ProgressStatus = ProgressStatus.ACTIVE
    completed: tuple[str, ...] = ()
    in_progress: str | None = None
    next: tuple[str, ...] = ()
    blocked: tuple[Blocked, ...] = ()
    summary: str | None = None
    last_action: str | None = None
    total: int | None = None

    @property
    def out_of(self) -> int:
        """The total, or without one the number of items that are known."""
        if self.total:
            return max(self.total, len(self.completed))
        left = {self.in_progress, *self.next, *(one.item for one in self.blocked)} - {None}
        return len(self.completed) + len(left)

    @property
    def percent(self) -> int:
        return percent(len(self.completed), self.out_of)

    @property
    def tally(self) -> str:
        return tally(len(self.completed), self.out_of)


def percent(done: int, out_of: int) -> int:
    """Rounded down, so that 100 means all."""
    return 100 * done // out_of if out_of else 0


def tally(done: int, out_of: int) -> str:
    return f"{done:,}/{out_of:,} done ({percent(done, out_of)}%)" if out_of else "no items yet"


class CheckpointUpdate(NamedTuple):
    """One entry in a checkpoint's history."""

    at: int
    actor_id: str | None
    done: int
    out_of: int
    changed: ProgressChange


class FeatureStep(NamedTuple):
    text: str
    state: StepState = StepState.PENDING
    by: str | None = None
    """Who reported or attested its result."""


@dataclass(frozen=True, slots=True, kw_only=True)
class FeatureChange:
    """None keeps a field, and an empty text clears it."""

    description: str | None = None
    category: str | None = None
    notes: str | None = None
    implemented_by: str | None = None
    status: str | None = None
    reason: str | None = None
    """Why it has failed, or is blocked."""
    test_steps: Sequence[str] = ()
    """Steps to add."""
    results: Sequence[tuple[str, str]] = ()
    """Each a step's text or number, and its new state."""


@dataclass(frozen=True, slots=True)
class Feature:
    id: str
    source_id: str | None
    session_id: str | None
    created_at: int
    place: int = 0
    revision: str | None = None
    updated_at: int = 0
    updated_by: str | None = None
    status: FeatureStatus = FeatureStatus.NOT_STARTED
    description: str | None = None
    category: str | None = None
    steps: tuple[FeatureStep, ...] = ()
    implemented_by: str | None = None
    verified_by: str | None = None
    recorded_by: str | None = None
    """Who named the verifier, if that was someone else."""
    notes: str | None = None
    failure_reason: str | None = None

    @property
    def is_complete(self) -> bool:
        return self.status is FeatureStatus.COMPLETE

    @property
    def self_verified(self) -> bool:
        verifier, implementer = self.verified_by or "", self.implemented_by or ""
        return bool(verifier) and verifier.casefold() == implementer.casefold()

    @property
    def passing(self) -> str:
        """Such as "3/5 passing". Empty without steps."""
        passed = len(self.steps_in(StepState.PASS))
        return f"{passed}/{len(self.steps)} passing" if self.steps else ""

    @property
    def verification(self) -> str:
        """Who vouches for it. Empty while it is open."""
        if not self.verified_by:
            return ""
        hearsay = f", says {self.recorded_by}" if self.recorded_by else ""
        return f"{'self-' * self.self_verified}verified by {self.verified_by}{hearsay}"

    def steps_in(self, state: StepState) -> list[FeatureStep]:
        return [step for step in self.steps if step.state is state]


class FeaturePage(NamedTuple):
    features: list[Feature]
    """Open ones first, each group oldest first."""
    total: int
    complete: int

    @property
    def tally(self) -> str:
        return f"{self.complete:,}/{self.total:,} verified"


class Checklist(NamedTuple):
    """All that is tracked on one session. It is false if nothing is."""

    checkpoint: Checkpoint
    page: FeaturePage

    def __bool__(self) -> bool:
        return bool(self.checkpoint.revision or self.page.total)


class SavedProgress(NamedTuple):
    session: Session
    checkpoint: Checkpoint
    changed: bool
    notices: list[str]


class SavedFeature(NamedTuple):
    feature: Feature
    changed: bool
    notices: list[str]
