"""aidememo_session_start, aidememo_overview and aidememo_doctor."""

from typing import NamedTuple

from aidememo_mcp import budget, shapes
from aidememo_mcp.briefing import RULES_IN_JSON, briefing_parameters, in_json, in_text, per_type
from aidememo_mcp.daemon import control
from aidememo_mcp.parameters import Arguments, count
from aidememo_mcp.tool import Call, Json, Reply, operation, tool
from aidememo_mcp.tools import activity_shapes
from aidememo_store.activity.recall.values import PINNED_FACTS, AgentContext
from aidememo_store.base import markdown
from aidememo_store.base.errors import InvalidInput
from aidememo_store.memory.graph.values import Entity
from aidememo_store.review.health.values import Issue, Stats, is_healthy

_TOP_OF_A_TYPE = 5


class WarmUp(NamedTuple):
    stats: Stats
    known: AgentContext
    entities: list[Entity]
    issues: list[Issue]
    why_unchecked: str | None

    def open_issues(self, **listed: object) -> Json:
        if self.why_unchecked:
            return {"total": None, **listed, "unavailable": self.why_unchecked}
        return {"total": len(self.issues), **listed}


def _warm_up(call: Call, args: Arguments) -> WarmUp:
    store, caller = call.store, call.caller
    known = store.activity.recall.context(
        caller,
        pinned_limit=args.pinned_limit,
        recent_limit=args.recent_limit,
        recent_days=args.recent_days,
        per_type=per_type(args),
        client=call.client,
    )
    try:
        issues, why_unchecked = store.review.health.issues_in_passing(caller), None
    except InvalidInput as refusal:
        issues, why_unchecked = [], str(refusal)
    entities = store.graph.busiest(caller, args.top_entities_limit)
    return WarmUp(store.review.health.stats(caller), known, entities, issues, why_unchecked)


@operation(
    "The context, with counts, entities and issues. Opens no session.",
    _warm_up,
    lambda found: [fact.id for fact in found.known.pinned + found.known.recent],
    read_only=True,
    pinned_limit=count(default=PINNED_FACTS, listed=False),
    recent_limit=count(default=10, listed=False),
    recent_days=count(default=7),
    top_entities_limit=count(default=10, listed=False),
    **briefing_parameters(),
)
def session_start(call: Call, args: Arguments, found: WarmUp) -> Reply:
    if args.format == "text":
        main = markdown.inline(", ".join(entity.name for entity in found.entities), 200)
        issues = "unchecked" if found.why_unchecked else len(found.issues)
        counts = f"facts: {found.stats.fact_count:,} · open issues: {issues}"
        heading = f"# session start\n{counts}" + (main and f" · main entities: {main}")
        return in_text(call, args, found.known, heading)
    known, keys = found.known, ("id", "content", "fact_type")
    lists: dict[str, list[Json]] = {
        "personalisation": list(map(shapes.personal_fact, known.personalisation)),
        "top_entities": [
            {"name": entity.name, "type": entity.entity_type, "fact_count": entity.fact_count}
            for entity in found.entities
        ],
        "recent": [
            shapes.only(shapes.fact(fact), *keys, "created_at") | shapes.labels(fact)
            for fact in known.recent
        ],
        "pinned": [
            shapes.only(shapes.fact(fact), *keys) | shapes.labels(fact) for fact in known.pinned
        ],
    }
    open_issues = found.open_issues(by_code=shapes.issues_by_code(found.issues))
    reply = {"stats": shapes.stats(found.stats), **lists, "open_issues": open_issues}
    reply |= shapes.briefed(known, RULES_IN_JSON)
    general = "learned", "personalisation", "top_entities", "recent", "rules", "pinned"
    return in_json(call, reply, general, {}, args.max_chars)


@tool(
    "What the memory holds, by entity and by type.",
    read_only=True,
    top_n=count(default=10),
    recent_days=count(default=7, listed=False),
)
def overview(call: Call, args: Arguments) -> Reply:
    held = call.store.review.health.overview(call.caller, args.recent_days)
    top = min(args.top_n, _TOP_OF_A_TYPE)
    reply: Json = {
        "stats": {
            "entities": held.stats.entity_count,
            "facts": held.stats.fact_count,
            "relations": held.stats.relation_count,
        },
        "entity_types": [
            {
                "type": kind,
                "count": len(entities),
                "top": [{"name": e.name, "facts": e.fact_count} for e in entities[:top]],
            }
            for kind, entities in held.entity_types.items()
        ],
        "fact_types": [{"type": kind, "count": n} for kind, n in held.fact_types.items()],
        "top_entities": list(map(shapes.counted_entity, held.entities[: args.top_n])),
        "orphans": sum(not entity.fact_count for entity in held.entities),
        "recent_facts": held.recent_facts,
        "current_facts": sum(held.fact_types.values()),
        "pinned_facts": held.pinned_facts,
    }
    lists = shapes.only(reply, "entity_types", "top_entities")
    return budget.fit(reply, lists, call.max_bytes, "aidememo_entity_list pages through them all.")


@tool("Find duplicate, orphaned and stale entities, and conflicting decisions.", read_only=True)
def doctor(call: Call, _: Arguments) -> Reply:
    store, caller = call.store, call.caller
    issues = store.issues(caller)
    listed = list(map(shapes.issue, issues))
    reply = {
        "ok": is_healthy(issues),
        "stats": shapes.stats(store.review.health.stats(caller)),
        "issue_count": len(issues),
        "by_code": shapes.issues_by_code(issues),
        "issues": listed,
        "sharing": shapes.sharing(store.lock_wait_ms, control.running()),
        "activity": activity_shapes.status(store.activity.digests.status(caller)),
    }
    return budget.fit(reply, {"issues": listed}, call.max_bytes, "'aidememo lint' lists them all.")
