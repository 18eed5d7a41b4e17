"""`aidememo search`."""

from typing import Annotated

from cyclopts import App, Parameter

from aidememo_mcp import shapes
from aidememo_store.text import quoted
from aidememo_tui.cli.filters import NO_FILTERS, Filters
from aidememo_tui.cli.options import DEFAULTS, KeywordsOnly, Options, examples
from aidememo_tui.cli.output import Styled, notify, on_terminal, print_json, say
from aidememo_tui.cli.views.facts import print_hits

app = App(name="search", help_epilogue=examples("search 'redis timeout' --type lesson --last 30d"))

_LIMIT = 10


@app.default
def search(
    query: Annotated[str, Parameter(help="Keywords or a question.")],
    /,
    *,
    limit: Annotated[int | None, Parameter(alias="-l", help=f"Default: {_LIMIT}.")] = None,
    keywords_only: KeywordsOnly = False,
    explain: Annotated[bool, Parameter(help="Show what each score is made of.")] = False,
    # AideMemo's scripts ask for the best search there is, which is the default.
    hybrid: Annotated[bool, Parameter(alias="--auto", show=False)] = False,
    filters: Filters = NO_FILTERS,
    options: Options = DEFAULTS,
) -> None:
    with options.connect() as memory:
        store = memory.store
        if limit is None:
            limit = store.settings.get("search", "default_limit", default=_LIMIT)
        where = filters.where(current_only=False)
        found = store.search.find(
            memory.caller, query, where, limit=limit, keywords_only=keywords_only, explain=explain
        )
        memory.record("search", query, [hit.fact.id for hit in found.hits])
    notify(found.notices)
    if options.json:
        print_json(list(map(shapes.hit, found.hits)))
        return
    print_hits(store, found.hits, f"No fact matches {quoted(query)}.")
    if on_terminal() and found.total > len(found.hits):
        say(Styled(f"{len(found.hits)} of {found.total:,}; raise --limit for more", "muted"))
