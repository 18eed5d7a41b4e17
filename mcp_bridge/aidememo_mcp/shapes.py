"""The JSON of AideMemo's contract, shared by the tools, the SDK and `--json`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

from aidememo_mcp.daemon.control import RunningDaemon
from aidememo_mcp.tool import Json
from aidememo_store.activity.recall.values import AgentContext, Correction, Topic, by_worth
from aidememo_store.base.ids import SESSION_PREFIX
from aidememo_store.base.text import shorten
from aidememo_store.base.times import DAY
from aidememo_store.memory.facts.describing import code_of, distinctions, particulars
from aidememo_store.memory.facts.values import Fact
from aidememo_store.memory.graph.values import Edge, Entity, ListedEntity, Subgraph
from aidememo_store.memory.sessions.values import Session
from aidememo_store.review.health.values import Issue, Stats
from aidememo_store.search.values import Hit
from aidememo_store.work.handoffs.values import Handoff
from aidememo_store.work.learning.values import Run

_KANBAN = "hermes_kanban"
_QUOTED = 200


def only(shape: Json, *keys: str) -> Json:
    return {key: shape[key] for key in keys}


def fact(fact: Fact) -> Json:
    session_ids = [session.removeprefix(SESSION_PREFIX) for session in fact.sessions]
    return {
        "id": fact.id,
        "content": fact.content,
        "fact_type": fact.fact_type.value,
        "entity_ids": [*fact.entities.values(), *session_ids],
        "entity_names": fact.entity_names,
        **particulars(fact),
        # Reads never write to a fact, so these two keep the values that it was created with.
        "access_count": 0,
        "last_accessed_at": fact.created_at,
        "pinned": fact.pinned,
        **code_of(fact),
        **distinctions(fact),
    }


def slim_fact(fact: Fact, now: int) -> Json:
    age_days = max(now - fact.time, 0) // DAY
    when_set = {
        "age_days": age_days,
        "freshness_warning": fact.may_be_stale(now) and f"{age_days} days old; verify before use",
        "pinned": fact.pinned,
        "observed_at": fact.observed_at,
        "source": fact.source,
        "source_id": fact.source_id,
        "actor_id": fact.actor_id,
        "superseded_by": fact.superseded_by,
        "archived_at": fact.archived_at,
        "tags": fact.tags,
    }
    return {
        "id": fact.id,
        "content": fact.content,
        "type": fact.fact_type.value,
        "entities": fact.entity_names,
        **{key: value for key, value in when_set.items() if value},
        **distinctions(fact),
    }


def personal_fact(fact: Fact) -> Json:
    return {"id": fact.id, "type": fact.fact_type.value, "content": fact.content} | labels(fact)


def labels(fact: Fact) -> Json:
    """Return a fact's visibility, title, editors and marks, for the shortest shapes."""
    found = distinctions(fact)
    return found and {
        key: found[key]
        for key in ("visibility", "title", "heading", "edited_by", "stale", "newer_value", "turn")
        if key in found
    }


def briefed(known: AgentContext, rules: int) -> Json:
    """The keys that a briefing adds to the contract's. Each is left out while it is empty."""
    unlisted = Counter(known.unlisted) + Counter(rules=len(known.rules[rules:]))
    added = {
        "corrections": list(map(_correction, known.corrections)),
        "open_work": [work._asdict() for work in known.open_work],
        "rules": list(map(personal_fact, by_worth(known.rules)[:rules])),
        "learned": list(known.learned),
        "left_out": dict(unlisted),
    }
    return {key: value for key, value in added.items() if value}


def _correction(one: Correction) -> Json:
    told = {"told_id": one.id, "was": one.was and shorten(one.was, _QUOTED)}
    return told | {
        "now": one.now and personal_fact(one.now),
        "actor_id": one.actor_id,
        "at": one.at,
    }


def replaced(old: Fact | None) -> Json:
    """What the reply to a correction says of the fact that it took the place of."""
    return {"replaced": {"id": old.id, "content": shorten(old.content, _QUOTED)}} if old else {}


def hit(hit: Hit) -> Json:
    fact = hit.fact
    shape: Json = {
        "fact_id": fact.id,
        "content": fact.content,
        "fact_type": fact.fact_type.value,
        "entity_names": fact.entity_names,
        "source": fact.source,
        "source_id": fact.source_id,
        "actor_id": fact.actor_id,
        "score": round(hit.score, 4),
        "rank": hit.rank,
        "created_at": fact.created_at,
        "observed_at": fact.observed_at,
        "session_id": None,
        "match": hit.match.value,
        **distinctions(fact),
    }
    if hit.reasons is not None:
        shape["reasons"] = hit.reasons
    if fact.superseded_by:
        shape["superseded_by"] = fact.superseded_by
    return shape


def conversation(session: Session) -> Json:
    """The keys that a session has only if it is an agent's conversation."""
    had = session.conversation
    return {"conversation": had.citation, "turn_count": had.turn_count} if had else {}


def entity(entity: Entity) -> Json:
    return {
        "id": entity.id,
        "name": entity.name,
        "name_lower": entity.name.lower(),
        "entity_type": entity.entity_type,
        "aliases": entity.aliases,
        "tags": entity.tags,
        "source_page": entity.source_page,
        "created_at": entity.created_at,
        "updated_at": entity.updated_at,
        "summary": entity.summary,
        "summary_updated_at": entity.summary_updated_at,
    }


def entity_summary(entity: Entity | ListedEntity) -> Json:
    return {
        "id": entity.id,
        "name": entity.name,
        "entity_type": entity.entity_type,
        "fact_count": entity.fact_count,
        "tags": entity.tags,
    }


def counted_entity(entity: Entity | ListedEntity) -> Json:
    return {"name": entity.name, "type": entity.entity_type, "facts": entity.fact_count}


def relation(edge: Edge) -> Json:
    """Shape a relation. In the contract, its `source_id` is the entity that it starts from."""
    return {
        "source_id": edge.origin.id,
        "target_id": edge.target.id,
        "source_name": edge.origin.name,
        "target_name": edge.target.name,
        "scope_source_id": edge.source_id,
        "relation_type": edge.relation_type,
        "weight": edge.weight,
        "evidence": edge.evidence,
        "created_at": edge.created_at,
    }


def traversal(reached: Subgraph) -> Json:
    return {
        "entities": list(map(entity_summary, reached.entities)),
        "relations": list(map(relation, reached.edges)),
        "visited_count": len(reached.entities) + reached.omitted,
    }


def step(edge: Edge) -> Json:
    return {
        "from": edge.origin.id,
        "relation_type": edge.relation_type,
        "to": edge.target.id,
        "from_name": edge.origin.name,
        "to_name": edge.target.name,
    }


def stats(stats: Stats) -> Json:
    return stats._asdict()


def issue(issue: Issue) -> Json:
    return issue._asdict() | {"severity": issue.severity.value}


def issues_by_code(issues: Sequence[Issue]) -> list[Json]:
    actions = {issue.code: issue.action for issue in reversed(issues)}
    counts = Counter(issue.code for issue in issues)
    return [{"code": code, "count": n, "action": actions[code]} for code, n in counts.items()]


def lint(stats: Stats, issues: Sequence[Issue]) -> Json:
    counts = only(stats._asdict(), "entity_count", "fact_count", "relation_count")
    return {"issues": list(map(issue, issues)), **counts}


def sharing(lock_wait_ms: int, daemons: list[RunningDaemon]) -> Json:
    """Describe how the store is shared. A daemon serves any store, and has no port."""
    daemon = {"state": "none", "port": None, "pid": None, "store": None, "backend": None}
    if daemons:
        daemon |= {"state": "healthy" if daemons[0].answers else "stale_registry"}
        daemon |= daemons[0]._asdict()
    return {
        "lock_retry_ms": lock_wait_ms,
        "serverless_recommended_writers": None,
        "high_concurrency_writers": None,
        "daemon": daemon,
        "recommended_mode": "daemon" if daemons else "serverless_retry",
        "hints": [],
    }


def query_result(topic: Topic) -> Json:
    return {
        "topic": topic.topic,
        "entity": topic.entity and entity(topic.entity),
        "search": list(map(hit, topic.hits)),
        "related": list(map(entity_summary, topic.related)),
        "recent_facts": list(map(fact, topic.recent)),
    }


_ASSIGNMENT_KEYS = """session_id title source_id from_actor to_actor from_agent from_profile
    to_agent to_profile focus done_when status revision claim_id held_by attempt_count created_at
    accepted_at completed_at result_fact_id outcome returned_at last_heartbeat_at heartbeat_count
    upstream_task_id upstream_board_id state priority due_at template verdict judged_by
    judged_at self_approved result_change result_warning""".split()  # noqa: SIM905


def assignment(handoff: Handoff) -> Json:
    return {
        "handoff_id": handoff.id,
        **{key: getattr(handoff, key) for key in _ASSIGNMENT_KEYS},
        "upstream_system": upstream_system(handoff),
    }


def upstream_system(handoff: Handoff) -> str | None:
    return _KANBAN if handoff.upstream_task_id else None


def run(run: Run) -> Json:
    return {key: value for key, value in asdict(run).items() if key != "num"} | {
        "status": run.status.value
    }


def artifact(name: str, content: str, /, **keys: object) -> Json:
    return {"artifact": name, **keys, "bytes": len(content.encode()), "content": content}
