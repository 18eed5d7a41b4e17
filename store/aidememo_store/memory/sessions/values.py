from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from typing import NamedTuple

from aidememo_store.base.text import plural, shell_quoted
from aidememo_store.memory.facts.values import Fact, Occurrence
from aidememo_store.memory.turns.values import Conversation

TICKET_TAGS = ("workflow-start", "ticket")
TICKET_PREFIX = "Workflow ticket: "
CANVAS_FACTS = 80
LABEL_WIDTH = 48


def is_ticket(fact: Fact) -> bool:
    return TICKET_TAGS[0] in fact.tags and fact.content.startswith(TICKET_PREFIX)


@dataclass(frozen=True, slots=True)
class Resume:
    """How a shell or an agent takes up a session."""

    session_id: str
    source_id: str | None

    @property
    def env(self) -> dict[str, str]:
        source = {"AIDEMEMO_SOURCE_ID": self.source_id} if self.source_id else {}
        return {"AIDEMEMO_SESSION_ID": self.session_id, **source}

    @property
    def exports(self) -> str:
        return "\n".join(f"export {name}={shell_quoted(value)}" for name, value in self.env.items())

    @property
    def source_option(self) -> str:
        """The `--source-id` option with a trailing space, or nothing."""
        if not self.source_id:
            return ""
        joint = "=" if self.source_id.startswith("-") else " "
        return f"--source-id{joint}{shell_quoted(self.source_id)} "

    @property
    def command(self) -> str:
        session = shell_quoted(self.session_id)
        return f'eval "$(aidememo session resume {self.source_option}{session})"'


@dataclass(frozen=True, slots=True)
class Session:
    num: int
    id: str
    source_id: str | None
    actor_id: str | None
    title: str
    source: str | None
    parent_id: str | None
    created_at: int
    fact_count: int
    active_at: int
    """When it last got a fact."""
    closed: bool
    conversation: Conversation | None = None

    @property
    def topic(self) -> str:
        return self.title if self.conversation else self.source or self.title

    @property
    def size(self) -> str:
        """Such as "3 facts", or "2 turns, 1 fact"."""
        if not self.conversation:
            return plural(self.fact_count, "fact")
        facts = f", {plural(self.fact_count, 'fact')}" if self.fact_count else ""
        return plural(self.conversation.turn_count, "turn") + facts

    @property
    def resume(self) -> Resume:
        return Resume(self.id, self.source_id)


class ThreadEntry(NamedTuple):
    """A fact in a session's thread, and the occurrence that last put it there."""

    fact: Fact
    occurrence: Occurrence

    @property
    def is_ticket(self) -> bool:
        return is_ticket(self.fact)


class Thread(NamedTuple):
    session: Session
    entries: list[ThreadEntry]
    """The newest, oldest first."""
    omitted: int
    zone: tzinfo
    """In which its times are written out."""
    subagents: Sequence[Session] = ()


@dataclass(frozen=True, slots=True)
class Canvas:
    session: Session
    facts: list[Fact]
    omitted: int
    markdown: str
