"""`aidememo copy`."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_store.base.copies import note_written
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.location import parse_location, same_store
from aidememo_store.base.settings import Settings
from aidememo_store.base.text import plural
from aidememo_tui.cli.options import DEFAULTS, Options, Place, examples
from aidememo_tui.cli.output import notify
from aidememo_tui.cli.progress import progress_bar

app = App(name="copy", help_epilogue=examples("copy postgresql://memo@db.example.com/memory"))


@app.default
def copy(
    destination: Annotated[Place, Parameter(help="A new file, or an empty database's address.")],
    /,
    *,
    options: Options = DEFAULTS,
) -> None:
    from aidememo_store.store import Store

    settings = Settings.load()
    old, new = options.store_path(settings), parse_location(destination)
    if same_store(old, new):
        raise InvalidInput(f"{new} is the store itself")
    with (
        progress_bar() as progress,
        Store(old, settings, progress=progress, if_missing="refuse") as source,
    ):
        before = source.changes.head()
        if isinstance(new, Path):
            note_written(new)
        with Store(new, settings) as target:
            rows = source.copy_into(target, progress)
        is_behind = source.changes.head() != before
    if is_behind:
        notify([f"{old} was written to meanwhile; 'export --all-sources' and 'import' bring that"])
    facts, total = plural(rows["am_facts"], "fact"), plural(sum(rows.values()), "row")
    shape = {"source": str(old), "destination": str(new), "verified": True, "rows": rows}
    options.report(shape, f"Copied {facts} to {new}, and verified all {total}")
