"""What goes into and comes out of the fact methods."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from aidememo_store.base.caller import GLOBAL, Caller
from aidememo_store.base.limits import check_counts
from aidememo_store.base.times import DAY, When
from aidememo_store.memory.facts.audience import Readers, Visibility
from aidememo_store.memory.facts.optional import EditableFields, OptionalFields
from aidememo_store.memory.facts.outdated import NewerValue, Stale
from aidememo_store.memory.facts.types import FactType

DEFAULT_CONFIDENCE = 0.5
DEFAULT_RELEVANCE = 0.5
STALE_AFTER = 60 * DAY

PACKET_TAG = "remote-handoff-context"
"""Marks a packet that the product stored as a note. It repeats facts, so no total counts it."""


PROVEN, FLAGGED, DISCREDITED = 0.3, -0.3, -0.6
"""Marks of effectiveness. A discredited fact is no longer put first for holding every word."""
ONE_CRITIC = -0.5
"""The lowest effectiveness to which one voter can bring another's fact."""


def effectiveness(helpful: int, harmful: int, one_critic: bool = False) -> float:
    score = (helpful - harmful) / (helpful + harmful + 1)
    return max(score, ONE_CRITIC) if one_critic else score


class TurnSummary(NamedTuple):
    """What sets a captured turn apart, where it is shown as a fact is."""

    conversation: str
    """Its title."""
    position: int
    asked: str
    answered: str
    """This and `asked` are one line each."""
    edited: list[str]


@dataclass(slots=True)
class Fact(OptionalFields):
    num: int
    id: str
    content: str
    fact_type: FactType
    source_id: str | None
    actor_id: str | None
    source: str | None
    """A citation, such as a ticket or a file."""
    confidence: float
    relevance: float
    pinned: bool
    revision: int
    created_at: int
    updated_at: int
    observed_at: int | None
    superseded_at: int | None
    superseded_by: str | None
    archived_at: int | None
    deleted_at: int | None
    """Since when it is in the bin."""
    entities: dict[str, str]
    """Name to id. The first is the primary one."""
    tags: list[str]
    sessions: list[str]
    readers: Readers = ()
    helpful: int = 0
    harmful: int = 0
    decay: int = 0
    """In tenths."""
    one_critic: bool = False
    """Its effectiveness is held at `ONE_CRITIC`, since one voter cast all the harmful votes."""
    editors: tuple[str, ...] = ()
    """Those who have changed its words, other than its author."""
    stale: tuple[Stale, ...] = field(default=(), compare=False)
    """What has happened to the code that it cites, in the reader's checkout."""
    newer: NewerValue | None = field(default=None, compare=False)
    turn: TurnSummary | None = None
    """Set if this is no fact, but a turn of an agent's conversation."""

    @property
    def label(self) -> str:
        return "turn" if self.turn else self.fact_type.value

    @property
    def visibility(self) -> Visibility:
        if self.readers:
            return Visibility.SHARED if self.shared_with else Visibility.PRIVATE
        return Visibility.GLOBAL if self.source_id == GLOBAL else Visibility.SOURCE

    @property
    def caption(self) -> str | None:
        """What stands above its text: a capsule's title, or a page's title and headings."""
        return self.title or self.heading

    @property
    def text(self) -> str:
        """The fact for one line of a list, after its caption."""
        return f"{self.caption}: {self.content}" if self.caption else self.content

    @property
    def is_from_page(self) -> bool:
        """Whether `ingest` wrote it. A correction inherits the heading, but not the citation."""
        return self.heading is not None and "#" in (self.source or "")

    @property
    def marks(self) -> list[str]:
        """Words for what sets it apart, wherever it is shown as text."""
        marks = [] if self.visibility is Visibility.SOURCE else [self.visibility.value]
        if self.editors:
            marks.append(self.edited_by)
        if self.effectiveness >= PROVEN:
            return [*marks, "proven"]
        return [*marks, "flagged"] if self.effectiveness < FLAGGED else marks

    @property
    def warnings(self) -> list[str]:
        """Why it may no longer hold."""
        return [one.words for one in (self.newer, *self.stale) if one]

    @property
    def is_of_absent_code(self) -> bool:
        """Whether code that it speaks of is gone, or never reached this checkout."""
        return any(mark.is_absent for mark in self.stale)

    @property
    def edited_by(self) -> str:
        return f"edited by {', '.join(self.editors)}" if self.editors else ""

    @property
    def byline(self) -> str:
        """Its author and its editors."""
        return ", ".join(filter(None, (self.actor_id, self.edited_by)))

    @property
    def shared_with(self) -> list[str]:
        return [reader for reader in self.readers if reader != self.actor_id]

    @property
    def circle(self) -> tuple[str | None, str | None, Readers]:
        """Its source, user and readers. Whoever sees one fact with these sees them all."""
        return self.source_id, self.user_id, self.readers

    @property
    def effectiveness(self) -> float:
        return effectiveness(self.helpful, self.harmful, self.one_critic)

    @property
    def standing(self) -> str:
        harmful = f"{self.harmful:,} harmful" + (" from one voter" if self.one_critic else "")
        return f"{self.effectiveness:+.2f} ({self.helpful:,} helpful, {harmful})"

    @property
    def decay_score(self) -> float:
        return self.decay / 10

    @property
    def time(self) -> int:
        return self.created_at if self.observed_at is None else self.observed_at

    @property
    def current(self) -> bool:
        return self.superseded_at is None

    @property
    def retired(self) -> bool:
        return (self.superseded_at, self.archived_at, self.deleted_at) != (None, None, None)

    @property
    def entity_names(self) -> list[str]:
        """Its entities and its sessions, which AideMemo's contract lists together."""
        return [*self.entities, *self.sessions]

    def may_be_stale(self, now: int) -> bool:
        return self.fact_type.decays and now - self.time >= STALE_AFTER


@dataclass(slots=True)
class Draft(OptionalFields):
    """A fact to add. Its source, actor and session default to the caller's.

    None means not given: a correction then keeps what its predecessor had. An empty list clears.
    """

    content: str
    fact_type: str | None = None
    entities: Sequence[str] | None = None
    tags: Sequence[str] | None = None
    source: str | None = None
    confidence: float | None = None
    observed_at: When | None = None
    session_id: str | None = None
    source_id: str | None = None
    actor_id: str | None = None
    visibility: str | None = None
    shared_with: Sequence[str] = ()


@dataclass(slots=True)
class Receipt:
    """What became of one draft."""

    id: str
    fact_type: FactType
    type_source: Literal["explicit", "inferred", "default", "inherited", "stored"]
    """`inherited` from the fact that it replaced; `stored` if a repeat kept another type."""
    suggested_type: FactType | None
    """Set when the draft said `note` and its wording says otherwise."""
    repeated: bool
    """The text was already a current fact, which keeps its id."""
    for_everyone: bool = False
    """Its draft asked for global visibility."""
    replaced: Fact | None = None
    """The fact that it superseded, or the capsule as it was before it was amended."""
    not_applied: tuple[str, ...] = ()
    """The parts of a repeat that differ from the stored fact, which kept its own."""
    differs_from: Fact | None = None
    """A current fact that gives another value for the same subject."""


@dataclass(slots=True)
class Added:
    receipts: list[Receipt] = field(default_factory=list)
    new_entities: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Edit(EditableFields):
    """The parts of a fact to replace; None keeps a part."""

    content: str | None = None
    fact_type: str | None = None
    entities: Sequence[str] | None = None
    tags: Sequence[str] | None = None
    source: str | None = None
    confidence: float | None = None


class Candidate(NamedTuple):
    """A sentence that may be worth keeping."""

    content: str
    entities: list[str]
    fact_type: FactType
    confidence: float


class Extracted(NamedTuple):
    candidates: list[Candidate]
    notices: list[str]


class Archivable(NamedTuple):
    ids: list[str]
    notices: list[str]


class Purged(NamedTuple):
    ids: list[str]
    out_of_reach: list[str]
    """Where the text, or part of it, may still be."""


class Edited(NamedTuple):
    fact: Fact
    notices: list[str]


class Occurrence(NamedTuple):
    """One time that somebody wrote a fact's text."""

    num: int
    fact_num: int
    session_id: str | None
    actor_id: str | None
    person: str | None
    at: int
    observed_at: int | None


@dataclass(frozen=True, slots=True)
class Version:
    """A fact as one change left it."""

    seq: int
    fact_id: str
    action: str
    at: int
    actor_id: str | None
    person: str | None
    content: str
    fact_type: FactType
    entities: list[str]
    tags: list[str]


class ConflictSide(NamedTuple):
    """What one store made of a fact that is in conflict."""

    seq: int
    at: int
    by: str | None
    content: str
    superseded_at: int | None
    superseded_by: str | None
    deleted_at: int | None
    successor: str | None = None
    """What the fact that it was superseded by says."""

    @property
    def fate(self) -> str:
        retired = "superseded" if self.superseded_at is not None else "edited"
        return "deleted" if self.deleted_at is not None else retired


class FactFilter(NamedTuple):
    """Narrows a list, a search or an aggregate, before any limit."""

    types: tuple[str, ...] = ()
    entity: str | None = None
    tag: str | None = None
    actors: tuple[str, ...] = ()
    """Written by one of these. It grants nothing."""
    session: str | None = None
    since: When | None = None
    until: When | None = None
    as_of: When | None = None
    """What was current then. Replaces `current_only`."""
    min_confidence: float | None = None
    pinned: bool = False
    current_only: bool = True
    include_archived: bool = False
    binned: bool = False
    """All that is in the bin, and nothing else. For the operator alone."""
    any_entity: tuple[str, ...] = ()
    """About at least one of these."""
    kinds: tuple[str, ...] = ()
    user: str | None = None
    min_effectiveness: float | None = None
    visibility: str | None = None
    capsules: bool = False
    scope: str | None = None
    """This and the next two are a capsule's."""
    domain: str | None = None
    workspace: str | None = None
    files: tuple[str, ...] = ()
    """It cites one of these paths, file names or folders."""
    turns: bool | None = None
    """For a search: only captured turns, or none."""
    no_pages: bool = False
    """Only what people and agents wrote."""
    except_nums: tuple[int, ...] = ()


CURRENT = FactFilter()
RETIRED_TOO = FactFilter(current_only=False, include_archived=True)


def last_days(days: int) -> When:
    """A `since` for so many days, but at most a century, which stays within the calendar."""
    check_counts(days=days)
    return f"{min(days, 36_500)}d"


class BatchItem(NamedTuple):
    """The arguments of `Store.remember`."""

    caller: Caller
    draft: Draft
    supersedes: str | None = None
    force: bool = False
