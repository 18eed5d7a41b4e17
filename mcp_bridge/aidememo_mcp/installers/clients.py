"""Each agent: where it keeps its servers, skills and hooks, and how it spells an entry."""

import os
import re
import sys
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from aidememo_mcp.addresses import SERVER_NAME
from aidememo_mcp.installers import variables
from aidememo_mcp.installers.documents import ConfigDocument
from aidememo_mcp.installers.entries import TOKEN_VARIABLE, ServerEntry
from aidememo_mcp.installers.formats import JSON, JSONC, TOML, YAML, ConfigFormat
from aidememo_mcp.tool import Json
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.git.checkout import is_checkout, main_checkout
from aidememo_store.base.settings import path_from
from aidememo_store.base.text import quoted

# What even the agents that filter the environment pass on, with Windows's names on the second line.
_BASICS = (
    "HOME|LOGNAME|PATH|SHELL|TERM|USER|"
    "(LOCAL)?APPDATA|HOMEDRIVE|HOMEPATH|PATHEXT|SYSTEMDRIVE|SYSTEMROOT|TEMP|USERNAME|USERPROFILE"
)


class ConfigSlot(NamedTuple):
    """The place of our entry in one file."""

    path: Path
    format: ConfigFormat
    table: tuple[str, ...]
    scope: str = "user"
    in_project: bool = False
    """The file lies in the project, so others may have written it and will read it."""

    @property
    def keys(self) -> tuple[str, ...]:
        return (*self.table, SERVER_NAME)

    def open(self) -> ConfigDocument:
        return ConfigDocument(self.path, self.format)

    def read(self) -> Any:
        return self.open().get(self.keys)


class AgentClient:
    """An agent that only reads skills. The others say where their servers are."""

    name: ClassVar[str]
    variable: ClassVar[str] = ""
    default_folder: ClassVar[str]
    project_file: ClassVar[str | None] = None
    hooks_file: ClassVar[str | None] = None
    hooks_format: ClassVar[ConfigFormat] = JSON
    hook_time_unit: ClassVar[int] = 1
    """How many of those in which it takes a hook's time-out make a second."""
    briefed_at_prompt: ClassVar[str | None] = None
    """Its event for a prompt, if it is briefed at the first of those and not at its start."""
    merges_scopes: ClassVar[bool] = False
    """It lays a project's entry over the user's key by key, rather than choosing one."""
    by_directory: ClassVar[bool] = False
    """It starts servers where it works, and a project's file is missing or needs trust. So a
    repository's store is best reached by an entry that names no store."""
    passes: ClassVar[str] = ".*"
    """A pattern for the variables that it gives a server unasked."""
    workspace: ClassVar[str | None] = None
    """Its word for the open folder, if it starts servers somewhere else."""
    stdio_settings: ClassVar[Json] = {}
    """Its own settings that a server needs, beside the entry. A person's value is kept."""

    def __init__(self, folder: Path | None = None) -> None:
        self.named_folder = folder and folder.expanduser().absolute()

    @property
    def folder(self) -> Path:
        return self.named_folder or path_from(self.variable, self.default_folder)

    def user_slot(self) -> ConfigSlot:
        raise InvalidInput(
            f"{self.name} takes no MCP servers; run 'aidememo skill install --target {self.name}'"
        )

    def project_slot(self, project: Path) -> ConfigSlot | None:
        if self.project_file is None:
            return None
        user, path = self.user_slot(), project / self.project_file
        # In the home folder, that path is the user's own file.
        if project.resolve() == Path.home().resolve() or path.resolve() == user.path.resolve():
            return None
        return user._replace(path=path, scope="project", in_project=True)

    def slots(self, project: Path) -> list[ConfigSlot]:
        """List the places that the agent reads in this project, the one that wins first."""
        return [slot for slot in (self.project_slot(project), self.user_slot()) if slot]

    def ignores(self, project: Path) -> str | None:
        """Why it will not read the project's file."""
        return None

    def has_plugin(self) -> bool:
        """Whether our plugin gives it the server, the skill and the hook."""
        return False

    def misspelled(self, written: Json) -> str | None:
        """What keeps the agent from understanding an entry that has a command or a URL."""
        entry = ServerEntry.read(written)
        model = self.http(entry.url, "") if entry.url else self.stdio(entry)
        for key in ("type", "transport"):
            if key in model and written.get(key, "stdio") != model[key]:
                return f"needs the {key} {model[key]}"
        if "env" in written and "environment" in model:
            return "has 'env', where the agent reads 'environment'"
        if type(written.get("command")) is not type(model.get("command")):
            return "has a command of the wrong form"
        return None

    def forwarded(self) -> list[str]:
        """The variables that an entry must name for the server to get them."""
        return []

    def server_environment(self, written: Json) -> dict[str, str]:
        """What the entry's server would get, if the agent were started from here."""
        passed = {n: value for n, value in os.environ.items() if re.fullmatch(self.passes, n)}
        named = {
            name: variables.expanded(value)
            for name, value in ServerEntry.read(written).env.items()
            if name in os.environ or not variables.is_passed_on(name, value)
        }
        return passed | named

    def stdio(self, entry: ServerEntry) -> Json:
        """Variables are forwarded by name, so that no secret is written down."""
        env = {name: variables.reference(name) for name in self.forwarded()} | entry.env
        return {"command": entry.command, "args": entry.args, "env": env}

    def http(self, url: str, token: str) -> Json:
        return {"url": url, "headers": {"Authorization": f"Bearer {token}"}}

    def http_by_reference(self, url: str, token_file: Path) -> Json:
        """For a file that must not hold the token."""
        return self.http(url, f"${{{TOKEN_VARIABLE}}}")


class Claude(AgentClient):
    name, variable, default_folder = "claude", "CLAUDE_CONFIG_DIR", "~/.claude"
    hooks_file = "settings.json"

    def user_slot(self) -> ConfigSlot:
        return ConfigSlot(path_from(self.variable, "~") / ".claude.json", JSON, ("mcpServers",))

    def project_slot(self, project: Path) -> ConfigSlot:
        """Its "local" scope, which needs no approval and is never committed."""
        table = ("projects", str(main_checkout(project) or project), "mcpServers")
        return self.user_slot()._replace(table=table, scope="project")

    def slots(self, project: Path) -> list[ConfigSlot]:
        committed = ConfigSlot(project / ".mcp.json", JSON, ("mcpServers",), "project", True)
        return [self.project_slot(project), committed, self.user_slot()]

    def has_plugin(self) -> bool:
        settings = ConfigDocument(self.folder / "settings.json", JSON)
        return settings.get(("enabledPlugins", f"{SERVER_NAME}@{SERVER_NAME}")) is True

    def stdio(self, entry: ServerEntry) -> Json:
        return {"type": "stdio"} | super().stdio(entry)

    def http(self, url: str, token: str) -> Json:
        return {"type": "http"} | super().http(url, token)


class Codex(AgentClient):
    name, variable, default_folder = "codex", "CODEX_HOME", "~/.codex"
    project_file, hooks_file = ".codex/config.toml", "hooks.json"
    merges_scopes = by_directory = True
    passes = f"{_BASICS}|LANG|LC_ALL|TMPDIR|TZ|SSL_CERT_FILE"
    # By default it waits one second for a server, then starts the turn without its tools. Making
    # ours `required` would instead stop Codex whenever the server cannot start.
    stdio_settings: ClassVar[Json] = {"mcp_optional_startup_grace_ms": 12_000}

    def user_slot(self) -> ConfigSlot:
        return ConfigSlot(self.folder / "config.toml", TOML, ("mcp_servers",))

    def slots(self, project: Path) -> list[ConfigSlot]:
        return [self.user_slot()] if self.ignores(project) else super().slots(project)

    def trusted_projects(self) -> list[Path]:
        config = self.user_slot().open()
        listed = config.get(["projects"])
        return [
            Path(folder)
            for folder in (listed if isinstance(listed, dict) else ())
            if config.get(("projects", folder, "trust_level")) == "trusted"
        ]

    def ignores(self, project: Path) -> str | None:
        if {project, main_checkout(project)} & set(self.trusted_projects()):
            return None
        return f"Codex reads it once you trust {project}, which it asks when you start it there"

    def forwarded(self) -> list[str]:
        return [*variables.WHOSE_MEMORY, *variables.machine_settings()]

    def server_environment(self, written: Json) -> dict[str, str]:
        named = listed_variables(written)
        passed = {name: value for name, value in os.environ.items() if name in named}
        return super().server_environment({}) | passed | ServerEntry.read(written).env

    def stdio(self, entry: ServerEntry) -> Json:
        start = {"command": entry.command, "args": entry.args}
        return start | {"env_vars": self.forwarded(), "env": entry.env}

    def http(self, url: str, token: str) -> Json:
        return {"url": url, "http_headers": super().http(url, token)["headers"]}

    def http_by_reference(self, url: str, token_file: Path) -> Json:
        return {"url": url, "bearer_token_env_var": TOKEN_VARIABLE}


class Gemini(AgentClient):
    name, variable = "gemini", "GEMINI_CLI_HOME"
    project_file, hooks_file = ".gemini/settings.json", "settings.json"
    hooks_format, hook_time_unit = JSONC, 1000
    # Without a terminal it puts a start's context before the prompt, which --resume then drops.
    briefed_at_prompt = "BeforeAgent"
    by_directory = True
    # It keeps back a proxy only if its address has a password.
    passes = "(?i)GIT_CONFIG_.*|(?!.*(TOKEN|SECRET|PASSW(OR)?D|KEY|AUTH|CRED|PRIVATE|CERT|PROXY)).*"

    @property
    def folder(self) -> Path:
        return path_from(self.variable, "~") / ".gemini"

    def user_slot(self) -> ConfigSlot:
        return ConfigSlot(self.folder / "settings.json", JSONC, ("mcpServers",))

    def slots(self, project: Path) -> list[ConfigSlot]:
        return [self.user_slot()] if self.ignores(project) else super().slots(project)

    def ignores(self, project: Path) -> str | None:
        if Path.cwd().resolve() != project.resolve():
            return f"Gemini CLI reads it only when you start it in {project} itself"
        return None

    def forwarded(self) -> list[str]:
        """Only those that are set, because it would pass on the others as empty."""
        filtered = (n for n in variables.machine_settings() if not re.fullmatch(self.passes, n))
        return [name for name in filtered if os.environ.get(name)]

    def misspelled(self, written: Json) -> str | None:
        """It tries HTTP for a URL that has no type."""
        return super().misspelled({"type": "http"} | written)

    def http(self, url: str, token: str) -> Json:
        return {"type": "http"} | super().http(url, token)


class Cursor(AgentClient):
    name, default_folder = "cursor", "~/.cursor"
    project_file, workspace = ".cursor/mcp.json", "${workspaceFolder}"

    def user_slot(self) -> ConfigSlot:
        return ConfigSlot(self.folder / "mcp.json", JSONC, ("mcpServers",))

    def http_by_reference(self, url: str, token_file: Path) -> Json:
        return self.http(url, f"${{env:{TOKEN_VARIABLE}}}")


class OpenCode(AgentClient):
    name = "opencode"
    merges_scopes = True

    @property
    def folder(self) -> Path:
        return path_from("XDG_CONFIG_HOME", "~/.config") / "opencode"

    def user_slot(self) -> ConfigSlot:
        return self._slot_in(self.folder)

    def project_slot(self, project: Path) -> ConfigSlot:
        return self._slot_in(project)._replace(scope="project", in_project=True)

    def _slot_in(self, folder: Path) -> ConfigSlot:
        """Choose between its two files. It reads both, so an entry stays in the one that has it."""
        slots = [
            ConfigSlot(folder / f"opencode.{end}", JSONC, ("mcp",)) for end in ("jsonc", "json")
        ]
        present = [slot for slot in slots if slot.path.exists()]
        holding = [slot for slot in present if len(present) > 1 and slot.read() is not None]
        return (holding or present or slots[1:])[0]

    def stdio(self, entry: ServerEntry) -> Json:
        command = [entry.command, *entry.args]
        return {"type": "local", "command": command, "enabled": True, "environment": entry.env}

    def http(self, url: str, token: str) -> Json:
        return {"type": "remote"} | super().http(url, token) | {"enabled": True}

    def http_by_reference(self, url: str, token_file: Path) -> Json:
        return self.http(url, f"{{file:{token_file}}}")


class Hermes(AgentClient):
    name, variable = "hermes", "HERMES_HOME"
    by_directory = True
    passes = f"{_BASICS}|LANG|LC_ALL|TMPDIR|XDG_.*"

    @property
    def folder(self) -> Path:
        """That of the profile which `hermes profile use` chose, unless HERMES_HOME is one."""
        on_windows = path_from("LOCALAPPDATA", "~/AppData/Local") / "hermes"
        root = path_from(self.variable, on_windows if sys.platform == "win32" else "~/.hermes")
        try:
            profile = (root / "active_profile").read_text("utf-8").strip().lower()
        except (OSError, UnicodeError):
            return root
        if profile in ("", "default") or root.parent.name == "profiles":
            return root
        return root / "profiles" / profile

    def forwarded(self) -> list[str]:
        return [*variables.WHOSE_MEMORY, *variables.KANBAN, *variables.machine_settings()]

    def user_slot(self) -> ConfigSlot:
        return ConfigSlot(self.folder / "config.yaml", YAML, ("mcp_servers",))


class OpenClaw(AgentClient):
    name, variable = "openclaw", "OPENCLAW_STATE_DIR"
    passes = _BASICS

    @property
    def folder(self) -> Path:
        return path_from(self.variable, path_from("OPENCLAW_HOME", "~") / ".openclaw")

    def user_slot(self) -> ConfigSlot:
        path = path_from("OPENCLAW_CONFIG_PATH", self.folder / "openclaw.json")
        return ConfigSlot(path, JSONC, ("mcp", "servers"))

    def forwarded(self) -> list[str]:
        """It warns of each reference to a variable that is not set, and takes capitals only."""
        return [n for n in variables.machine_settings() if n.isupper() and os.environ.get(n)]

    def http(self, url: str, token: str) -> Json:
        return super().http(url, token) | {"transport": "streamable-http"}


class Pi(AgentClient):
    name, variable, default_folder = "pi", "PI_CODING_AGENT_DIR", "~/.pi/agent"


class Shared(AgentClient):
    name, default_folder = "agents", "~/.agents"


WITH_SERVERS: tuple[type[AgentClient], ...]
WITH_SERVERS = Claude, Codex, Gemini, Cursor, OpenCode, Hermes, OpenClaw
_SKILLS_ONLY: tuple[type[AgentClient], ...] = (Pi, Shared)
CLIENTS = {client.name: client for client in WITH_SERVERS + _SKILLS_ONLY}
_ALIASES = {"claude-code": "claude", "gemini-cli": "gemini", "shared": "agents"}


def clients_named(target: str, codex_homes: list[Path] | None = None) -> list[AgentClient]:
    """Return the client of that name, or one for each Codex home."""
    name = target.strip().lower()
    if (client := CLIENTS.get(_ALIASES.get(name, name))) is None:
        raise InvalidInput(f"unknown target {quoted(target)}; choose from {', '.join(CLIENTS)}")
    if codex_homes and client is not Codex:
        raise InvalidInput("--codex-home goes with --target codex")
    found = [client(folder) for folder in codex_homes or ()] or [client()]
    if len({one.folder.resolve() for one in found}) < len(found):
        raise InvalidInput("the same --codex-home is given twice")
    return found


def project_around(directory: Path) -> Path:
    """The top of this checkout or worktree, else the directory itself."""
    folders = (folder for folder in (directory, *directory.parents) if folder != Path.home())
    return next(filter(is_checkout, folders), directory)


def effective(client: AgentClient, project: Path) -> tuple[ConfigSlot, Any] | None:
    """The entry that the agent uses in this project, as it is written."""
    written = ((slot, slot.read()) for slot in client.slots(project))
    found = next(((slot, entry) for slot, entry in written if entry is not None), None)
    if found and client.merges_scopes and found[0].in_project:
        return found[0], _laid_over(client.user_slot().read(), found[1])
    return found


def _laid_over(lower: Any, upper: Any) -> Any:
    if not (isinstance(lower, dict) and isinstance(upper, dict)):
        return upper
    return lower | {key: _laid_over(lower.get(key), value) for key, value in upper.items()}


def listed_variables(written: Any) -> list[Any]:
    """The `env_vars` of a Codex entry."""
    match written:
        case {"env_vars": [*names]}:
            return names
    return []
