"""Adds the `aidememo` server to an agent, or takes it out. Planning writes nothing."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from aidememo_mcp.addresses import LOOPBACK, BridgeAddress
from aidememo_mcp.installers.clients import (
    AgentClient,
    Codex,
    ConfigSlot,
    effective,
    listed_variables,
    project_around,
)
from aidememo_mcp.installers.documents import ConfigDocument
from aidememo_mcp.installers.entries import TOKEN_VARIABLE, ServerEntry, own_command
from aidememo_mcp.installers.placing import (
    InstallPlace,
    InstallRequest,
    Scope,
    owner_of,
    place,
)
from aidememo_mcp.installers.variables import ACTOR, SOURCE
from aidememo_mcp.tool import Json
from aidememo_store.base.errors import Conflict, StoreError
from aidememo_store.base.git.checkout import main_checkout
from aidememo_store.base.location import password_notices, same_store
from aidememo_store.base.text import quoted

# The keys that say how to connect. Any others, such as time-outs, are the user's.
_CONNECTION_KEYS = {
    *("type", "transport", "enabled", "disabled", "command", "args", "env", "environment"),
    *("url", "httpUrl", "headers", "http_headers", "bearer_token_env_var"),
}
_STDIO_KEYS = {"cwd", "env_vars"}
_OWN_VARIABLES = {SOURCE, ACTOR, "AIDEMEMO_STORE", "AIDEMEMO_PROJECT", "AIDEMEMO_REMOTE_PROFILE"}


@dataclass
class ConfigChange:
    client: AgentClient
    slot: ConfigSlot
    document: ConfigDocument
    overwrote: bool
    entry: ServerEntry = field(default_factory=ServerEntry)
    shown: Json = field(default_factory=dict)
    """The entry's connection as the agent spells it, without the token."""
    secret: bool = False
    notices: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class HttpSettings:
    """What an HTTP entry needs besides its port."""

    token: str
    token_file: Path
    source_id: str | None
    """The one that the store gives this directory."""


def plan_install(
    client: AgentClient, request: InstallRequest, bridge: HttpSettings | None = None
) -> ConfigChange:
    where = place(client, request)
    slot, document = where.slot, where.slot.open()
    written = document.get(slot.keys)
    old = ServerEntry.read(written)
    if written is not None and not request.force:
        _refuse_to_repoint(old, where, request)
    if isinstance(client, Codex):
        _refuse_mixed_transports(client, where, over_http=bool(bridge))
    request = _with_earlier_values(client, where, request)
    change = ConfigChange(client, slot, document, overwrote=False)
    kept = _users_part(written, over_http=bool(bridge)) if old.is_ours else {}
    if bridge and request.port:
        address = BridgeAddress(LOOPBACK, request.port, bridge.token)
        url = address.url(request.source_id or bridge.source_id, request.actor_id)
        change.entry = ServerEntry(url=url, headers=address.headers)
        wanted = _http(change, bridge)
    else:
        change.entry = _stdio(client, where, request)
        change.shown = client.stdio(change.entry)
        env = {name: value for name, value in old.env.items() if name not in _OWN_VARIABLES}
        own_env = env if old.is_ours else {}
        wanted = client.stdio(replace(change.entry, env=own_env | change.entry.env))
    if client.name == "opencode" and not document.existed:
        document.put(["$schema"], "https://opencode.ai/config.json")
    for key, value in () if bridge else client.stdio_settings.items():
        if document.get([key]) is None:
            document.put([key], value)
            change.notices.append(f"{key} is set, so that {client.name} waits for the tools")
    if "env_vars" in wanted:
        theirs = listed_variables(kept)
        kept["env_vars"] = theirs + [name for name in wanted["env_vars"] if name not in theirs]
    document.put(slot.keys, wanted | kept)
    change.overwrote = written is not None and document.changed
    change.notices += _notices(client, where, request)
    return change


def plan_uninstall(client: AgentClient, scope: Scope | None, force: bool) -> list[ConfigChange]:
    """Plan the entry's removal: from the user's and this project's files, or from one scope's."""
    slots = client.user_slot(), client.project_slot(project_around(Path.cwd()))
    documents: dict[Path, ConfigDocument] = {}
    changes = []
    for slot in slots:
        if slot is None or scope not in (None, slot.scope):
            continue
        document = documents.setdefault(slot.path, slot.open())
        if (written := document.get(slot.keys)) is None:
            continue
        if not (force or ServerEntry.read(written).is_ours):
            raise Conflict(f"{_unrelated(slot)}; --force removes it")
        document.put(slot.keys, None)
        for key, value in client.stdio_settings.items():
            if document.get([key]) == value:
                document.put([key], None)
        changes.append(ConfigChange(client, slot, document, overwrote=True))
    return changes


def _unrelated(slot: ConfigSlot) -> str:
    return f"{slot.path} has an 'aidememo' entry that was not written for this program"


def _refuse_to_repoint(old: ServerEntry, where: InstallPlace, request: InstallRequest) -> None:
    if not old.is_ours or old.refused_words:
        raise Conflict(f"{_unrelated(where.slot)}; --force replaces it")
    if old.names_store and where.names_store and not _reaches(old, request):
        raise Conflict(
            f"{where.slot.path} connects to another store; "
            f"--force switches it to {request.store}, and --store names the one to keep"
        )


def _reaches(entry: ServerEntry, request: InstallRequest) -> bool:
    with suppress(StoreError):
        return same_store(entry.store(request.settings), request.store)
    return False


def _refuse_mixed_transports(client: Codex, where: InstallPlace, over_http: bool) -> None:
    """Refuse to mix HTTP and stdio entries: Codex would merge them, and then not start at all."""
    in_projects = map(client.project_slot, [where.project, *client.trusted_projects()])
    for other in [client.user_slot()] if where.slot.in_project else filter(None, in_projects):
        written = None
        # Codex cannot read a damaged file either, with our entry or without.
        with suppress(StoreError):
            written = other.read()
        if written is not None and bool(ServerEntry.read(written).url) != over_http:
            raise Conflict(
                f"codex cannot combine HTTP and stdio entries, and {other.path} has the other "
                "kind; remove it with 'aidememo mcp-install --target codex --uninstall' there"
            )


def _with_earlier_values(
    client: AgentClient, where: InstallPlace, request: InstallRequest
) -> InstallRequest:
    """Fill in what the request leaves out from the earlier entry."""
    old = ServerEntry.read(where.slot.read())
    if not old.is_ours and where.slot.scope == "project":
        old = ServerEntry.read(client.user_slot().read())
    old = old if old.is_ours else ServerEntry()
    same_memory = bool(request.port) if old.url else bool(old.command) and _reaches(old, request)
    source_id = old.source_id if same_memory else None
    kept = old.remote_profile if request.remote_profile is None and not request.port else None
    if kept and request.actor_id not in (None, old.actor_id):
        raise Conflict(
            f"the token of its remote profile {quoted(kept)} names the actor; "
            "--remote-profile '' makes the entry local"
        )
    return replace(
        request,
        source_id=source_id if request.source_id is None else request.source_id,
        actor_id=request.actor_id or old.actor_id or client.name,
        # An entry that is there keeps its list.
        tools=request.tools or (old.tools if old.command else "lean"),
        remote_profile=kept or request.remote_profile,
    )


def _users_part(written: Json, over_http: bool) -> Json:
    ours = _CONNECTION_KEYS | (_STDIO_KEYS if over_http else set())
    return {key: value for key, value in written.items() if key not in ours}


def _stdio(client: AgentClient, where: InstallPlace, request: InstallRequest) -> ServerEntry:
    store = ["--store", str(request.store)] if where.names_store else []
    tools = ["--tools", request.tools] if request.tools and request.tools != "all" else []
    remote = ["--remote-profile", request.remote_profile] if request.remote_profile else []
    workspace = ["--workspace", client.workspace] if client.workspace else []
    env = {ACTOR: request.actor_id or client.name}
    # A blank one keeps the user's entry from lending its source to the project's.
    if request.source_id or (client.merges_scopes and where.slot.in_project):
        env[SOURCE] = request.source_id or ""
    args = ["--backend", "sqlite", *store, "mcp", *remote, *tools, *workspace]
    return ServerEntry(str(own_command()), args, env)


def _http(change: ConfigChange, bridge: HttpSettings) -> Json:
    client, url, path = change.client, change.entry.url, change.slot.path
    # A file among someone's dotfiles gets committed too.
    change.secret = not (change.slot.in_project or main_checkout(path.resolve().parent))
    if change.secret:
        change.shown = client.http(url, "TOKEN")
        return client.http(url, bridge.token)
    change.shown = client.http_by_reference(url, bridge.token_file)
    if TOKEN_VARIABLE in str(change.shown):
        change.notices.append(
            f"{path} could be committed, so it holds no token; "
            f"start {client.name} with {TOKEN_VARIABLE} set to the content of {bridge.token_file}"
        )
    return change.shown


def _notices(client: AgentClient, where: InstallPlace, request: InstallRequest) -> list[str]:
    notices = [] if request.port else password_notices(request.store)
    if where.slot.in_project:
        notices.append(f"{where.slot.path} is particular to this machine; keep it out of git")
        notices += filter(None, [client.ignores(where.project)])
    elif where.slot.scope == "user":
        if where.names_store and not request.port and owner_of(request.store):
            notices.append(f"{client.name} will use this repository's store in every project")
        if request.source_id:
            notices.append(f"{client.name} will use {request.source_id} in every project")
    with suppress(StoreError):
        winner = effective(client, where.project)
        if winner and winner[0].scope == "project" and winner[0] != where.slot:
            notices.append(f"in {where.project}, the project's entry in {winner[0].path} wins")
    return notices
