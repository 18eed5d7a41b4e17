"""`aidememo aggregate`."""

from typing import Annotated, Literal

from cyclopts import App, Parameter

from aidememo_mcp.tools.aggregate import aggregate as aggregate_tool
from aidememo_store.base.limits import LARGEST_COUNT
from aidememo_store.search.totals.export import exported
from aidememo_store.search.totals.values import Grouping, Op
from aidememo_tui.cli.files import Output, output_file
from aidememo_tui.cli.filters import NO_FILTERS, Filters
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import notify, print_json
from aidememo_tui.cli.views.totals import print_aggregation

app = App(
    name="aggregate",
    help_epilogue=examples(
        "aggregate downtime --op sum_duration --last 30d",
        "aggregate --op sum_currency --group-by month",
    ),
)


@app.default
def aggregate(
    query: str = "*",
    *,
    op: Annotated[str, Parameter(choices=[op.value for op in Op])] = Op.COUNT.value,
    group_by: Grouping | None = None,
    match: Literal["all", "any"] = "all",
    limit: Annotated[int, Parameter(alias="-l")] = 50,
    preview_chars: int | None = None,
    leave_out: list[str] | None = None,
    count_anyway: list[str] | None = None,
    output: Output = None,
    filters: Filters = NO_FILTERS,
    options: Options = DEFAULTS,
) -> None:
    """
    Args:
        query: Words that a fact must hold; * takes every fact.
        op: What to work out.
        group_by: Give a figure for each.
        match: How many of the words a fact must hold.
        limit: Bounds the lists, never the totals.
        preview_chars: Cut each fact in the JSON to this length.
        leave_out: Id of a fact not to count.
        count_anyway: Id of a fact to count although it looks like a repeat.
        output: Write it all to a .md, .json or .csv file.
    """
    arguments = filters.arguments(current_only=True) | {
        "query": query,
        "op": op,
        "group_by": group_by,
        "match": match,
        "limit": LARGEST_COUNT if output else limit,
        "preview_chars": preview_chars,
        "exclude": leave_out,
        "include": count_anyway,
    }
    with options.connect() as memory:
        done = memory.perform(aggregate_tool, arguments)
    result = done.value
    if output:
        with output_file(output, memory.store.location) as file:
            file.write(exported(result, query, output))
        shape = {"output": str(output), "headline": result.headline}
        options.report(shape, f"Wrote {output}: {result.headline}")
    elif options.json:
        print_json(aggregate_tool.present(*done))
    else:
        print_aggregation(result, limit)
    notify(result.notices)
