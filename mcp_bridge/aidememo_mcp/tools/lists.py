"""The tools that list facts without a query, newest first."""

from dataclasses import replace

from aidememo_mcp import budget, outlines, shapes
from aidememo_mcp.filters import FILTERS, fact_filter
from aidememo_mcp.parameters import Arguments, count, flag, text
from aidememo_mcp.tool import Call, Json, Reply, operation
from aidememo_store.base.times import parse_duration
from aidememo_store.memory.facts.values import Fact, FactFilter, last_days

LIMIT = count(default=20)
_WITH_SUPERSEDED = FactFilter(current_only=False)


def _slim(call: Call, facts: list[Fact]) -> list[Json]:
    now = call.store.clock()
    return [shapes.slim_fact(fact, now) for fact in facts]


def _outline(call: Call, heading: str, facts: list[Fact]) -> str:
    outline = outlines.fact_list(heading, facts, outlines.Style(call.store.zone()))
    return budget.fit_text(outline, call.max_bytes)


def _ids(facts: list[Fact]) -> list[str]:
    return [fact.id for fact in facts]


def _filtered(call: Call, args: Arguments, binned: bool = False) -> list[Fact]:
    where = fact_filter(args)._replace(binned=binned)
    return call.store.facts.newest(call.caller, where, args.limit, args.offset)


@operation(
    "Page through facts, newest first. Takes search's filters.",
    _filtered,
    _ids,
    read_only=True,
    entity=text(),
    file=FILTERS["file"],
    limit=LIMIT,
    offset=count(default=0),
    current_only=flag(default=True),
    **{
        k: replace(v, listed=False)
        for k, v in FILTERS.items()
        if k not in ("entity", "file", "current_only")
    },
)
def fact_list(call: Call, args: Arguments, newest: list[Fact]) -> Reply:
    if args.format == "text":
        more = f", more at offset {args.offset + args.limit}" * (0 < args.limit == len(newest))
        return _outline(call, f"facts{more}", newest)
    facts = _slim(call, newest)
    return budget.page("facts", facts, args.offset, 0 < args.limit == len(facts), call.max_bytes)


def _newest(call: Call, args: Arguments, where: FactFilter = _WITH_SUPERSEDED) -> list[Fact]:
    """Find the newest facts that pass `where`. The arguments give the time, unless it does."""
    if args.last:
        parse_duration(args.last, "last")
    if args.file:
        where = where._replace(files=(args.file,))
    if not (where.since or where.until or where.as_of):
        where = where._replace(since=args.last or last_days(args.last_days))
    return call.store.recent(call.caller, where, args.limit)


@operation(
    "The newest facts, superseded ones included.",
    _newest,
    _ids,
    read_only=True,
    limit=LIMIT,
    last=text("Such as 12h. Default: 7d"),
    last_days=count(default=7, listed=False),
    file=FILTERS["file"],
)
def recent(call: Call, args: Arguments, newest: list[Fact]) -> Reply:
    if args.format == "text":
        return _outline(call, "recent", newest)
    facts = _slim(call, newest)
    return budget.fit({"facts": facts}, {"facts": facts}, call.max_bytes)


def _pinned(call: Call, args: Arguments) -> list[Fact]:
    return call.store.facts.newest(call.caller, FactFilter(pinned=True), args.limit)


@operation("The pinned facts.", _pinned, _ids, read_only=True, limit=LIMIT)
def pinned_context(call: Call, args: Arguments, pinned: list[Fact]) -> Reply:
    if args.format == "text":
        return _outline(call, "pinned", pinned)
    keys = "id", "content", "fact_type", "entity_names", "tags", "created_at", "last_accessed_at"
    facts = [shapes.only(shapes.fact(fact), *keys) | shapes.labels(fact) for fact in pinned]
    return budget.fit({"count": len(facts), "facts": facts}, {"facts": facts}, call.max_bytes)
