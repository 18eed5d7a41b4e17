"""The tools that list facts without a query, newest first."""

from dataclasses import replace

from aidememo_mcp import budget, shapes
from aidememo_mcp.filters import FILTERS, fact_filter
from aidememo_mcp.parameters import Arguments, count, flag, text
from aidememo_mcp.tool import Call, Json, Reply, operation, tool
from aidememo_store.base.times import parse_duration
from aidememo_store.memory.facts.values import Fact, FactFilter, last_days

LIMIT = count(default=20)


def _slim(call: Call, facts: list[Fact]) -> list[Json]:
    now = call.store.clock()
    return [shapes.slim_fact(fact, now) for fact in facts]


@tool(
    "Page through facts, newest first. It takes the filters of aidememo_search.",
    read_only=True,
    entity=text(),
    limit=LIMIT,
    offset=count(default=0),
    current_only=flag(default=True),
    **{
        k: replace(v, listed=False)
        for k, v in FILTERS.items()
        if k not in ("entity", "current_only")
    },
)
def fact_list(call: Call, args: Arguments) -> Reply:
    newest = call.store.facts.newest(call.caller, fact_filter(args), args.limit, args.offset)
    facts = _slim(call, newest)
    return budget.page("facts", facts, args.offset, 0 < args.limit == len(facts), call.max_bytes)


def _newest(call: Call, args: Arguments) -> list[Fact]:
    if args.last:
        parse_duration(args.last, "last")
    where = FactFilter(since=args.last or last_days(args.last_days), current_only=False)
    return call.store.facts.newest(call.caller, where, args.limit)


@operation(
    "The newest facts, superseded ones included.",
    _newest,
    lambda newest: [fact.id for fact in newest],
    read_only=True,
    limit=LIMIT,
    last=text("Such as 12h. Default: 7d"),
    last_days=count(default=7, listed=False),
)
def recent(call: Call, args: Arguments, newest: list[Fact]) -> Reply:
    facts = _slim(call, newest)
    return budget.fit({"facts": facts}, {"facts": facts}, call.max_bytes)


@tool("The pinned facts.", read_only=True, limit=LIMIT)
def pinned_context(call: Call, args: Arguments) -> Reply:
    keys = "id", "content", "fact_type", "entity_names", "tags", "created_at", "last_accessed_at"
    pinned = call.store.facts.newest(call.caller, FactFilter(pinned=True), args.limit)
    facts = [shapes.only(shapes.fact(fact), *keys) | shapes.labels(fact) for fact in pinned]
    return budget.fit({"count": len(facts), "facts": facts}, {"facts": facts}, call.max_bytes)
