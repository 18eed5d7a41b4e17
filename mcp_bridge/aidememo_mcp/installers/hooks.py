"""Adds the session-start hook to Claude Code or Codex, which share one format for hooks."""

import shlex
from contextlib import suppress
from typing import Any

from aidememo_mcp.installers.clients import Client
from aidememo_mcp.installers.documents import Document
from aidememo_mcp.installers.entries import Entry, own_command
from aidememo_mcp.installers.formats import JSON
from aidememo_mcp.tool import Json
from aidememo_store.errors import InvalidInput

EVENT = "SessionStart"
_KEYS = ("hooks", EVENT)
_TIMEOUT_SECONDS = 5


def hook_for(client: Client) -> Json:
    command = shlex.join([str(own_command()), "hook", "session-start", "--target", client.name])
    return {"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS}


def installed_programs(client: Client) -> list[str]:
    groups = _groups(_open(client))
    return [ours for group in groups for hook in _hooks(group) if (ours := _our_program(hook))]


def plan(client: Client, wanted: bool) -> Document:
    """The agent's file with our hook in it once, or not at all. Nothing is saved yet."""
    document, hook = _open(client), hook_for(client)
    if installed_programs(client) == ([str(own_command())] if wanted else []):
        return document
    groups = []
    for group in _groups(document):
        others = [one for one in _hooks(group) if not _our_program(one)]
        if others == _hooks(group):
            groups.append(group)
        elif others:
            groups.append(group | {"hooks": others})
    document.put(_KEYS, [*groups, {"hooks": [hook]}] if wanted else groups or None)
    return document


def _open(client: Client) -> Document:
    if client.hooks_file is None:
        raise InvalidInput(f"there is no hook for {client.name}; choose claude or codex")
    return Document(client.folder / client.hooks_file, JSON)


def _groups(document: Document) -> list[Any]:
    groups = document.get(_KEYS) or []
    if not isinstance(groups, list):
        raise InvalidInput(f"{'.'.join(_KEYS)} of {document.path} must be a list; repair it")
    return groups


def _hooks(group: Any) -> list[Any]:
    match group:
        case {"hooks": list(hooks)}:
            return hooks
    return []


def _our_program(hook: Any) -> str | None:
    with suppress(ValueError, TypeError, KeyError):
        program, *args = shlex.split(str(hook["command"]))
        if Entry(program).is_ours and "session-start" in args:
            return program
    return None
