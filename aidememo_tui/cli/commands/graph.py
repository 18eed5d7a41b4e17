"""`aidememo graph`."""

from typing import Annotated, Literal

from cyclopts import App, Parameter

from aidememo_mcp import shapes
from aidememo_tui.cli.options import DEFAULTS, Depth, Limit, Options, examples
from aidememo_tui.cli.output import notify, say
from aidememo_tui.cli.views import diagrams

app = App(
    name="graph",
    help_epilogue=examples("graph --from Redis", "graph --format dot | dot -Tsvg > memory.svg"),
)


@app.default
def graph(
    *,
    format: Annotated[
        Literal["mermaid", "dot"], Parameter(alias="-f", help="The language.")
    ] = "mermaid",
    start: Annotated[
        str | None, Parameter(name="--from", help="Draw only what surrounds this entity.")
    ] = None,
    depth: Depth = 2,
    limit: Limit = 100,
    options: Options = DEFAULTS,
) -> None:
    with options.connect() as memory:
        known, caller = memory.store.graph, memory.caller
        if start is None:
            drawn = known.whole(caller, limit)
        else:
            drawn = known.traverse(caller, start, depth, "both", limit)
    if drawn.omitted:
        notify([f"{drawn.omitted:,} more left out; raise --limit, or narrow it with --from."])
    draw = diagrams.dot if format == "dot" else diagrams.mermaid
    options.show(drawn, shapes.traversal, lambda one: say(*draw(one)))
