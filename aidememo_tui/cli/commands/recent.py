"""`aidememo recent`."""

from typing import Annotated

from cyclopts import App, Parameter

from aidememo_mcp.tools import lists
from aidememo_tui.cli.filters import NO_FILTERS, Filters
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.views.facts import report_facts

app = App(name="recent", help_epilogue=examples("recent", "recent --last 12h --type decision -n 5"))


@app.default
def recent(
    *,
    limit: Annotated[
        int, Parameter(alias=("-n", "-l"), help="At most. With no time given, of the last 7 days.")
    ] = 20,
    filters: Filters = NO_FILTERS,
    options: Options = DEFAULTS,
) -> None:
    with options.connect() as memory:
        where = filters.where(current_only=False)
        facts = memory.perform(lists.recent, {"limit": limit}, where=where).value
    report_facts(options, facts, "Nothing that recent. Widen it with --last 30d.")
