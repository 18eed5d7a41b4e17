"""`aidememo import`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_store.base.errors import InvalidInput
from aidememo_store.importers.running import TOOLS, ImportRequest, import_from, tool_named
from aidememo_store.memory.turns.values import CLIENT_TITLES
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.progress import progress_bar
from aidememo_tui.cli.views.imports import report_history, report_import

app = App(
    name="import",
    help_epilogue=examples(
        "import --from claude",
        "import memory.jsonl",
        "import ../old/_meta/wiki.sqlite",
        "import --from aegis --dry-run",
    ),
)

Source = Annotated[
    Path | None,
    Parameter(
        help="An export, an AideMemo store, or the MCP memory server's file. Default: stdin, or "
        "with --from, where that tool keeps its data.",
        allow_leading_hyphen=True,
    ),
]
Tool = Annotated[
    str | None,
    Parameter(
        name="--from",
        metavar="FORMAT",
        help=f"An agent's conversations, or another tool's data: {', '.join(TOOLS)}.",
    ),
]


@app.default
def import_(
    path: Source = None,
    /,
    *,
    tool: Tool = None,
    dry_run: Annotated[bool, Parameter(help="Report what would happen; store nothing.")] = False,
    as_global: Annotated[
        bool, Parameter(help="Give Aegis's global memories to every source. Needs --operator.")
    ] = False,
    owner: Annotated[
        str | None, Parameter(metavar="ACTOR", help="Gets Aegis's private memories of no agent.")
    ] = None,
    repo: Annotated[
        str | None, Parameter(metavar="KEY", help="The repository that gets notes or a map.")
    ] = None,
    options: Options = DEFAULTS,
) -> None:
    if tool is None and (as_global or owner):
        raise InvalidInput("--as-global and --owner go with --from aegis")
    if tool is None and repo:
        raise InvalidInput("--repo goes with --from notes or --from behavior-map")
    from_stdin = str(path) == "-" or (path is None and tool is None)
    if from_stdin and sys.stdin.isatty():
        raise InvalidInput("name the file to import, or pipe it in")
    with options.connect() as memory, progress_bar() as progress:
        exchange, caller = memory.store.transfer.files, memory.caller
        if tool is not None:
            stream = sys.stdin.buffer if from_stdin else None
            request = ImportRequest(
                stream=stream,
                as_global=as_global,
                owner=owner,
                repo=repo,
                directory=memory.directory,
                dry_run=dry_run,
                progress=progress,
            )
            report = import_from(memory.store, caller, tool, path, request)
        elif path and not from_stdin:
            report = exchange.import_file(caller, path.expanduser(), progress, dry_run)
        else:
            name = "standard input"
            report = exchange.import_lines(caller, sys.stdin.buffer, name, progress, dry_run)
    is_history = tool_named(tool or "") in CLIENT_TITLES
    (report_history if is_history else report_import)(report, options.json, dry_run=dry_run)
