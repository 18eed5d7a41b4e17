"""`aidememo stats`."""

from functools import partial

from cyclopts import App

from aidememo_mcp import shapes
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.views.health import print_stats

app = App(name="stats", help_epilogue=examples("stats --all-sources"))


@app.default
def stats(*, options: Options = DEFAULTS) -> None:
    with options.connect() as memory:
        counted = memory.store.review.health.stats(memory.caller)
    options.show(counted, shapes.stats, partial(print_stats, memory.store.location))
