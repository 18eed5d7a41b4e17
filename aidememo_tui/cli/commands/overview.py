"""`aidememo overview`."""

from functools import partial
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.views.health import print_overview

app = App(name="overview", help_epilogue=examples("overview --top-n 5"))


@app.default
def overview(
    *,
    top_n: Annotated[int, Parameter(alias="-n", help="How many entities to name.")] = 10,
    recent_days: Annotated[int, Parameter(help="How long a fact counts as recent.")] = 7,
    options: Options = DEFAULTS,
) -> None:
    held = options.call("overview", top_n=top_n, recent_days=recent_days)
    options.show(held, dict, partial(print_overview, recent_days=recent_days))
