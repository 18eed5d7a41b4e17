"""`aidememo export`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.files import PRIVATE
from aidememo_store.base.progress import unwatched
from aidememo_store.base.sqlite_files import facts_in_export
from aidememo_store.base.text import plural, quoted
from aidememo_store.transfer.values import KINDS, Part, counted
from aidememo_tui.cli.files import Output, output_file
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import notify, on_terminal
from aidememo_tui.cli.progress import progress_bar

app = App(name="export", help_epilogue=examples("export --all-sources -o memory.jsonl"))


@app.default
def export(
    *,
    scope: Annotated[Part, Parameter(help="Which kind of record.")] = "all",
    output: Output = None,
    options: Options = DEFAULTS,
) -> None:
    with options.connect() as memory, progress_bar() as progress:
        store = memory.store
        with (
            output_file(output, store.location, PRIVATE)
            if output
            else nullcontext(sys.stdout) as file
        ):
            shown = unwatched if on_terminal() and not output else progress
            counts, notices = store.transfer.files.export(memory.caller, file.write, scope, shown)
            if output and not counts["fact"]:
                _refuse_to_empty(output, memory.caller.view.source_id)
    notify(notices)
    if output:
        totals = {name.replace(" ", "_"): counts[kind] for kind, name in KINDS.items()}
        shape = {"output": str(output), **totals}
        options.report(shape, f"Exported: {counted(counts)} to {output}")


def _refuse_to_empty(output: Path, source_id: str | None) -> None:
    """Refuse to replace an export that has facts by one that has none. A misspelt source, or a job
    that runs in the wrong folder, must not cost the last export."""
    if held := facts_in_export(output.expanduser()):
        of = f" of the source {quoted(source_id)}" if source_id else ""
        raise InvalidInput(
            f"{output} holds {plural(held, 'fact')} and this export{of} has none, "
            "so it is not replaced; check the source, or remove the file first"
        )
