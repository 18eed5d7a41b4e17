"""`aidememo vector-rebuild`."""

from functools import partial

from cyclopts import App

from aidememo_store.base.text import plural
from aidememo_tui.cli.options import DEFAULTS, Options
from aidememo_tui.cli.progress import progress_bar

app = App(name="vector-rebuild")


@app.default
def vector_rebuild(*, options: Options = DEFAULTS) -> None:
    """Fetch the embedding model, and embed every fact of every source that has no vector yet."""
    with options.connect() as memory, progress_bar() as progress:
        meaning = memory.store.search.meaning
        progress("Fetching the model", 0, None)
        count = meaning.rebuild(partial(progress, "Embedding"))
    options.report(
        {"model": meaning.model_name, "embedded": count},
        f"Embedded {plural(count, 'fact')} with {meaning.model_name}",
    )
