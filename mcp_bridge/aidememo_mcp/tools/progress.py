"""The progress and feature actions of aidememo_track."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

from aidememo_mcp import budget
from aidememo_mcp.parameters import (
    REQUIRED,
    Arguments,
    Parameter,
    count,
    flag,
    records,
    text,
    texts,
)
from aidememo_mcp.tool import Action, Call, Json, with_notices
from aidememo_mcp.tools import progress_shapes as shapes
from aidememo_store.caller import Caller
from aidememo_store.tracking.values import (
    LISTED_FEATURES,
    Blocked,
    Checklist,
    FeatureChange,
    FeaturePage,
    ProgressChange,
    StepState,
)

if TYPE_CHECKING:
    from aidememo_store.tracking import checkpoints, features

_TEXTS = texts()
_BLOCKED = records({"item": text(default=REQUIRED), "reason": text()}, "blocked")


def _as_list(value: Any) -> Any:
    """One item stands for a list of it. It is prose, so its commas separate nothing."""
    if isinstance(value, str):
        with suppress(ValueError):
            if isinstance(parsed := json.loads(value), list):
                return parsed
    return [value] if isinstance(value, str | int | Mapping) else value


def _items(about: str = "", default: Any = (), **options: Any) -> Parameter:
    return replace(texts(about, default, **options), read=lambda v: _TEXTS.read(_as_list(v)))


def _read_blocked(value: Any) -> list[Blocked]:
    """Each is an object, or the text "item: reason"."""
    given = [
        dict(zip(Blocked._fields, one.split(": ", 1), strict=False)) if type(one) is str else one
        for one in _as_list(value)
    ]
    return [Blocked(one.item, one.reason or "") for one in _BLOCKED.read(given)]


PARAMETERS: dict[str, Parameter] = {
    "session_id": text("Id or name. Default: the active session", aliases=("session",)),
    "name": text("For progress_create's new session"),
    "completed": _items("Items to add", aliases=("completed_items",)),
    "in_progress": text(aliases=("in_progress_item",), keeps_empty=True),
    "next": _items("Replaces the list", None, aliases=("next_items",)),
    "blocked": replace(_BLOCKED, read=_read_blocked, default=None, aliases=("blocked_items",)),
    "summary": text(keeps_empty=True),
    "last_action": text(keeps_empty=True),
    "total": count(aliases=("total_items",)),
    "status": text(
        "Progress: active|paused|completed|failed. Feature: in_progress|blocked|testing|failed"
    ),
    "history": count("Past updates to get"),
    "feature_id": text(),
    "description": text(),
    "category": text(listed=False),
    "test_steps": _items("Steps to add"),
    "passed": _items("Steps, by text or number"),
    "failed": _items(),
    "pending": _items(listed=False),
    "reason": text("Why failed or blocked", aliases=("failure_reason",)),
    "notes": text(keeps_empty=True),
    "implemented_by": text(listed=False),
    "verified_by": text("Who checked that it works"),
    "move_to": text(listed=False),
    "all_sessions": flag(),
    "limit": count(default=LISTED_FEATURES, listed=False),
    "offset": count(default=0, listed=False),
}


def _progress_create(call: Call, args: Arguments) -> Json:
    worker = _worker(call, args, args.session_id)
    saved = call.store.checkpoints.create(worker, args.name, _progress_change(args))
    return _saved_progress(call, worker, saved) | {"export": saved.session.resume.exports}


def _progress_update(call: Call, args: Arguments) -> Json:
    worker = _worker(call, args, session := args.session_id or args.name)
    saved = call.store.checkpoints.update(worker, session, _progress_change(args))
    return _saved_progress(call, worker, saved)


def _progress_get(call: Call, args: Arguments) -> Json:
    worker = _worker(call, args, session := args.session_id or args.name)
    checklist = call.store.checkpoints.checklist(worker, session)
    if not args.history:
        return shapes.progress(checklist, call.max_bytes)
    half = call.artifact_bytes and call.artifact_bytes // 2
    updates = call.store.checkpoints.history(worker, session, args.history)
    return shapes.progress(checklist, half) | shapes.history(updates, half)


def _feature_create(call: Call, args: Arguments) -> Json:
    worker, change = _worker(call, args, args.session_id), _feature_change(args)
    return _saved(
        call, call.store.features.create(worker, args.feature_id, change, args.session_id)
    )


def _feature_update(call: Call, args: Arguments) -> Json:
    worker, change = _worker(call, args, args.session_id), _feature_change(args)
    return _saved(call, call.store.features.update(worker, args.feature_id, change, args.move_to))


def _feature_complete(call: Call, args: Arguments) -> Json:
    worker, features = _worker(call, args, args.session_id), call.store.features
    return _saved(call, features.complete(worker, args.feature_id, args.verified_by, args.notes))


def _feature_list(call: Call, args: Arguments) -> Json:
    worker = _worker(call, args, args.session_id)
    if args.feature_id:
        one = call.store.features.get(worker, args.feature_id)
        page = FeaturePage([one], 1, int(one.is_complete))
    else:
        session = args.session_id or (None if args.all_sessions else worker.session_id)
        page = call.store.features.page(worker, session, args.status, args.limit, args.offset)
    room = call.artifact_bytes
    listed = [shapes.feature(one, room) for one in page.features]
    more = args.offset + len(listed) < page.total
    counts = {"feature_count": page.total, "verified_count": page.complete}
    return counts | budget.page("features", listed, args.offset, more, room)


def _worker(call: Call, args: Arguments, session: str | None) -> Caller:
    return call.accepted.worker(call.caller, session, args.actor_id, args.source_id)


def _progress_change(args: Arguments) -> ProgressChange:
    return ProgressChange(**{one.name: getattr(args, one.name) for one in fields(ProgressChange)})


def _feature_change(args: Arguments) -> FeatureChange:
    given = {
        StepState.PASS: args.passed,
        StepState.FAIL: args.failed,
        StepState.PENDING: args.pending,
    }
    return FeatureChange(
        description=args.description,
        category=args.category,
        notes=args.notes,
        implemented_by=args.implemented_by,
        status=args.status,
        reason=args.reason,
        test_steps=args.test_steps,
        results=[(step, state) for state, steps in given.items() for step in steps],
    )


def _saved_progress(call: Call, worker: Caller, saved: "checkpoints.Saved") -> Json:
    checklist = Checklist(saved.checkpoint, call.store.features.page(worker, saved.session.id))
    reply = shapes.progress(checklist, call.artifact_bytes)
    return with_notices(reply | {"changed": saved.changed}, saved.notices)


def _saved(call: Call, saved: "features.Saved") -> Json:
    reply = shapes.feature(saved.feature, call.artifact_bytes)
    return with_notices(reply | {"changed": saved.changed}, saved.notices)


ACTIONS: dict[str, Action] = {
    "progress_create": Action(_progress_create, ("name",)),
    "progress_update": Action(_progress_update),
    "progress_get": Action(_progress_get),
    "feature_create": Action(_feature_create, ("feature_id",)),
    "feature_update": Action(_feature_update, ("feature_id",)),
    "feature_complete": Action(_feature_complete, ("feature_id", "verified_by")),
    "feature_list": Action(_feature_list),
}
