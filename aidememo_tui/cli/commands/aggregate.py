"""`aidememo aggregate`."""

from typing import Annotated, Literal

from cyclopts import App, Parameter

from aidememo_store.aggregate.values import Grouping, Op
from aidememo_tui.cli.calls import call_tool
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
    """
    with options.connect() as memory:
        if options.json:
            reply = call_tool(
                memory,
                "aggregate",
                query=query,
                op=op,
                group_by=group_by,
                match=match,
                limit=limit,
                preview_chars=preview_chars,
                **filters.arguments(current_only=True),
            )
            print_json(reply)
            return
        result = memory.store.aggregates.run(
            memory.caller,
            query,
            Op(op),
            filters.where(current_only=True),
            limit=limit,
            match_any=match == "any",
            group_by=group_by,
        )
    print_aggregation(result, limit)
    notify(result.notices)
