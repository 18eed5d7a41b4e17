"""`aidememo context`."""

from typing import Annotated, Literal

from cyclopts import App, Parameter

from aidememo_mcp.briefing import record_corrections
from aidememo_mcp.tools import recall
from aidememo_store.activity.recall.values import PINNED_FACTS
from aidememo_tui.cli.calls import call_tool
from aidememo_tui.cli.options import DEFAULTS, Depth, KeywordsOnly, Limit, Options, examples
from aidememo_tui.cli.output import notify, print_json, print_markdown
from aidememo_tui.cli.views.recall import print_context

app = App(name="context", help_epilogue=examples("context", "context Redis --format text"))


@app.default
def context(
    topic: str | None = None,
    *,
    limit: Limit = 10,
    pinned_limit: int = PINNED_FACTS,
    recent_limit: int = 10,
    recent_days: int = 7,
    depth: Depth = 2,
    form: Annotated[Literal["full", "text"], Parameter(name="--format")] = "full",
    preview_chars: int | None = None,
    max_chars: int | None = None,
    keywords_only: KeywordsOnly = False,
    options: Options = DEFAULTS,
) -> None:
    """
    Args:
        topic: Also show what is known about this.
        pinned_limit: How many pinned facts.
        recent_limit: How many recent facts.
        recent_days: How far back is recent.
        form: text is the short outline that agents get.
        preview_chars: Cut each fact of the outline to this length.
        max_chars: Keep the outline or the JSON under this size. An outline's default is 4,000.
    """
    counts = {
        "limit": limit,
        "pinned_limit": pinned_limit,
        "recent_limit": recent_limit,
        "recent_days": recent_days,
        "depth": depth,
    }
    sizes = {"preview_chars": preview_chars, "max_chars": max_chars}
    arguments = {"topic": topic, "bm25_only": keywords_only, **counts, **sizes}
    with options.connect() as memory:
        if options.json and form == "full":
            print_json(call_tool(memory, "context", **arguments))
        elif form == "text" or any(sizes.values()):
            outline = str(memory.call(recall.context, arguments | {"format": "text"}))
            (print_json if options.json else print_markdown)(outline)
        else:
            call, _, known = memory.perform(recall.context, arguments)
            record_corrections(call, [one.id for one in known.corrections])
            notify(known.topic.notices if known.topic else ())
            print_context(known, memory.store.zone())
