"""A day's digest in Helix's form, which is how an imported one is kept."""

import json
from collections.abc import Mapping
from typing import Any

from aidememo_store.activity.digests.values import COUNTERS, HIGHLIGHTS, Digest, ToolUse
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import check_counts
from aidememo_store.base.redaction import Redactor
from aidememo_store.base.text import one_line

_HIGHLIGHT_LENGTH = 220


def whole_number(value: object, what: str) -> int:
    """Read a count, which is 0 when it is left out."""
    if isinstance(value, str) and value.strip().isdecimal() and len(value) < 20:
        value = int(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is not None and type(value) is not int:
        raise InvalidInput(f"{what} must be a whole number")
    check_counts(**{what: value})
    return value or 0


def read_day(key: str, record: Any, at: int, redactor: Redactor) -> Digest:
    """Read a digest in Helix's form. `at` places its highlights among the day's events."""
    if not isinstance(record, Mapping) or record.keys().isdisjoint(COUNTERS):
        raise InvalidInput("it is not a day's digest")
    tools, highlights = record.get("tools_used") or {}, record.get("highlights") or []
    if not isinstance(tools, Mapping):
        raise InvalidInput("tools_used must be an object")
    if not (isinstance(highlights, list) and all(isinstance(one, str) for one in highlights)):
        raise InvalidInput("highlights must be a list of texts")
    digest = Digest(key)
    for name in COUNTERS:
        setattr(digest, name, whole_number(record.get(name), name))
    for name, count in tools.items():
        if (tool := redactor.name(name, "tool")) and (uses := whole_number(count, "tools_used")):
            # Helix does not say which tool was approved.
            digest.tools[tool] = ToolUse(uses, min(uses, digest.approvals))
    texts = filter(None, (redactor.brief(one, "highlight") for one in highlights[:HIGHLIGHTS]))
    digest.timed_highlights = [(at, one_line(text)[:_HIGHLIGHT_LENGTH]) for text in texts]
    return digest


def written_day(digest: Digest) -> str:
    record: dict[str, object] = {name: getattr(digest, name) for name in COUNTERS}
    tools = {tool: use.uses for tool, use in digest.tools.items()}
    return json.dumps(record | {"tools_used": tools, "highlights": digest.highlights})
