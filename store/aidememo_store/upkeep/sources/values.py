"""A source, as it is listed."""

from typing import NamedTuple

from aidememo_store.base.text import plural

OUTSIDE_GIT = "personal"


class Source(NamedTuple):
    source_id: str
    facts: int
    """The current ones."""
    sessions: int
    handoffs: int

    @property
    def contents(self) -> str:
        facts, sessions = plural(self.facts, "fact"), plural(self.sessions, "session")
        return f"{facts}, {sessions} and {plural(self.handoffs, 'handoff')}"
