"""Checkpoints and features as JSON."""

from dataclasses import asdict
from itertools import accumulate

from aidememo_mcp import budget
from aidememo_mcp.tool import Json
from aidememo_store.work.tracking.values import Checklist, CheckpointUpdate, Feature, percent


def progress(checklist: Checklist, max_bytes: int | None = None) -> Json:
    now, page = checklist
    # Newest first while it is fitted, so that the oldest are the ones left out.
    lists: dict[str, list[object]] = {
        "completed": list(reversed(now.completed)),
        "open_features": [feature.id for feature in page.features if not feature.is_complete],
        "next": list(now.next),
        "blocked": [one._asdict() for one in now.blocked],
    }
    reply = {
        "session_id": now.session_id,
        "name": now.name,
        "status": now.status.value,
        "percent": now.percent,
        "completed_count": len(now.completed),
        "total": now.total,
        "in_progress": now.in_progress,
        "summary": now.summary,
        "last_action": now.last_action,
        **lists,
        "feature_count": page.total,
        "verified_count": page.complete,
        "updated_at": now.updated_at,
        "updated_by": now.updated_by,
    }
    budget.fit(reply, lists, max_bytes, "`aidememo session progress show` lists them all.")
    lists["completed"].reverse()
    return reply


def history(updates: list[CheckpointUpdate], max_bytes: int | None = None) -> Json:
    """Shape the newest updates that fit. One can hold thousands of items, so that may be none."""
    listed = list(map(_update, updates))
    sizes = accumulate(len(budget.encode(one).encode()) + 1 for one in listed)
    fitting = sum(size <= max_bytes for size in sizes) if max_bytes else len(listed)
    return {"history": listed[:fitting], "omitted_updates": len(listed) - fitting}


def _update(entry: CheckpointUpdate) -> Json:
    """Shape one update. `changed` holds only what it changed."""
    changed = {name: value for name, value in asdict(entry.changed).items() if value is not None}
    if not changed["completed"]:
        del changed["completed"]
    if entry.changed.blocked is not None:
        changed["blocked"] = [one._asdict() for one in entry.changed.blocked]
    return {
        "at": entry.at,
        "actor_id": entry.actor_id,
        "completed_count": entry.done,
        "percent": percent(entry.done, entry.out_of),
        "changed": changed,
    }


def feature(one: Feature, max_bytes: int | None = None) -> Json:
    steps = [{"step": step.text, "state": step.state.value, "by": step.by} for step in one.steps]
    reply = {
        "feature_id": one.id,
        "status": one.status.value,
        "description": one.description,
        "category": one.category,
        "session_id": one.session_id,
        "source_id": one.source_id,
        "test_steps": steps,
        "passing": one.passing or None,
        "implemented_by": one.implemented_by,
        "verified_by": one.verified_by,
        "recorded_by": one.recorded_by,
        "self_verified": one.self_verified,
        "notes": one.notes,
        "failure_reason": one.failure_reason,
        "created_at": one.created_at,
        "updated_at": one.updated_at,
        "updated_by": one.updated_by,
    }
    return budget.fit(reply, {"test_steps": steps}, max_bytes, "`aidememo feature show` has all.")
