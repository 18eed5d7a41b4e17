"""What the session, progress and feature actions of aidememo_track do."""

from dataclasses import fields

from aidememo_mcp import budget
from aidememo_mcp.parameters import Arguments
from aidememo_mcp.shapes import conversation
from aidememo_mcp.tool import Call, Json, Operation, with_notices
from aidememo_mcp.tools import progress_shapes as shapes
from aidememo_mcp.tools.sessions import activate
from aidememo_mcp.tools.track import track
from aidememo_store.base.caller import Caller
from aidememo_store.work.tracking.values import (
    LISTED_FEATURES,
    Blocked,
    Checklist,
    FeatureChange,
    FeaturePage,
    ProgressChange,
    SavedFeature,
    SavedProgress,
    StepState,
)

_SESSIONS = 20


def session_list(call: Call, args: Arguments) -> Json:
    keys = "title", "actor_id", "fact_count", "active_at", "closed"
    limit = _SESSIONS if args.limit is None else args.limit
    found = call.store.sessions.recent(call.caller, limit, args.file)
    listed = [{"session_id": one.id} | {key: getattr(one, key) for key in keys} for one in found]
    for shape, one in zip(listed, found, strict=True):
        shape |= conversation(one)
    return budget.fit({"sessions": listed}, {"sessions": listed}, call.max_bytes, "Lower limit.")


def progress_create(call: Call, args: Arguments) -> Json:
    worker = call.worker(args, args.session_id)
    saved = call.store.work.checkpoints.create(worker, args.name, _progress_change(args))
    if starts := call.store.repo.starts_in(call.directory):
        starts.record_soon(worker, saved.session, call.directory)
    started = {"export": saved.session.resume.exports, **activate(call, worker, saved.session)}
    return _saved_progress(call, worker, saved) | started


def progress_update(call: Call, args: Arguments) -> Json:
    return _updated(call, args, _update(call, args))


def _update(call: Call, args: Arguments) -> SavedProgress:
    worker = call.worker(args, session := args.session_id or args.name)
    return call.store.work.checkpoints.update(worker, session, _progress_change(args))


def _updated(call: Call, args: Arguments, saved: SavedProgress) -> Json:
    return _saved_progress(call, call.worker(args, args.session_id or args.name), saved)


def progress_get(call: Call, args: Arguments) -> Json:
    worker = call.worker(args, session := args.session_id or args.name)
    checklist = call.store.work.checkpoints.checklist(worker, session)
    if not args.history:
        return shapes.progress(checklist, call.max_bytes)
    half = call.artifact_bytes and call.artifact_bytes // 2
    updates = call.store.work.checkpoints.history(worker, session, args.history)
    return shapes.progress(checklist, half) | shapes.history(updates, half)


def feature_create(call: Call, args: Arguments) -> Json:
    worker, change = call.worker(args, args.session_id), _feature_change(args)
    saved = call.store.work.features.create(worker, args.feature_id, change, args.session_id)
    return _saved(call, saved)


def feature_update(call: Call, args: Arguments) -> Json:
    worker, change = call.worker(args, args.session_id), _feature_change(args)
    saved = call.store.work.features.update(worker, args.feature_id, change, args.move_to)
    return _saved(call, saved)


def feature_complete(call: Call, args: Arguments) -> Json:
    worker = call.worker(args, args.session_id)
    saved = call.store.work.features.complete(worker, args.feature_id, args.verified_by, args.notes)
    return _saved(call, saved)


def feature_list(call: Call, args: Arguments) -> Json:
    return _listed(call, args, _page(call, args))


def _page(call: Call, args: Arguments) -> FeaturePage:
    worker = call.worker(args, args.session_id)
    if args.feature_id:
        one = call.store.work.features.get(worker, args.feature_id)
        return FeaturePage([one], 1, int(one.is_complete))
    session = args.session_id or (None if args.all_sessions else worker.session_id)
    limit = LISTED_FEATURES if args.limit is None else args.limit
    return call.store.work.features.page(worker, session, args.status, limit, args.offset)


def _listed(call: Call, args: Arguments, page: FeaturePage) -> Json:
    room = call.artifact_bytes
    listed = [shapes.feature(one, room) for one in page.features]
    more = args.offset + len(listed) < page.total
    counts = {"feature_count": page.total, "verified_count": page.complete}
    return counts | budget.page("features", listed, args.offset, more, room)


PROGRESS_UPDATE = Operation(**vars(track), work=_update, present=_updated, told=lambda _: ())
FEATURE_LIST = Operation(**vars(track), work=_page, present=_listed, told=lambda _: ())


def _progress_change(args: Arguments) -> ProgressChange:
    given = {one.name: getattr(args, one.name) for one in fields(ProgressChange)}
    if args.blocked:
        given["blocked"] = [Blocked(one.item, one.reason or "") for one in args.blocked]
    return ProgressChange(**given)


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


def _saved_progress(call: Call, worker: Caller, saved: SavedProgress) -> Json:
    checklist = Checklist(saved.checkpoint, call.store.work.features.page(worker, saved.session.id))
    reply = shapes.progress(checklist, call.artifact_bytes)
    return with_notices(reply | {"changed": saved.changed}, saved.notices)


def _saved(call: Call, saved: SavedFeature) -> Json:
    reply = shapes.feature(saved.feature, call.artifact_bytes)
    return with_notices(reply | {"changed": saved.changed}, saved.notices)
