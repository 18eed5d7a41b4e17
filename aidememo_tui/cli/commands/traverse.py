"""`aidememo traverse`."""

from typing import Annotated

from cyclopts import App, Parameter

from aidememo_mcp import shapes
from aidememo_store.base.text import plural
from aidememo_store.memory.graph.values import Direction
from aidememo_tui.cli.options import DEFAULTS, Depth, Options, examples
from aidememo_tui.cli.output import Styled, print_json, say
from aidememo_tui.cli.views.entities import arrow, print_entities

app = App(name="traverse", help_epilogue=examples("traverse Redis --direction reverse -d 1"))


@app.default
def traverse(
    entity: Annotated[str, Parameter(help="Where to start.")],
    /,
    *,
    depth: Depth = 2,
    direction: Annotated[Direction, Parameter(help="Which way to follow them.")] = "forward",
    options: Options = DEFAULTS,
) -> None:
    with options.connect() as memory:
        reached = memory.store.graph.traverse(memory.caller, entity, depth, direction)
    if options.json:
        print_json(shapes.traversal(reached))
        return
    relations = reached.relations
    counts = plural(len(reached.entities), "entity"), plural(len(relations), "relation")
    say(Styled(", ".join(counts), "heading"))
    print_entities(reached.entities)
    if relations:
        say("", *map(arrow, relations))
