"""What the scripted model does, one step for each request, in words that suit any agent."""

import json
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Shell:
    """Run a command with the agent's shell tool."""

    command: str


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
    """End the turn with the object that the agent's output schema asks for."""

    fields: dict


_KINDS = {kind.__name__: kind for kind in (Shell, Memory, Native, Say, Answer)}


def dump_steps(steps):
    return json.dumps([[type(step).__name__, vars(step)] for step in steps])


def load_steps(text):
    return [_KINDS[kind](**fields) for kind, fields in json.loads(text)]
