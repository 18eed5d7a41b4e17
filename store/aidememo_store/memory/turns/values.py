"""Conversations, their turns, and the steps of a turn."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

CLIENT_TITLES = {
    "claude": "Claude Code",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "opencode": "OpenCode",
}


class TurnStep(NamedTuple):
    """One thing that the agent said or did."""

    kind: Literal["said", "ran", "edited", "read"]
    text: str
    """The message, the command or the file's path."""
    status: int | None = None
    """A command's exit status, if it is known."""
    error: str = ""
    """The lines of a failed command that say why."""
    mended: str = ""
    """Of a command that has passed: the error with which it failed before."""
    mended_by: str = ""
    """What was done in between, such as "editing `pool.py`"."""
    failed_as: str = ""
    """The command that failed, if it was written differently."""

    @property
    def is_file(self) -> bool:
        return self.kind in ("edited", "read")


@dataclass(frozen=True, slots=True)
class Conversation:
    num: int
    id: str
    """That of its session."""
    source_id: str | None
    client: str
    citation: str
    """`CLIENT:CONVERSATION_ID`. A subagent's is that of the conversation which started it."""
    title: str
    folder: str
    branch: str | None
    parent_id: str | None
    """The session that started it as a subagent, or from which it was forked."""
    is_subagent: bool
    started_at: int
    active_at: int
    turn_count: int


@dataclass(frozen=True, slots=True)
class Turn:
    """A prompt, and all that the agent did until the next."""

    num: int
    id: str
    conversation: Conversation
    position: int
    """From 1."""
    at: int
    prompt: str
    steps: list[TurnStep]

    @property
    def answer(self) -> str:
        """The agent's last message."""
        return next((step.text for step in reversed(self.steps) if step.kind == "said"), "")

    def files(self, *kinds: str) -> list[str]:
        """The files that it touched, or only those that it "edited" or "read"."""
        wanted = kinds or ("edited", "read")
        return list(dict.fromkeys(step.text for step in self.steps if step.kind in wanted))
