"""The JSON of AideMemo's contract, shared by the tools, the SDK and `--json`."""

from aidememo_mcp.tool import Json
from aidememo_store.facts.values import Fact
from aidememo_store.graph.values import Entity
from aidememo_store.handoffs.values import Handoff
from aidememo_store.ids import SESSION_PREFIX
from aidememo_store.recall.values import Topic
from aidememo_store.search.values import Hit
from aidememo_store.times import DAY

_KANBAN = "hermes_kanban"


def fact(fact: Fact) -> Json:
    session_ids = [session.removeprefix(SESSION_PREFIX) for session in fact.sessions]
    return {
        "id": fact.id,
        "content": fact.content,
        "fact_type": fact.fact_type.value,
        "entity_ids": [*fact.entities.values(), *session_ids],
        "entity_names": fact.entity_names,
        "tags": fact.tags,
        "source": fact.source,
        "source_id": fact.source_id,
        "actor_id": fact.actor_id,
        "source_confidence": fact.confidence,
        "relevance_score": fact.relevance,
        "created_at": fact.created_at,
        "updated_at": fact.updated_at,
        "observed_at": fact.observed_at,
        "superseded_at": fact.superseded_at,
        "superseded_by": fact.superseded_by,
        "archived_at": fact.archived_at,
        # Reads never write to a fact, so these two keep the values that it was created with.
        "access_count": 0,
        "last_accessed_at": fact.created_at,
        "pinned": fact.pinned,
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
    }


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
    }
    if hit.reasons is not None:
        shape["reasons"] = hit.reasons
    if fact.superseded_by:
        shape["superseded_by"] = fact.superseded_by
    return shape


def entity(entity: Entity) -> Json:
    return {
        "id": entity.id,
        "name": entity.name,
        "name_lower": entity.name.lower(),
        "entity_type": entity.entity_type,
        "aliases": entity.aliases,
        "tags": [],
        "source_page": None,
        "created_at": entity.created_at,
        "updated_at": entity.updated_at,
        "summary": entity.summary,
        "summary_updated_at": entity.summary_updated_at,
    }


def entity_summary(entity: Entity) -> Json:
    return {
        "id": entity.id,
        "name": entity.name,
        "entity_type": entity.entity_type,
        "fact_count": entity.fact_count,
        "tags": [],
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
    judged_at""".split()  # noqa: SIM905


def assignment(handoff: Handoff) -> Json:
    return {
        "handoff_id": handoff.id,
        **{key: getattr(handoff, key) for key in _ASSIGNMENT_KEYS},
        "upstream_system": upstream_system(handoff),
    }


def upstream_system(handoff: Handoff) -> str | None:
    return _KANBAN if handoff.upstream_task_id else None


def artifact(name: str, content: str, /, **keys: object) -> Json:
    return {"artifact": name, **keys, "bytes": len(content.encode()), "content": content}
