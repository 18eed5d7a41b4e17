"""`aidememo search`."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_mcp import shapes
from aidememo_mcp.connection import Connection
from aidememo_mcp.tools.search import search as search_tool
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.ids import new_id
from aidememo_store.base.settings import Settings
from aidememo_store.base.text import quoted
from aidememo_store.memory.facts.values import CURRENT, FactFilter
from aidememo_store.search.values import Hit, SearchResult
from aidememo_tui.cli.filters import NO_FILTERS, Filters
from aidememo_tui.cli.options import DEFAULTS, Depth, KeywordsOnly, Options, examples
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
    turns: Annotated[
        bool | None,
        Parameter(negative="--no-turns", help="Only turns of agents' conversations, or none."),
    ] = None,
    traverse_from: Annotated[
        str | None, Parameter(help="Only about this entity, or one that its relations lead to.")
    ] = None,
    depth: Depth = 2,
    all_projects: Annotated[bool, Parameter(help="Search every project's store.")] = False,
    # AideMemo's scripts ask for the best search there is, which is the default.
    hybrid: Annotated[bool, Parameter(alias="--auto", show=False)] = False,
    via: Annotated[str | None, Parameter(show=False)] = None,
    filters: Filters = NO_FILTERS,
    options: Options = DEFAULTS,
) -> None:
    if via is not None:
        raise InvalidInput(
            "--via is not part of AideMemo Workbench; leave it out to search the store directly, "
            "which is safe while a server has it open"
        )
    # Starting NumPy's threads takes longer than the little algebra that they would share.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    settings = Settings.load()
    if limit is None:
        limit = settings.get("search", "default_limit", default=_LIMIT)

    arguments = {"query": query, "limit": limit, "bm25_only": keywords_only, "explain": explain}
    arguments |= filters.arguments(current_only=False) | {"turns": turns}

    def find(memory: Connection) -> SearchResult:
        within = CURRENT
        if traverse_from is not None:
            reached = memory.store.graph.traverse(memory.caller, traverse_from, depth).entities
            within = FactFilter(any_entity=tuple(entity.name for entity in reached))
        return memory.perform(search_tool, arguments, within=within).value

    nothing = f"No fact matches {quoted(query)}."
    if all_projects:
        hits = _in_projects(options, settings, find)[:limit]
        if options.json:
            print_json([{"project": name, "result": shapes.hit(hit)} for name, hit in hits])
        else:
            print_hits([hit for _, hit in hits], nothing, [name for name, _ in hits])
        return
    with options.connect() as memory:
        found = find(memory)
    notify(found.notices)
    if options.json:
        search_id = {"session_id": new_id()}
        print_json([shapes.hit(hit) | search_id for hit in found.hits])
        return
    print_hits(found.hits, nothing)
    if on_terminal() and found.total > len(found.hits):
        say(Styled(f"{len(found.hits)} of {found.total:,}; raise --limit for more", "muted"))


def _in_projects(
    options: Options, settings: Settings, find: Callable[[Connection], SearchResult]
) -> list[tuple[str, Hit]]:
    """Search every project's store. Returns each hit with its project, best first."""
    projects = settings.get("projects", default=dict[str, object]())
    if not projects:
        raise InvalidInput("there are no projects; add one with 'aidememo project create'")
    hits, notices = [], list[str]()
    for name in projects:
        path = settings.get("projects", name, "path", default="")
        try:
            if not path:
                raise NotFound("it names no store")
            with replace(options, store=path, if_missing="refuse").connect() as memory:
                found = find(memory)
        except NotFound as absent:
            notices.append(f"Skipped the project {quoted(name)}: {absent}")
        else:
            hits += [(name, hit) for hit in found.hits]
            notices += found.notices
    notify(dict.fromkeys(notices))
    hits.sort(key=lambda pair: -pair[1].score)
    return [(name, hit._replace(rank=rank)) for rank, (name, hit) in enumerate(hits, 1)]
