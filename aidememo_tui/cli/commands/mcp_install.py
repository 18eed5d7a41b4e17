"""`aidememo mcp-install`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import App, Parameter

from aidememo_mcp.addresses import DEFAULT_PORT
from aidememo_mcp.tool import Json
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.settings import Settings
from aidememo_store.base.text import clean_name
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import Column, notify, print_json, say

if TYPE_CHECKING:
    from aidememo_mcp.installers.registering import ConfigChange

app = App(
    name="mcp-install",
    help_epilogue=examples(
        "mcp-install --target codex",
        "mcp-install --target claude --remote-profile team",
        "mcp-install --target cursor --http --print",
        "mcp-install --target codex --codex-home ~/.codex-b --actor-id b",
    ),
)

Target = Annotated[str, Parameter(help="The agent. See --list-targets.")]
CodexHomes = Annotated[
    list[Path] | None, Parameter(name="--codex-home", help="Repeatable. Default: CODEX_HOME.")
]
DryRun = Annotated[bool, Parameter(name="--print", help="Show the change, and write nothing.")]
ListTargets = Annotated[bool, Parameter(help="List the agents, and where each would get it.")]


@app.default
def mcp_install(
    *,
    target: Target = "claude",
    scope: Literal["user", "project"] | None = None,
    codex_homes: CodexHomes = None,
    actor_ids: Annotated[list[str] | None, Parameter(name="--actor-id")] = None,
    tools: Literal["all", "lean", "core"] | None = None,
    remote_profile: str | None = None,
    http: bool = False,
    port: int | None = None,
    auth_token_file: Path | None = None,
    uninstall: bool = False,
    force: bool = False,
    dry_run: DryRun = False,
    no_verify: bool = False,
    list_targets: ListTargets = False,
    options: Options = DEFAULTS,
) -> None:
    """
    Args:
        scope: Default: project for a repository's own store, else user.
        actor_ids: The agent's name in the memory, or one for each home. Default: the target.
        tools: Which to list. A new entry gets lean: the daily ones, which lead to the rest.
        remote_profile: Keep handoffs on this profile's server. Its token names the actor.
        http: Connect to the workbench's bridge, rather than start a server for each session.
        port: The bridge's. Default: the workbench's.
        auth_token_file: For an mcp-serve with a token of its own.
        uninstall: Remove the entry.
        force: Replace an entry for another program or store.
        no_verify: Do not check that the server answers.
    """
    from aidememo_mcp.installers import connecting, placing, registering
    from aidememo_mcp.installers.clients import WITH_SERVERS, clients_named

    if list_targets or target == "list":
        print_targets({one.name: one().user_slot().path for one in WITH_SERVERS}, options)
        return
    clients = clients_named(target, codex_homes)
    if uninstall:
        changes = [c for one in clients for c in registering.plan_uninstall(one, scope, force)]
        _remove(clients[0].name, changes, dry_run, options)
        return
    if not http and (port is not None or auth_token_file):
        raise InvalidInput("--port and --auth-token-file go with --http")
    if http and tools:
        raise InvalidInput("over HTTP the server chooses the tools: give --tools to mcp-serve")
    if remote_profile:
        if http or actor_ids or len(clients) > 1:
            given = "--http" if http else "--actor-id" if actor_ids else "second --codex-home"
            raise InvalidInput(f"--remote-profile is one actor on stdio, so it takes no {given}")
        actor_ids = [_actor_of(remote_profile)]
    settings = Settings.load()
    if http and port is None:
        port = settings.get("workbench", "port", default=DEFAULT_PORT)
    request = placing.InstallRequest(
        settings,
        options.store_path(settings),
        store_named=bool(options.store or options.project),
        source_id=options.source_id and (clean_name(options.source_id, "source_id") or ""),
        tools=tools,
        scope=scope,
        port=port,
        token_file=auth_token_file,
        force=force,
        remote_profile=remote_profile,
    )
    actors = [clean_name(actor, "actor_id") for actor in actor_ids or [""]]
    if len(actors) not in (1, len(clients)):
        raise InvalidInput("give one --actor-id, or one for each --codex-home")
    requests = [
        replace(request, actor_id=actor) for actor in actors * (len(clients) // len(actors))
    ]
    reports = connecting.connect(list(zip(clients, requests, strict=True)), dry_run, not no_verify)
    _report(reports, options)


def _actor_of(profile_name: str) -> str:
    from aidememo_mcp.remote.profiles import load_profile
    from aidememo_mcp.remote.team_client import TeamClient

    team = TeamClient.of(load_profile(profile_name))
    with team.client:
        return team.actor_id


def print_targets(places: dict[str, Path], options: Options) -> None:
    rows = [(name, str(path)) for name, path in places.items()]
    shape = [{"target": name, "path": path} for name, path in rows]
    options.report_table(shape, (Column("Target"), Column("Where", wraps=True)), rows)


def _report(reports: list[Json], options: Options) -> None:
    notify(dict.fromkeys(notice for report in reports for notice in report["notices"]))
    if options.json:
        print_json(reports[0] | ({"installs": reports} if len(reports) > 1 else {}))
        return
    for report in reports:
        say(report["detail"])
        if report["dry_run"]:
            say(report["snippet"].rstrip())
        if report["backup"]:
            say(f"The earlier file is kept as {report['backup']}")


def _remove(target: str, changes: list["ConfigChange"], dry_run: bool, options: Options) -> None:
    documents = {change.slot.path: change.document for change in changes}
    backups = [] if dry_run else [str(document.save()) for document in documents.values()]
    verb = "Would remove" if dry_run else "Removed"
    lines = [f"{verb} the {one.slot.scope}'s entry from {one.slot.path}" for one in changes]
    shape = {"target": target, "removed": list(map(str, documents)), "backups": backups}
    options.report(shape, *lines or [f"{target} has no aidememo entry here"])
