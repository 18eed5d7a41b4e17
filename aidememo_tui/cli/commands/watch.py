"""`aidememo watch`."""

import json
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_tui.cli.commands.ingest import Exclude, as_json, counts, warn
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import notify, say
from aidememo_tui.cli.progress import progress_bar

app = App(name="watch", help_epilogue=examples("watch docs"))


@app.default
def watch(
    folder: Annotated[Path, Parameter(help="A folder of Markdown pages.")],
    /,
    *,
    exclude: Exclude = None,
    options: Options = DEFAULTS,
) -> None:
    """Ingest a folder now and after each change, with a line for each time, until Ctrl-C."""
    folder = folder.expanduser()
    with options.connect() as memory:
        wiki = memory.store.repo.wiki
        for turn, _ in enumerate(wiki.changes_in(folder)):
            with progress_bar() as progress:
                report = wiki.ingest(memory.caller, folder, progress, exclude or ())
            if turn and not (report.files_changed or report.files_removed or report.problems):
                continue
            if options.json:
                print(json.dumps(as_json(report)))
            else:
                say("; ".join(f"{kind}: {line}" for kind, line in counts(report).items()))
            sys.stdout.flush()
            warn(report)
            if not turn:
                notify([f"Watching {folder}. Ctrl-C stops."])
