"""`aidememo stats`."""

from cyclopts import App

from aidememo_mcp import shapes
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import print_json
from aidememo_tui.cli.views.health import print_stats

app = App(name="stats", help_epilogue=examples("stats --all-sources"))


@app.default
def stats(*, options: Options = DEFAULTS) -> None:
    with options.connect() as memory:
        counted = memory.store.review.health.stats(memory.caller)
    if options.json:
        print_json(shapes.stats(counted))
    else:
        print_stats(memory.store, counted)
