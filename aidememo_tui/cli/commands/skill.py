"""`aidememo skill`."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_tui.cli.commands.mcp_install import CodexHomes, ListTargets, Target, print_targets
from aidememo_tui.cli.options import DEFAULTS, Options, examples

app = App(name="skill", help_epilogue="")

Dest = Annotated[Path | None, Parameter(help="The skill's folder, instead of the target's.")]
Force = Annotated[bool, Parameter(help="Even if its text was edited or is another version's.")]


@app.command(help_epilogue=examples("skill install --target codex"))
def install(
    *,
    target: Target = "claude",
    dest: Dest = None,
    codex_homes: CodexHomes = None,
    force: Force = False,
    list_targets: ListTargets = False,
    options: Options = DEFAULTS,
) -> None:
    """Copy the skill's files to where an agent looks for skills."""
    from aidememo_mcp.installers import skills
    from aidememo_mcp.installers.clients import CLIENTS, clients_named

    if list_targets or target == "list":
        print_targets({name: skills.destination(one()) for name, one in CLIENTS.items()}, options)
        return
    dest = dest and dest.expanduser().absolute()
    clients = clients_named(target, codex_homes)
    backups = [backup for client in clients for backup in skills.install(client, dest, force)]
    folders = [dest or skills.destination(client) for client in clients]
    shape = {
        "target": clients[0].name,
        "dest": str(folders[0]),
        "files": [str(folder / name) for folder in folders for name in skills.FILES],
        "overwrote": bool(backups),
        "backups": list(map(str, backups)),
    }
    kept = [f"The earlier file is kept as {backup}" for backup in backups]
    options.report(shape, *(f"The skill is in {folder}" for folder in folders), *kept)


@app.command(help_epilogue=examples("skill uninstall --target codex"))
def uninstall(
    *,
    target: Target = "claude",
    dest: Dest = None,
    codex_homes: CodexHomes = None,
    force: Force = False,
    options: Options = DEFAULTS,
) -> None:
    """Remove the skill's files."""
    from aidememo_mcp.installers import skills
    from aidememo_mcp.installers.clients import clients_named

    dest = dest and dest.expanduser().absolute()
    clients = clients_named(target, codex_homes)
    removed = [str(path) for client in clients for path in skills.uninstall(client, dest, force)]
    lines = [f"Removed {path}" for path in removed] or ["The skill is not installed there"]
    options.report({"target": clients[0].name, "removed": removed}, *lines)
