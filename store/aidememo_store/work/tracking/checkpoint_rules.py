"""What an update does to a checkpoint."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from aidememo_store.base import limits
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.redaction import Redactor
from aidememo_store.base.spellings import one_of
from aidememo_store.work.tracking.lists import clean_item, clean_items
from aidememo_store.work.tracking.values import Blocked, Checkpoint, ProgressChange, ProgressStatus


def advanced(old: Checkpoint, change: ProgressChange, redactor: Redactor) -> Checkpoint:
    limits.check_counts(total=change.total)
    finished = clean_items(redactor, change.completed, "a completed item")
    new: dict[str, Any] = {"completed": tuple(dict.fromkeys(old.completed + finished))}
    if len(new["completed"]) > max(limits.BATCH_ITEMS, len(old.completed)):
        raise InvalidInput(f"a session holds at most {limits.BATCH_ITEMS:,} completed items")
    if change.in_progress is not None:
        new["in_progress"] = clean_item(redactor, change.in_progress, "in_progress") or None
    if change.next is not None:
        new["next"] = clean_items(redactor, change.next, "a next item")
    if change.blocked is not None:
        new["blocked"] = _clean_blocked(redactor, change.blocked)
    for name in ("summary", "last_action"):
        if (text := getattr(change, name)) is not None:
            new[name] = redactor.brief(text, name)
    if change.total is not None:
        new["total"] = change.total or None
    if change.status is not None:
        new["status"] = one_of(list(ProgressStatus), change.status, "the status of progress")
    return without_finished(replace(old, **new))


def without_finished(checkpoint: Checkpoint) -> Checkpoint:
    """The checkpoint with its completed items taken off the other lists."""
    done = set(checkpoint.completed)
    return replace(
        checkpoint,
        in_progress=None if checkpoint.in_progress in done else checkpoint.in_progress,
        next=tuple(item for item in checkpoint.next if item not in done),
        blocked=tuple(one for one in checkpoint.blocked if one.item not in done),
    )


def _clean_blocked(redactor: Redactor, blocked: Sequence[Blocked]) -> tuple[Blocked, ...]:
    limits.check_batch(len(blocked))
    reasons = {
        clean_item(redactor, item, "a blocked item"): clean_item(redactor, reason, "a reason")
        for item, reason in blocked
    }
    if reasons.pop("", ""):
        raise InvalidInput("a blocked item is blank, though it has a reason")
    return tuple(map(Blocked._make, reasons.items()))
