"""`aidememo query`."""

from typing import Annotated

from cyclopts import App, Parameter

from aidememo_mcp import shapes
from aidememo_mcp.tools import recall
from aidememo_store.activity.recall.values import QueryMode
from aidememo_tui.cli.filters import Last
from aidememo_tui.cli.options import DEFAULTS, Depth, KeywordsOnly, Limit, Options, examples
from aidememo_tui.cli.output import notify
from aidememo_tui.cli.views.recall import print_topic

app = App(name="query", help_epilogue=examples("query Redis --last 30d"))


@app.default
def query(
    topic: str,
    /,
    *,
    limit: Limit = 10,
    depth: Depth = 2,
    recent_limit: int = 10,
    last: Last = None,
    mode: Annotated[str, Parameter(alias="-m")] = QueryMode.HYBRID.value,
    current_only: bool = False,
    file: str | None = None,
    keywords_only: KeywordsOnly = False,
    options: Options = DEFAULTS,
) -> None:
    """
    Args:
        topic: Keywords, or an entity's name.
        recent_limit: How many of the entity's recent facts to show.
        mode: naive (search only), local (the entity only), hybrid or global.
        file: Only facts that cite this path, file name or folder.
        current_only: Leave out superseded facts.
    """
    counts = {"limit": limit, "depth": depth, "recent_limit": recent_limit}
    how = {"mode": mode, "current_only": current_only, "bm25_only": keywords_only}
    with options.connect() as memory:
        arguments = {"topic": topic, "file": file, **counts, **how}
        known = memory.perform(recall.query, arguments, recent_since=last).value
    notify(known.notices)
    options.show(known, shapes.query_result, print_topic)
