"""`aidememo activity workspace`."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_mcp.tool import Json
from aidememo_store.repo.workspaces.values import Workspace
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import Column

app = App(
    name="workspace",
    help="Choose the repositories whose commits count.",
    help_epilogue=examples("activity workspace add ~/src/shop --source-id shop"),
)

Folder = Annotated[Path, Parameter(help="Any folder of the repository.")]
_COLUMNS = Column("Source"), Column("Known as", "muted"), Column("Repository", wraps=True)


def _shape(workspace: Workspace) -> Json:
    return {
        "source_id": workspace.source_id or None,
        "path": str(workspace.path),
        "known_as": workspace.known_as,
        "missing": not workspace.path.is_dir(),
    }


@app.command
def add(folder: Folder = Path(), /, *, options: Options = DEFAULTS) -> None:
    """Count a repository's commits in this source."""
    with options.connect() as memory:
        workspace = memory.store.activity.digests.workspaces.register(memory.caller, folder)
    options.report(
        _shape(workspace), f"Commits in {workspace.path} count from now on, its past ones too."
    )


@app.command
def remove(folder: Folder, /, *, options: Options = DEFAULTS) -> None:
    """Stop reading a repository."""
    with options.connect() as memory:
        workspace = memory.store.activity.digests.workspaces.remove(memory.caller, folder)
    options.report(_shape(workspace), f"Removed {workspace.path}. The commits that were read stay.")


@app.default
@app.command(name="list")
def list_(*, options: Options = DEFAULTS) -> None:
    """List them, with those that count without being added."""
    with options.connect() as memory:
        found = list(map(_shape, memory.store.activity.digests.workspaces.all(memory.caller)))

    rows = [
        (one["source_id"] or "", one["known_as"], one["path"] + " (missing)" * one["missing"])
        for one in found
    ]
    options.report_table(found, _COLUMNS, rows, "None yet. Try: aidememo activity workspace add")
