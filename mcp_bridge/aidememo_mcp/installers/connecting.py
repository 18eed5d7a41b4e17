"""Carries out `mcp-install`: plans every change, saves them, and checks that the server answers."""

from pathlib import Path

from aidememo_mcp.installers.clients import AgentClient
from aidememo_mcp.installers.placing import InstallRequest, is_personal
from aidememo_mcp.installers.probing import probe_http, probe_server
from aidememo_mcp.installers.registering import ConfigChange, HttpSettings, plan_install
from aidememo_mcp.tokens import BRIDGE_TOKEN, bridge_token, read_token
from aidememo_mcp.tool import Json
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.location import may_exist
from aidememo_store.base.settings import home


def connect(
    requests: list[tuple[AgentClient, InstallRequest]], dry_run: bool, verify: bool
) -> list[Json]:
    """Connect each client and report on it. If one is refused, none is written. The requests differ
    only in their actors."""
    request = requests[0][1]
    bridge = None if request.port is None else _bridge(request, dry_run)
    changes = [plan_install(client, asked, bridge) for client, asked in requests]
    if len({change.slot.path for change in changes}) < len(changes):
        raise InvalidInput("these homes would share one project file; give --scope user")
    if verify and not (dry_run or bridge):
        # The server opens it in the background, and would answer even if it could not.
        _home_source(request)
    reports = []
    for change in changes:
        backup = None if dry_run else change.document.save(change.secret)
        report: Json = _report(change, request, dry_run) | {"backup": backup and str(backup)}
        if verify and not dry_run:
            failure = _probe(change, request)
            report["verified"] = failure is None
            report["notices"] += [f"not verified: {failure}"] if failure else []
        reports.append(report)
    return reports


def _probe(change: ConfigChange, request: InstallRequest) -> str | None:
    if (entry := change.entry).url:
        return probe_http(entry)
    env = change.client.server_environment(change.slot.read())
    return probe_server(entry, env, entry.store(request.settings))


def _bridge(request: InstallRequest, dry_run: bool) -> HttpSettings:
    if not 0 < (request.port or 0) <= 65535:
        raise InvalidInput(f"port must be between 1 and 65535, not {request.port}")
    token_file = (request.token_file or home() / BRIDGE_TOKEN).expanduser().absolute()
    if request.token_file or token_file.exists():
        token = read_token(token_file)
    else:
        token = "TOKEN" if dry_run else bridge_token(home())
    if request.source_id or not is_personal(request.store):
        return HttpSettings(token, token_file, None)
    has_no_store = dry_run and not may_exist(request.store)
    return HttpSettings(token, token_file, "SOURCE" if has_no_store else _home_source(request))


def _home_source(request: InstallRequest) -> str | None:
    from aidememo_store.store import Store

    with Store(request.store, request.settings) as store:
        return store.at_home(Caller(), Path.cwd()).source_id


def _report(change: ConfigChange, request: InstallRequest, dry_run: bool) -> Json:
    slot, entry, changed = change.slot, change.entry, change.document.changed
    state = "Already connected" if not changed else "Would connect" if dry_run else "Connected"
    memory = entry.url or (request.store if entry.names_store else "each project's own memory")
    memory = (
        f"source {entry.source_id} of {memory}" if entry.source_id and not entry.url else memory
    )
    reach = "in this project" if slot.scope == "project" else "in every project"
    given = {"source_id": entry.source_id, "actor_id": entry.actor_id}
    given["remote_profile"] = entry.remote_profile
    if entry.remote_profile:
        memory = f"{memory}, with the handoffs of {entry.remote_profile}"
    return {
        "target": change.client.name,
        "method": "file-edit",
        "detail": f"{state} {change.client.name} as {entry.actor_id} to {memory}, {reach}: "
        f"{slot.path}",
        "overwrote": change.overwrote,
        "storage_backend": "sqlite" if isinstance(request.store, Path) else "postgresql",
        "store_path": str(request.store),
        **{key: value for key, value in given.items() if value},
        "path": str(slot.path),
        "scope": slot.scope,
        "transport": "http" if entry.url else "stdio",
        "changed": changed,
        "dry_run": dry_run,
        "entry": change.shown,
        "snippet": slot.format.put(slot.format.empty, slot.keys, change.shown),
        "notices": change.notices,
    }
