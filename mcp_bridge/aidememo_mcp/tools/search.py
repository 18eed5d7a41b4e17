"""aidememo_search."""

from aidememo_mcp import budget, outlines, shapes
from aidememo_mcp.filters import FILTERS, fact_filter
from aidememo_mcp.parameters import REQUIRED, Arguments, choice, count, flag, text
from aidememo_mcp.tool import Call, Reply, operation, with_notices
from aidememo_store.base.ids import new_id
from aidememo_store.memory.facts.values import CURRENT, FactFilter
from aidememo_store.search.values import SearchResult

_COMPACT_CHARS = 200
FORMATS = {
    "format": choice(("full", "compact", "text"), default="full"),
    "preview_chars": count(listed=False),
    "max_chars": count(),
}


def compact_length(args: Arguments) -> int:
    return _COMPACT_CHARS if args.preview_chars is None else int(args.preview_chars)


def _find(call: Call, args: Arguments, within: FactFilter = CURRENT) -> SearchResult:
    """Search for facts. `within` is a filter that the arguments add to."""
    where = fact_filter(args)
    if within is not CURRENT:
        asked = {k: v for k, v in where._asdict().items() if v != getattr(CURRENT, k)}
        where = within._replace(**asked)
    return call.store.search.find(
        call.caller,
        args.query,
        where,
        limit=args.limit,
        offset=args.offset or 0,
        keywords_only=args.bm25_only,
        explain=args.explain,
        workspace=args.workspace and call.workspace(args.workspace),
    )


@operation(
    "Find stored facts by keywords, meaning or a question, best first.",
    _find,
    lambda found: [hit.fact.id for hit in found.hits],
    read_only=True,
    query=text(default=REQUIRED),
    limit=count(default=10),
    offset=count(),
    bm25_only=flag("Keywords only"),
    explain=flag("Break each score down"),
    session_id=text(listed=False),
    workspace=text(listed=False),
    # AideMemo's clients send it. Here there is one ranking.
    auto_hybrid=flag(listed=False),
    **FILTERS,
    **FORMATS,
)
def search(call: Call, args: Arguments, found: SearchResult) -> Reply:
    search_id = args.session_id or new_id()
    max_bytes = args.max_chars or call.max_bytes
    if args.format == "text":
        outline = outlines.search(
            args.query, search_id, found.hits, found.notices, outlines.Style.of(call, args)
        )
        return budget.fit_text(outline, max_bytes)
    results = [shapes.hit(hit) | {"session_id": search_id} for hit in found.hits]
    if args.format == "compact":
        budget.preview(results, compact_length(args))
    reply = {"session_id": search_id, "results": results, "total": found.total}
    reply["mode"] = "hybrid" if found.by_meaning else "bm25"
    if found.corrections:
        reply["corrections"] = found.corrections
    hint = "aidememo_fact_get returns a whole fact; set offset to the last rank for the next page."
    return budget.fit(with_notices(reply, found.notices), {"results": results}, max_bytes, hint)
