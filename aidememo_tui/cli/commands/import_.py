"""`aidememo import`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_store.errors import InvalidInput
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.progress import progress_bar
from aidememo_tui.cli.views.imports import report_import

app = App(
    name="import",
    help_epilogue=examples("import memory.jsonl", "import ../old/_meta/wiki.sqlite"),
)

Source = Annotated[
    Path | None,
    Parameter(
        help="An export, an AideMemo store, or the MCP memory server's file. Default: stdin.",
        allow_leading_hyphen=True,
    ),
]


@app.default
def import_(path: Source = None, /, *, options: Options = DEFAULTS) -> None:
    from_stdin = path is None or str(path) == "-"
    if from_stdin and sys.stdin.isatty():
        raise InvalidInput("name the file to import, or pipe it in")
    with options.connect() as memory, progress_bar() as progress:
        exchange, caller = memory.store.exchange, memory.caller
        if path and not from_stdin:
            report = exchange.import_file(caller, path.expanduser(), progress)
        else:
            report = exchange.import_lines(caller, sys.stdin.buffer, "standard input", progress)
    report_import(report, options.json)
