"""`aidememo path`."""

from typing import Annotated

from cyclopts import App, Parameter

from aidememo_mcp import shapes
from aidememo_store.base.text import quoted
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.views.entities import arrow

app = App(name="path", help_epilogue=examples("path 'Checkout API' DNS"))


@app.default
def path(
    origin: Annotated[str, Parameter(name="FROM", help="The entity to start at.")],
    target: Annotated[str, Parameter(name="TO", help="The entity to reach.")],
    /,
    *,
    options: Options = DEFAULTS,
) -> None:
    with options.connect() as memory:
        edges = memory.store.graph.path(memory.caller, origin, target)
    steps = None if edges is None else list(map(shapes.step, edges))
    if edges is None:
        lines = [f"No relations lead from {quoted(origin)} to {quoted(target)}."]
    elif not edges:
        lines = [f"{quoted(origin)} and {quoted(target)} are one entity."]
    else:
        lines = [f"{place}. {arrow(edge.relation)}" for place, edge in enumerate(edges, 1)]
    options.report({"from": origin, "to": target, "steps": steps}, *lines)
