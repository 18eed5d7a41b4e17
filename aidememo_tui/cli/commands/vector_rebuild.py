"""`aidememo vector-rebuild`."""

import sys

from cyclopts import App

from aidememo_store.text import plural
from aidememo_tui.cli.options import DEFAULTS, Options
from aidememo_tui.cli.output import print_json, say

app = App(name="vector-rebuild")


@app.default
def vector_rebuild(*, options: Options = DEFAULTS) -> None:
    """Fetch the embedding model, and embed every fact of every source that has no vector yet."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    bar = Progress(*columns, console=Console(stderr=True), disable=not sys.stderr.isatty())
    with options.connect() as memory, bar:
        meaning, task = memory.store.meaning, bar.add_task("Fetching the model", total=None)
        count = meaning.rebuild(
            lambda done, total: bar.update(
                task, description="Embedding", completed=done, total=total
            )
        )
    if options.json:
        print_json({"model": meaning.model_name, "embedded": count})
    else:
        say(f"Embedded {plural(count, 'fact')} with {meaning.model_name}")
