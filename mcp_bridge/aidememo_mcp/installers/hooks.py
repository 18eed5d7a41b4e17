"""Adds our hooks to Claude Code, Codex or Gemini CLI, which share one format for hooks."""

import re
import shlex
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from aidememo_mcp.guarding import AFTER, AFTER_FAILURE, BEFORE, EDITORS, SHELL
from aidememo_mcp.installers import launcher
from aidememo_mcp.installers.clients import AgentClient
from aidememo_mcp.installers.documents import ConfigDocument
from aidememo_mcp.installers.entries import ServerEntry, own_command
from aidememo_mcp.tool import Json
from aidememo_store.base.errors import InvalidInput

_TIMEOUT_SECONDS = 5
_IN_POWERSHELL = re.compile(r"& '((?:[^']|'')*)'(.*)")
_TOOLS = "|".join([*EDITORS, SHELL])


class HookKind(NamedTuple):
    name: str
    events: dict[str, str | None]
    """Each with the tools that it is for."""

    def events_of(self, client: AgentClient) -> dict[str, str | None]:
        at_prompt = self is SESSION_START and client.briefed_at_prompt
        return {at_prompt: None} if at_prompt else self.events


SESSION_START = HookKind("hook", {"SessionStart": None})
# A command that fails may have changed files first.
GUARD = HookKind("guard", {BEFORE: _TOOLS, AFTER: _TOOLS, AFTER_FAILURE: SHELL})


def hook_for(client: AgentClient, kind: HookKind) -> Json:
    if kind is GUARD and client.name != "claude":
        raise InvalidInput(f"there is no guard for {client.name}; it is for Claude Code")
    words = [] if kind is GUARD else ["session-start", "--target", client.name]
    words += ["--at-prompt"] if client.briefed_at_prompt else []
    start = _start(client, str(launcher.program_for(client)), ["hook", *words])
    return {"type": "command", **start, "timeout": _TIMEOUT_SECONDS * client.hook_time_unit}


def _start(client: AgentClient, program: str, args: list[str]) -> Json:
    """Spell the hook's command. On Windows, Claude Code may use either of two shells, so it is
    given the words themselves. The others use PowerShell there, which runs a quoted path only
    after `&`."""
    command = shlex.join([program, *args])
    if sys.platform != "win32":
        return {"command": command}
    if client.name == "claude":
        return {"command": program, "args": args}
    quoted = program.replace("'", "''")
    in_powershell = " ".join([f"& '{quoted}'", *args])
    if client.name == "gemini":
        return {"command": in_powershell}
    return {"command": command, "commandWindows": in_powershell}


def installed_programs(client: AgentClient, kind: HookKind) -> dict[str, list[str]]:
    """List the programs of our installed hooks, by event."""
    document = _open(client)
    return {event: _programs(_groups(document, event), kind) for event in kind.events_of(client)}


def plan(client: AgentClient, kind: HookKind, wanted: bool) -> ConfigDocument:
    """The agent's file with this hook in it once, or not at all. Nothing is saved yet."""
    document, hook = _open(client), hook_for(client, kind)
    for event, tools in kind.events_of(client).items():
        groups = _groups(document, event)
        present = [one for group in groups for one in _hooks(group) if _our_program(one, kind)]
        if [_is_current(one, hook, kind) for one in present] != [True] * wanted:
            ours = ({"matcher": tools} if tools else {}) | {"hooks": [hook]}
            document.put(("hooks", event), _without(groups, kind) + [ours] * wanted or None)
            if document.get(["hooks"]) == {}:
                document.put(["hooks"], None)
    return document


def save(client: AgentClient, document: ConfigDocument) -> Path | None:
    """Save a plan, with the launcher for as long as a hook runs it. Returns the file's backup."""
    program = str(launcher.program_for(client))
    is_used = any(
        program in _programs(_groups(document, event), kind)
        for kind in (SESSION_START, GUARD)
        for event in kind.events_of(client)
    )
    if is_used:
        launcher.write(client)
    backup = document.save()
    if not is_used:
        launcher.remove(client)
    return backup


def _is_current(present: Json, wanted: Json, kind: HookKind) -> bool:
    """Whether a hook starts this program in this system's way. A person may have added options."""
    has_keys = wanted.keys() - {"timeout"} <= present.keys()
    has_keys &= str(present["command"]).startswith("& ") == wanted["command"].startswith("& ")
    program = _our_program(present, kind)
    has_options = _words(present)[1:] != _words(wanted)[1:]
    return has_keys and (
        program == _words(wanted)[0] or (has_options and program == str(own_command()))
    )


def _open(client: AgentClient) -> ConfigDocument:
    if client.hooks_file is None:
        raise InvalidInput(f"there is no hook for {client.name}; choose claude, codex or gemini")
    return ConfigDocument(client.folder / client.hooks_file, client.hooks_format)


def _groups(document: ConfigDocument, event: str) -> list[Any]:
    groups = document.get(("hooks", event)) or []
    if not isinstance(groups, list):
        raise InvalidInput(f"hooks.{event} of {document.path} must be a list; repair it")
    return groups


def _programs(groups: list[Any], kind: HookKind) -> list[str]:
    return [ours for group in groups for one in _hooks(group) if (ours := _our_program(one, kind))]


def _without(groups: list[Any], kind: HookKind) -> list[Any]:
    kept = []
    for group in groups:
        others = [one for one in _hooks(group) if not _our_program(one, kind)]
        if others == _hooks(group):
            kept.append(group)
        elif others:
            kept.append(group | {"hooks": others})
    return kept


def _hooks(group: Any) -> list[Any]:
    match group:
        case {"hooks": list(hooks)}:
            return hooks
    return []


def _words(hook: Any) -> list[str]:
    command = str(hook["command"])
    if called := _IN_POWERSHELL.fullmatch(command):
        return [called[1].replace("''", "'"), *called[2].split()]
    return [command, *hook["args"]] if "args" in hook else shlex.split(command)


def _our_program(hook: Any, kind: HookKind) -> str | None:
    with suppress(ValueError, TypeError, KeyError):
        program, *args = _words(hook)
        is_of_kind = ("session-start" in args) == (kind is SESSION_START)
        if ServerEntry(program).is_ours and "hook" in args and is_of_kind:
            return program
    return None
