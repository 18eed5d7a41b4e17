"""What the scripted model does, one step for each request, in words that suit any agent."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Shell:
    """Run a command with the agent's shell tool."""

    command: str


@dataclass(frozen=True)
class Read:
    """Read a file, by its whole path. Codex has only its shell for that."""

    path: str


@dataclass(frozen=True)
class Edit:
    """Replace one line of a file. Claude Code must have read it."""

    path: str
    old: str
    new: str


@dataclass(frozen=True)
class Subagent:
    """Give a task to a subagent, which follows its own steps, and wait for it."""

    task: str
    steps: list


@dataclass(frozen=True)
class Remark:
    """Say something, and in the same reply take a step."""

    text: str
    step: object


@dataclass(frozen=True)
class Memory:
    """Call one of our tools: `Memory("search", {"query": "redis"})`."""

    tool: str
    arguments: dict = field(default_factory=dict)
    server: str = "aidememo"


@dataclass(frozen=True)
class Native:
    """Call a tool of the agent's own, such as Claude Code's `Edit` or Codex's `apply_patch`."""

    tool: str
    arguments: dict | str


@dataclass(frozen=True)
class Say:
    """End the turn with a text."""

    text: str


@dataclass(frozen=True)
class Answer:
    """End the turn with the object that the agent's output schema asks for. A subagent of Gemini
    CLI must end so, with a `response`."""

    fields: dict
