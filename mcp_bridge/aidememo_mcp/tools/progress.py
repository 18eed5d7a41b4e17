"""The parameters of aidememo_track's progress and feature actions."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from aidememo_mcp.parameters import (
    REQUIRED,
    Parameter,
    count,
    flag,
    read_call,
    records,
    text,
    texts,
)

_TEXTS = texts()
_BLOCKED = records(
    {"item": text(default=REQUIRED), "reason": text()}, "blocked", read_item=read_call
)


def _as_list(value: Any) -> Any:
    """Make a list of one item. It is prose, so its commas separate nothing."""
    if isinstance(value, str):
        with suppress(ValueError):
            if isinstance(parsed := json.loads(value), list):
                return parsed
    return [value] if isinstance(value, str | int | Mapping) else value


def _items(about: str = "", default: Any = (), **options: Any) -> Parameter:
    return replace(texts(about, default, **options), read=lambda v: _TEXTS.read(_as_list(v)))


def _read_blocked(value: Any) -> Any:
    """Read blocked items, each an object or the text "item: reason" itself."""
    given = [
        dict(zip(("item", "reason"), one.split(": ", 1), strict=False)) if type(one) is str else one
        for one in _as_list(value)
    ]
    return _BLOCKED.read(given)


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
    "notes": text("A comment on a feature", keeps_empty=True, aliases=("comment",)),
    "implemented_by": text(listed=False),
    "verified_by": text("Who checked that it works"),
    "move_to": text(listed=False),
    "all_sessions": flag(),
    "limit": count(listed=False),
    "offset": count(default=0, listed=False),
}
