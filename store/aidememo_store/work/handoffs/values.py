from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import KIB
from aidememo_store.base.spellings import one_of
from aidememo_store.base.text import clean_name, quoted
from aidememo_store.memory.facts.values import Draft, Fact
from aidememo_store.memory.sessions.values import Session

HIDDEN_RESULT = "Its result is a fact that you cannot see. Ask its writer to share it."
PACKET_FACTS = 40
ENCLOSURE_BYTES = 12 * KIB
"""Two of them leave room for facts in a packet."""
BOARD_CARDS = 50
STALE_AFTER = "1h"
_DONE = {
    "accept": "accepted",
    "succeeded": "returned",
    "complete": "completed",
    "send_back": "sent back",
    "ask": "asked about",
    "answer": "answered",
    "decline": "declined",
    "cancel": "cancelled",
    "reassign": "reassigned",
    "release": "released",
    "prioritize": "prioritized",
    "undo": "undone",
}


class HandoffStatus(StrEnum):
    PENDING = "pending"
    ACCEPTED = "accepted"
    COMPLETED = "completed"


class Outcome(StrEnum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"

    @classmethod
    def parse(cls, text: str) -> "Outcome":
        return one_of(list(cls), text, "outcome")


class Verdict(StrEnum):
    APPROVED = "approved"
    REJECTED = "rejected"


class ResultChange(StrEnum):
    EDITED = "edited"
    SUPERSEDED = "superseded"
    REMOVED = "removed"


class Lane(StrEnum):
    READY = "ready"
    IN_PROGRESS = "in_progress"
    ATTENTION = "attention"
    RETURNED = "returned"


class AgentRoute(NamedTuple):
    """The kind of agent at one end of a handoff. It describes; only an actor addresses."""

    agent: str | None = None
    profile: str | None = None

    @classmethod
    def parse(
        cls, side: str, shorthand: str | None, agent: str | None, profile: str | None
    ) -> "AgentRoute":
        """From `AGENT` or `AGENT/PROFILE`, or from the separate fields."""
        agent, profile = clean_name(agent, f"{side}_agent"), clean_name(profile, f"{side}_profile")
        if shorthand := clean_name(shorthand, side):
            if agent or profile:
                raise InvalidInput(f"give either {side} or {side}_agent and {side}_profile")
            parts = [part.strip() for part in shorthand.split("/")]
            if len(parts) > 2 or not all(parts):
                raise InvalidInput(f"{side} {quoted(shorthand)} is not AGENT or AGENT/PROFILE")
            return cls(*parts)
        if profile and not agent:
            raise InvalidInput(f"{side}_profile needs {side}_agent")
        return cls(agent, profile)


@dataclass(frozen=True, slots=True)
class Brief:
    """What a sender asks for."""

    session_id: str | None = None
    to_actor: str | None = None
    focus: str | None = None
    done_when: str | None = None
    from_route: AgentRoute = AgentRoute()  # noqa: RUF009
    to_route: AgentRoute = AgentRoute()  # noqa: RUF009
    upstream_task_id: str | None = None
    upstream_board_id: str | None = None
    priority: str | None = None
    due_at: int | None = None
    template: str | None = None
    note: str | None = None
    """With `behaviors`, an enclosure: plain text, as it was when the handoff was sent."""
    behaviors: str | None = None


@dataclass(frozen=True, slots=True)
class Handoff:
    num: int
    id: str
    session_id: str
    title: str
    """Its session's."""
    source_id: str | None
    from_actor: str
    to_actor: str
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
    created_at: int
    status: str
    revision: int
    claim_id: str | None
    held_by: str | None
    """The person who accepted it, when a person did."""
    attempt_count: int
    accepted_at: int | None
    completed_at: int | None
    result_fact_id: str | None
    outcome: str | None
    returned_at: int | None
    last_heartbeat_at: int | None
    heartbeat_count: int
    priority: str
    due_at: int | None
    template: str | None
    offer_num: int
    """The change that last made it pending: the dispatch, or a release, reassignment or return
    to its receiver."""
    offered_at: int
    changed_by: str | None
    """The person or actor behind its latest step."""
    ended_as: str | None
    """declined or cancelled. Its status is then completed, which is all that older agents know."""
    verdict: str | None
    """approved or rejected. Work that was sent back keeps it until the next return. An approval
    lapses while its result has another text, and then only `judged_by` tells of it."""
    verdict_fact_id: str | None
    judged_by: str | None
    judged_at: int | None
    remark: str | None
    """The latest of ask, answer, decline, cancel, reassign and release."""
    remark_fact_id: str | None
    remarked_at: int | None
    result_change: str | None = None
    """What has happened to its result since that was returned, or judged last."""

    @property
    def self_approved(self) -> bool:
        return self.verdict == Verdict.APPROVED and self.is_receiver(self.judged_by)

    def is_receiver(self, name: str | None) -> bool:
        return name in (self.to_actor, self.holder)

    @property
    def warnings(self) -> list[str]:
        """For wherever its result or its verdict is shown."""
        own = self.self_approved and f"Self-approved: {self.judged_by} also returned it."
        return [warning for warning in (self.result_warning, own) if warning]

    @property
    def result_warning(self) -> str | None:
        if not self.result_change:
            return None
        judged = f"{self.judged_by or 'someone'} {self.verdict or Verdict.APPROVED} it"
        since = "it was returned" if self.judged_at is None else judged
        if self.result_change == ResultChange.EDITED:
            return f"The result was edited after {since}."
        return f"The result has been {self.result_change}."

    @property
    def state(self) -> str:
        """One word for a person: pending, accepted, failed, returned, approved, rejected,
        declined, cancelled or completed."""
        if self.ended_as:
            return self.ended_as
        if self.outcome == Outcome.SUCCEEDED:
            return self.verdict or "returned"
        return self.outcome or self.status

    @property
    def subject(self) -> str:
        """What a person calls it: its focus, or else its session's title."""
        return self.focus or self.title

    @property
    def holder(self) -> str:
        return self.held_by or self.to_actor

    @property
    def has_question(self) -> bool:
        """Its receiver has asked the sender something, and waits for the answer."""
        return self.remark == "ask" and self.status != HandoffStatus.COMPLETED

    @property
    def last_activity_at(self) -> int:
        moments = self.returned_at, self.last_heartbeat_at, self.accepted_at, self.completed_at
        return max([self.offered_at, *filter(None, moments)])

    def overdue(self, now: int) -> bool:
        return (
            self.status != HandoffStatus.COMPLETED
            and self.due_at is not None
            and self.due_at <= now
        )

    @property
    def brief(self) -> Brief:
        return Brief(
            session_id=self.session_id,
            to_actor=self.to_actor,
            focus=self.focus,
            done_when=self.done_when,
            from_route=AgentRoute(self.from_agent, self.from_profile),
            to_route=AgentRoute(self.to_agent, self.to_profile),
            upstream_task_id=self.upstream_task_id,
            upstream_board_id=self.upstream_board_id,
            priority=self.priority,
            due_at=self.due_at,
            template=self.template,
            note=self.note,
            behaviors=self.behaviors,
        )


@dataclass(frozen=True, slots=True)
class HandoffStep:
    """Something to do to a handoff, with whatever that action takes."""

    action: str
    """A key of `steps.RULES`."""
    text: str | None = None
    """The reason, the question or the answer."""
    claim_id: str | None = None
    result_fact_id: str | None = None
    """The fact that is returned, or the one that a verdict is of."""
    outcome: str | None = None
    to_actor: str | None = None
    send_back: bool = False
    facts_used: Sequence[str] = ()
    """The outcome votes on these, unless the work was `aborted` before it could tell."""
    aborted: bool = False
    result_revision: int | None = None
    """For a verdict: the revision of the result that was read."""
    result: Draft | None = None
    """A new fact to return, in place of `result_fact_id`."""
    priority: str | None = None
    due_at: int | None = None
    """With `priority`, what `prioritize` changes. None leaves it as it is."""


class TakenStep(NamedTuple):
    """What it takes to undo a step."""

    seqs: range
    """The changes that it made."""
    before: list[dict[str, Any]]
    after: list[dict[str, Any]]
    """Its handoffs' rows."""


@dataclass(frozen=True)
class StepResult:
    """The handoffs after a step, and what its taker should be told."""

    handoffs: list[Handoff]
    notices: list[str]
    taken: TakenStep | None = field(default=None, kw_only=True, compare=False)
    """For an operator's step that changed something in this store."""

    @property
    def handoff(self) -> Handoff:
        return self.handoffs[0]


class HandoffEvent(NamedTuple):
    num: int
    handoff: Handoff
    action: str
    """dispatch, accept, succeeded, failed, complete, send_back, prioritize or one of `REMARKS`."""
    actor_id: str | None
    person: str | None
    at: int
    result: Fact | None
    """The evidence or the remark, unless it has been removed since."""
    to_actor: str
    """The recipient after this step."""
    overruled: bool = False
    """Another store took other steps meanwhile, and those hold."""


class OverruledStep(NamedTuple):
    action: str
    actor_id: str | None
    person: str | None
    at: int
    to_actor: str

    @property
    def words(self) -> str:
        target = f" to {self.to_actor}" if self.action == "reassign" else ""
        done = _DONE.get(self.action, self.action)
        return f"{done}{target} by {self.person or self.actor_id or 'no actor'}"


class AttachedFacts(NamedTuple):
    """The facts that a handoff points at, as far as they can still be read."""

    result: Fact | None = None
    verdict_reason: Fact | None = None
    remark: Fact | None = None
    result_is_hidden: bool = False
    """It is there, but private, or shared with others."""


@dataclass(frozen=True, slots=True)
class Packet:
    """What a receiver reads, rendered from the session as it is now."""

    session: Session
    from_actor: str | None
    brief: Brief
    handoff: Handoff | None
    """None in a preview."""
    fact_count: int
    omitted: int
    markdown: str
    notices: list[str]


class HandoffCard(NamedTuple):
    """A handoff on the board."""

    handoff: Handoff
    lane: Lane
    stale: bool
    age_ms: int
    next_action: str
    overdue: bool
    undeliverable: str | None = None
    """Why its recipient cannot see it."""
    is_urgent: bool = False
    """It is open, and urgent, nearly due or overdue."""


class Board(NamedTuple):
    generated_at: int
    stale_after_ms: int
    cards: list[HandoffCard]


class Desk(NamedTuple):
    """What one person sees of the handoffs."""

    inbox: list[HandoffCard]
    outbox: list[HandoffCard]
    everything: list[HandoffCard]
    covered: list[str]
    needing: frozenset[str]
    """The ids of those that wait for this person to act."""
    now: int

    @property
    def needing_attention(self) -> int:
        return len(self.needing)

    def receives(self, handoff: Handoff) -> bool:
        """Whether it is in this person's inbox."""
        return any(card.handoff.id == handoff.id for card in self.inbox)
