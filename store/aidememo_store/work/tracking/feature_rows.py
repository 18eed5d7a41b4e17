"""Reads and appends the states of features."""

from typing import Any

from sqlalchemy import ClauseElement, ColumnElement, Select, bindparam, case, func, select

from aidememo_store.base.caller import Caller, View
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.statements import prepared
from aidememo_store.db.transaction import Row, Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.work.tracking.checkpoint_rows import of_session
from aidememo_store.work.tracking.lists import packed, stored_member, unpacked
from aidememo_store.work.tracking.tables import features
from aidememo_store.work.tracking.values import (
    Feature,
    FeaturePage,
    FeatureStatus,
    FeatureStep,
    StepState,
)

_PLAIN = (
    *("created_at", "place", "description", "category", "implemented_by"),
    *("verified_by", "recorded_by", "notes", "failure_reason"),
)
_CONVERTED = "feature_id", "source_id", "session_id", "id", "at", "actor_id", "status", "steps"
_COMPLETE = case((features.c.status == FeatureStatus.COMPLETE.value, 1), else_=0)


def _states() -> Select[Any]:
    return select(*features.c[(*_CONVERTED, *_PLAIN)])


def _listed(view: View | None, by_status: bool) -> list[ColumnElement[bool]]:
    """The latest state of each feature in a view or, with None, in the parameter `session`."""
    later = features.alias()
    replaced = select(later.c.id).where(
        later.c.feature_id == features.c.feature_id,
        later.c.source_id == features.c.source_id,
        later.c.id > features.c.id,
    )
    where = [of_session(features) if view is None else visible(features, view), ~replaced.exists()]
    return [*where, features.c.status == bindparam("status")] if by_status else where


@prepared
def _counts(view: View | None, by_status: bool) -> ClauseElement:
    return select(func.count(), func.sum(_COMPLETE)).where(*_listed(view, by_status))


@prepared
def _page(view: View | None, by_status: bool) -> ClauseElement:
    order = _COMPLETE, *features.c["created_at", "place", "feature_id", "source_id"]
    found = _states().where(*_listed(view, by_status)).order_by(*order)
    return found.limit(bindparam("limit", 0)).offset(bindparam("offset", 0))


@prepared
def _with_id(view: View) -> ClauseElement:
    found = _states().where(features.c.feature_id == bindparam("feature"), *_listed(view, False))
    return found.order_by(features.c.source_id)


@prepared
def _history() -> ClauseElement:
    found = _states().where(
        features.c.feature_id == bindparam("feature"), features.c.source_id == bindparam("source")
    )
    return found.order_by(features.c.id.desc()).limit(bindparam("limit", 0))


@prepared
def _last_place() -> ClauseElement:
    return select(func.max(features.c.place)).where(
        features.c.session_id == bindparam("session"), features.c.source_id == bindparam("source")
    )


def load_page(
    tx: Transaction, where: View | str, limit: int, offset: int = 0, status: str | None = None
) -> FeaturePage:
    """The features in a view, or on the session with that id."""
    view, session_id = (None, where) if isinstance(where, str) else (where, None)
    given = {"session": session_id, "status": status}
    [(total, complete)] = tx.rows(_counts(view, bool(status)), **given)
    rows = tx.rows(_page(view, bool(status)), **given, limit=limit, offset=offset) if total else ()
    return FeaturePage(list(map(_feature, rows)), total, int(complete or 0))


def with_id(tx: Transaction, view: View, feature_id: str) -> list[Feature]:
    """The features that have this id: at most one in each source."""
    return list(map(_feature, tx.rows(_with_id(view), feature=feature_id)))


def load_states(tx: Transaction, feature: Feature, limit: int) -> list[Feature]:
    rows = tx.rows(_history(), feature=feature.id, source=feature.source_id or "", limit=limit)
    return list(map(_feature, rows))


def next_place(tx: Transaction, source_id: str | None, session_id: str | None) -> int:
    return (tx.value(_last_place(), session=session_id or "", source=source_id or "") or 0) + 1


def insert_feature(tx: Transaction, writer: Caller, action: ChangeAction, feature: Feature) -> None:
    tx.insert(
        features,
        num=tx.log(writer, ChangeKind.FEATURE, action),
        id=feature.revision,
        source_id=feature.source_id or "",
        feature_id=feature.id,
        session_id=feature.session_id or "",
        actor_id=feature.updated_by,
        at=feature.updated_at,
        status=feature.status.value,
        steps=packed(feature.steps),
        **{name: getattr(feature, name) for name in _PLAIN},
    )


def _feature(row: Row) -> Feature:
    feature_id, source_id, session_id, revision, at, actor_id, status, steps, *plain = row
    return Feature(
        feature_id,
        source_id or None,
        session_id or None,
        revision=revision,
        updated_at=at,
        updated_by=actor_id,
        status=stored_member(status, FeatureStatus.NOT_STARTED),
        steps=tuple(
            FeatureStep(text, stored_member(state, StepState.PENDING), by or None)
            for text, state, by in unpacked(steps, 3)
        ),
        **dict(zip(_PLAIN, plain, strict=True)),
    )
