"""`aidememo branch`."""

from typing import Annotated

from cyclopts import App, Parameter

from aidememo_mcp.exchange_shapes import merged_json, pushed_json
from aidememo_store.base.text import plural
from aidememo_tui.cli.options import DEFAULTS, Options, Place, examples
from aidememo_tui.cli.output import notify, say
from aidememo_tui.cli.progress import progress_bar
from aidememo_tui.cli.views.imports import report_import

app = App(name="branch", help_epilogue="")

Folder = Annotated[Place, Parameter(help="The folder that holds the branches.")]


@app.command(help_epilogue=examples("branch push /shared/memory --branch laptop"))
def push(
    folder: Folder,
    /,
    *,
    branch: Annotated[str, Parameter(alias="-b", help="Letters, digits, '.', '-' and '_'.")],
    base: Annotated[
        Place | None, Parameter(help="Only what changed since this backup.", metavar="PATH")
    ] = None,
    options: Options = DEFAULTS,
) -> None:
    """Write the current source, or the whole store, as a checksummed segment."""
    with options.connect() as memory, progress_bar() as progress:
        pushed = memory.store.transfer.branches.push(memory.caller, folder, branch, base, progress)
    notify(pushed.notices)
    reply = pushed_json(pushed)
    records = plural(reply["records_exported"], "record")
    options.report(reply, f"Pushed {records} to branch {branch}: {reply['segment_uri']}")


@app.command(help_epilogue=examples("branch merge /shared/memory"))
def merge(
    folder: Folder,
    /,
    *,
    branch: Annotated[str | None, Parameter(alias="-b", help="Default: all of them.")] = None,
    options: Options = DEFAULTS,
) -> None:
    """Add what the segments hold. Merging again, or in another order, gives the same."""
    with options.connect() as memory, progress_bar() as progress:
        merged = memory.store.transfer.branches.merge(memory.caller, folder, branch, progress)
    if not options.json:
        say(f"Merged {plural(merged.segments, 'segment')} from {merged.source}")
    report_import(merged.report, options.json, **merged_json(merged, branch))
