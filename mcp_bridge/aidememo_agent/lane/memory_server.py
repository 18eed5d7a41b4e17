"""The options that give a worker its own MCP server, on the handoff's store and as its receiver.

An installed entry would not do: it may name another store, and it names another actor.
"""

import json
import sys
from collections.abc import Mapping
from pathlib import Path

from aidememo_mcp.addresses import SERVER_NAME
from aidememo_mcp.installers.clients import Codex, effective, project_around
from aidememo_mcp.installers.entries import ServerEntry
from aidememo_mcp.installers.variables import WHOSE_MEMORY
from aidememo_store.base.location import without_passwords

_PLUGIN_SERVER = f"plugin_{SERVER_NAME}_{SERVER_NAME}"


def for_claude(env: Mapping[str, str]) -> list[str]:
    """Return Claude Code's options. They replace an entry of the same name, and the plugin's server
    follows the environment."""
    entry = _entry(env)
    server = {"command": entry.command, "args": entry.args, "env": entry.env}
    return [
        *("--mcp-config", json.dumps({"mcpServers": {SERVER_NAME: server}})),
        *("--allowedTools", f"mcp__{SERVER_NAME},mcp__{_PLUGIN_SERVER}"),
    ]


def for_codex(env: Mapping[str, str], workspace: Path) -> list[str]:
    """Return Codex's options, which are laid over an entry of the same name, key by key."""
    codex = Codex(Path(env["CODEX_HOME"]) if "CODEX_HOME" in env else None)
    entry, name = _entry(env), SERVER_NAME
    settings: dict[str, object] = {}
    found = effective(codex, project_around(workspace))
    if found and isinstance(found[1], dict) and "url" in found[1]:
        # Codex refuses an entry that has both a URL and a command.
        settings[f"{name}.enabled"], name = False, f"{name}_worker"
    server = {
        "command": entry.command,
        "args": entry.args,
        "env_vars": codex.forwarded(),
        **{f"env.{variable}": value for variable, value in entry.env.items()},
        "enabled": True,
        # Or Codex starts the turn without the tools, if the server takes over a second.
        "required": True,
        # Or it cancels every tool that can remove or overwrite something.
        "default_tools_approval_mode": "approve",
    }
    settings |= {f"{name}.{key}": value for key, value in server.items()}
    return [
        word
        for key, value in settings.items()
        for word in ("--config", f"mcp_servers.{key}={json.dumps(value, ensure_ascii=False)}")
    ]


def _entry(env: Mapping[str, str]) -> ServerEntry:
    """Describe the server. Anyone can read a command line, so passwords stay in the environment."""
    values = {name: env.get(name, "") for name in (*WHOSE_MEMORY, "AIDEMEMO_REMOTE_PROFILE")}
    fixed = {name: value for name, value in values.items() if without_passwords(value) == value}
    return ServerEntry(sys.executable, ["-P", "-m", "aidememo_tui", "mcp"], fixed)
