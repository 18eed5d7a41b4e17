"""What a reader makes of a transcript. This decides what is kept, and redacts it."""

import os
import re
from dataclasses import dataclass, field

from aidememo_store.activity.history.commands import command_line, error_lines
from aidememo_store.base.redaction import Redactor
from aidememo_store.memory.turns.values import TurnStep

_LONGEST_PROMPT, _LONGEST_MESSAGE = 16_000, 8000
_LONGEST_COMMAND, _LONGEST_ERROR, _LONGEST_NAME = 400, 500, 400
# Neither database stores half a surrogate pair, and PostgreSQL no NUL.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


@dataclass(slots=True)
class TurnDraft:
    key: str
    at: int
    ended_at: int
    prompt: str
    steps: list[TurnStep] = field(default_factory=list)
    folders: set[str] = field(default_factory=set)
    """Those in which it worked or touched a file."""


@dataclass(slots=True)
class ConversationDraft:
    """A reader calls its methods in the transcript's order. Times are in milliseconds, or 0 if
    unknown. When a transcript has grown, it must give the same steps and then further ones."""

    id: str
    """The client's own."""
    folder: str = ""
    current_folder: str = ""
    """Where it works at this point, if the transcript says so."""
    branch: str | None = None
    """Set if it ran in git."""
    origin: str = ""
    """The URL of its repository's remote."""
    parent_id: str | None = None
    """The conversation that started it as a subagent."""
    title: str | None = None
    """As a person or the client named it. Leave out a placeholder such as "New session"."""
    turns: list[TurnDraft] = field(default_factory=list)
    redactor: Redactor = field(default_factory=Redactor)

    def prompt(self, key: str, at: int, text: str) -> None:
        """Begin a turn. Its `key` is the same in each copy of it, as in a fork, and no other turn
        of this client has it. `text` is what a person typed, without what hooks have added."""
        self.turns.append(TurnDraft(key, at, at, self.kept(text, _LONGEST_PROMPT)))
        self.turns[-1].folders.add(self.current_folder)

    def message(self, at: int, text: str) -> None:
        """Add what the agent said. Never its thinking."""
        if text := self.kept(text, _LONGEST_MESSAGE):
            self._add(at, TurnStep("said", text))

    def command(self, at: int, line: str, status: int | None, output: str) -> None:
        """Add a command that has ended. Of its output only an error is kept."""
        if line := self.kept(command_line(line), _LONGEST_COMMAND):
            error = self.kept(error_lines(output, self.redactor), _LONGEST_ERROR) if status else ""
            self._add(at, TurnStep("ran", line, status, error))

    def file(self, at: int, path: str, edited: bool) -> None:
        """Add a file that the agent has read or changed."""
        if path := self.kept(path, _LONGEST_NAME):
            self._add(at, TurnStep("edited" if edited else "read", path))
            self.turns[-1].folders.add(os.path.dirname(path))  # noqa: PTH120

    def kept(self, text: str, longest: int = _LONGEST_NAME) -> str:
        """The text as it is stored. It is cut after redaction, which half a secret would pass."""
        text = _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", text[: longest * 8])
        text = self.redactor.unchecked(text.replace("\r\n", "\n")).strip()
        return text if len(text) <= longest else f"{text[:longest]}… (cut)"

    def _add(self, at: int, step: TurnStep) -> None:
        if not self.turns:
            # The transcript has lost its start.
            self.prompt(f"{self.id} start", at, "")
        turn = self.turns[-1]
        turn.steps.append(step)
        turn.folders.add(self.current_folder)
        turn.ended_at = max(turn.ended_at, at)
