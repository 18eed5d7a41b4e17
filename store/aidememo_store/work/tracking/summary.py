"""A session's progress and features, as canvases and packets show them.

These take the id of a session that the caller has been found to see.
"""

from collections.abc import Sequence
from datetime import tzinfo

from aidememo_store.base import markdown
from aidememo_store.base.times import rfc3339
from aidememo_store.db.transaction import Transaction
from aidememo_store.work.tracking.checkpoint_rows import load_checkpoint
from aidememo_store.work.tracking.feature_rows import load_page
from aidememo_store.work.tracking.values import (
    LISTED_FEATURES,
    Checklist,
    Checkpoint,
    Feature,
    StepState,
)

_ITEMS_SHOWN = 5
_FEATURES_SHOWN = 10
_LINE_BYTES = 160
_SUMMARY_BYTES = 800


def load_checklist(tx: Transaction, session_id: str, limit: int) -> Checklist:
    return Checklist(load_checkpoint(tx, session_id), load_page(tx, session_id, limit))


def markdown_sections(tx: Transaction, session_id: str) -> list[str]:
    checkpoint, page = load_checklist(tx, session_id, _FEATURES_SHOWN)
    sections = []
    if checkpoint.revision:
        sections.append(markdown.section("## Progress", _progress(checkpoint, tx.zone())))
    if page.total:
        bullets = list(map(_feature, page.features))
        if more := page.total - len(bullets):
            bullets.append(f"- left out: {more:,}; see {_command('feature list', session_id)}")
        sections.append(markdown.section("## Features", [page.tally, "", *bullets]))
    return sections


def unverified_features(tx: Transaction, session_id: str) -> list[str]:
    """The ids of a session's oldest hundred open features."""
    page = load_page(tx, session_id, LISTED_FEATURES)
    return [feature.id for feature in page.features if not feature.is_complete]


def _progress(now: Checkpoint, zone: tzinfo) -> list[str]:
    by = f" by {_short(now.updated_by)}" if now.updated_by else ""
    details = {
        "status": f"{now.status}, {now.tally}",
        "updated": rfc3339(now.updated_at or 0, zone) + by,
        "summary": _short(now.summary, _SUMMARY_BYTES),
        "last action": _short(now.last_action),
        "in progress": _short(now.in_progress),
    }
    blocked = [_joined(_short(i), _short(why)) for i, why in now.blocked[:_ITEMS_SHOWN]]
    lists: dict[str, Sequence[str]] = {
        "blocked": blocked,
        "next": list(map(_short, now.next[:_ITEMS_SHOWN])),
        "done": list(map(_short, now.completed[-_ITEMS_SHOWN:])),
    }
    bullets = [f"- {label}: {text}" for label, text in details.items() if text]
    bullets += [f"- {label}: {item}" for label, items in lists.items() for item in items]
    sizes = zip(lists, map(len, (now.blocked, now.next, now.completed)), strict=True)
    if more := [f"{size - _ITEMS_SHOWN:,} {name}" for name, size in sizes if size > _ITEMS_SHOWN]:
        command = _command("session progress show", now.session_id)
        bullets.append(f"- left out: {', '.join(more)}; see {command}")
    return bullets


def _feature(feature: Feature) -> str:
    failing = feature.steps_in(StepState.FAIL)
    return f"- {feature.status}: " + _joined(
        _short(feature.id),
        _short(feature.description),
        feature.passing,
        _short(feature.verification),
        f"failing: {_short(failing[0].text)}" if failing else "",
        f"reason: {_short(feature.failure_reason)}" if feature.failure_reason else "",
    )


def _joined(*parts: str) -> str:
    """Join parts that are already escaped, and each cut on its own so that none hides another."""
    return " · ".join(filter(None, parts))


def _short(text: str | None, size: int = _LINE_BYTES) -> str:
    """Cut by bytes, which is what a reply's budget counts."""
    fitting = (text or "").encode(errors="replace")[:size].decode(errors="ignore")
    return markdown.inline(text or "", len(fitting))


def _command(words: str, session_id: str) -> str:
    return markdown.code(f"aidememo {words} {session_id}")
