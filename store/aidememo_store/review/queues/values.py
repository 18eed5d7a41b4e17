from enum import StrEnum
from operator import ne
from typing import NamedTuple

from aidememo_store.base.times import When
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import ConflictSide, Fact, Version
from aidememo_store.review.curation.values import Difference, Finding
from aidememo_store.review.undo.values import Effect, Fate
from aidememo_store.work.handoffs.values import Handoff, OverruledStep


class Queue(StrEnum):
    NEW = "new"
    """Added or edited by somebody else since this person caught up."""
    RETURNED = "returned"
    PUBLISH = "publish"
    """An agent asks for it to become global."""
    MISTYPED = "mistyped"
    """A note whose wording says that it is more."""
    OLD = "old"
    """Nobody has said for a long while that it still holds."""
    CONFLICTS = "conflicts"
    """Two stores that were merged had each changed it."""
    STALE = "stale"
    """The code that it cites has changed, or its branch never landed."""
    PROVEN = "proven"
    FLAGGED = "flagged"
    DUPLICATES = "duplicates"
    CONTRADICTIONS = "contradictions"
    UNUSED = "unused"


WORST_FIRST = (
    *(Queue.CONFLICTS, Queue.RETURNED, Queue.PUBLISH, Queue.CONTRADICTIONS, Queue.FLAGGED),
    *(
        Queue.STALE,
        Queue.NEW,
        Queue.DUPLICATES,
        Queue.MISTYPED,
        Queue.PROVEN,
        Queue.OLD,
        Queue.UNUSED,
    ),
)
"""What may mislead agents or keeps somebody waiting comes before what only tidies."""
FINDINGS = {
    Queue.PROVEN: Finding.PROMOTED,
    Queue.FLAGGED: Finding.FLAGGED,
    Queue.DUPLICATES: Finding.DUPLICATES,
    Queue.CONTRADICTIONS: Finding.CONTRADICTIONS,
    Queue.UNUSED: Finding.DECAYED,
}
"""The lists that come from curation, and its names for them."""


OVERRULED = "Kept current: another store retired or removed its successor"


class ReviewItem(NamedTuple):
    queue: Queue
    fact: Fact | None
    handoff: Handoff | None = None
    suggested_type: FactType | None = None
    edited_by: str | None = None
    earlier: Version | None = None
    """Of an edited fact, the version before that actor's edits."""
    replaced: Fact | None = None
    """Of a new fact, the one that it has superseded."""
    sides: tuple[ConflictSide, ...] = ()
    asked_by: str | None = None
    other: Fact | None = None
    """Of duplicates, the one with less to say for it. Of a contradiction, the older."""
    difference: Difference | None = None
    obstacle: str | None = None
    """Why duplicates are not merged unless someone chooses to, or why a supersede was overruled."""
    overruled: tuple[OverruledStep, ...] = ()
    """Of a handoff in conflict."""
    result_revision: int | None = None
    """Of a result that has changed since its return, as it was when the list was read."""

    @property
    def facts(self) -> list[Fact]:
        return [fact for fact in (self.fact, self.other) if fact]

    @property
    def id(self) -> str:
        record = self.handoff or self.fact
        assert record
        return record.id

    @property
    def other_side(self) -> ConflictSide:
        """The side of its conflict that is least like the fact as it stands."""
        fact = self.fact
        assert fact

        def difference(side: ConflictSide) -> tuple[bool, ...]:
            is_binned = side.deleted_at is not None, fact.deleted_at is not None
            return (
                ne(*is_binned),
                side.superseded_by != fact.superseded_by,
                side.content != fact.content,
            )

        return max(self.sides, key=difference)


class Waiting(NamedTuple):
    items: dict[Queue, list[ReviewItem]]
    """The first of each queue."""
    counts: dict[Queue, int]
    seq: int
    """The newest change that was considered."""

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    def worst_first(self) -> list[ReviewItem]:
        """All the lists as one. It ends with the first list that has not been read to its end."""
        joined: list[ReviewItem] = []
        for queue in WORST_FIRST:
            joined += (items := self.items.get(queue, []))
            if queue is not Queue.CONFLICTS and len(items) < self.counts.get(queue, 0):
                break
        return joined

    def joined(self, findings: "Waiting") -> "Waiting":
        return Waiting(self.items | findings.items, self.counts | findings.counts, self.seq)


class RevertTarget(NamedTuple):
    """Whose writes to take back, and which. A session or a start is required."""

    actor_id: str
    session_id: str | None = None
    since: When | None = None
    until: When | None = None


class RevertPlan(NamedTuple):
    seqs: list[int]
    """The actor's changes."""
    effects: list[Effect]
    """All that is taken back, then all that stays."""
    undo: int | None = None
    """Once it is done, the change whose undo undoes the whole revert."""

    def fact_ids(self, fate: Fate) -> list[str]:
        found = (one for one in self.effects if (one.kind, one.fate) == ("fact", fate))
        return [one.id for one in found if one.id]
