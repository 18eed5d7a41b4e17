"""Keeps a reply from flooding an agent's context, and says what was left out."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from aidememo_mcp.tool import Json
from aidememo_store.activity.recall.lines import WHOLE
from aidememo_store.base.invisible import marked
from aidememo_store.base.text import shorten

REPLY_BYTES = 32_000
_PREVIEWS = (2000, 800, 400, 200)
_SMALL_PREVIEWS = (120, 80, 50, 30)
_TEXT_KEYS = ("content", "focus", "done_when", "title")
_NESTED_KEYS = ("assignment", "record", "result")
_TRUNCATED = "… (truncated)"
GET_THE_REST = "aidememo_fact_get returns a whole fact; narrow the call for the rest."


def encode(reply: object) -> str:
    """Write a reply as the JSON that an agent gets, which is what counts against the budget."""
    return marked(json.dumps(reply, ensure_ascii=False, separators=(",", ":")))


def _size(value: object) -> int:
    return len(encode(value).encode(errors="replace"))


def preview(
    items: list[Any], length: int, keys: Sequence[str] = _TEXT_KEYS, spared: int = 0
) -> None:
    """Cut the items' texts to a length, except those that had at most `spared` characters."""
    for item in items:
        if not isinstance(item, dict):
            continue
        preview([item[key] for key in _NESTED_KEYS if item.get(key)], length, spared=spared)
        for key in keys:
            text = item.get(key)
            if (
                isinstance(text, str)
                and len(text) > length
                and item.get(f"{key}_chars", len(text)) > spared
            ):
                item.setdefault(f"{key}_chars", len(text))
                item[key] = shorten(text, length)


def fit(
    reply: Json, lists: Mapping[str, list[Any]], max_bytes: int | None, hint: str = GET_THE_REST
) -> Json:
    """Shrink these lists of the reply in place: first their long texts, then their tails, the least
    important list first. The last list keeps its first item, which is cut further if it must be."""
    if max_bytes is None or _size(reply) <= max_bytes:
        return reply
    omitted: dict[str, int] = {}
    report = reply["truncated"] = {"preview_chars": 0, "omitted": omitted, "hint": hint}
    for length in _PREVIEWS:
        report["preview_chars"] = length
        for items in lists.values():
            preview(items, length, spared=WHOLE)
        if (excess := _size(reply) - max_bytes) <= 0:
            return reply
    # Room for the counts below.
    excess += sum(len(name) + 8 for name, items in lists.items() if items)
    last = list(lists)[-1]
    for keep in (10, 0):
        for name, items in lists.items():
            while excess > 0 and len(items) > max(keep, name == last):
                excess -= _size(items.pop()) + 1
                omitted[name] = omitted.get(name, 0) + 1
    for length in _SMALL_PREVIEWS:
        if _size(reply) > max_bytes:
            report["preview_chars"] = length
            preview(lists[last], length)
    return reply


def fit_receipts(reply: Json, name: str, extras: Sequence[str], max_bytes: int | None) -> Json:
    """Shrink the reply to a batch. The list `name` keeps every item's id, in order, however long
    that makes it; the tails of the `extras` go, and then its last items' other keys."""
    if max_bytes is None or _size(reply) <= max_bytes:
        return reply
    hint = "Every item was stored, and has its id here. Smaller batches get whole receipts."
    receipts = reply.pop(name)
    fit(reply, {extra: reply.get(extra) or [] for extra in extras}, max_bytes // 4, hint)
    report = reply.setdefault("truncated", {"hint": hint})
    reply[name], report["ids_only"] = receipts, len(receipts)
    excess, whole = _size(reply) - max_bytes, len(receipts)
    while excess > 0 and whole:
        whole -= 1
        brief = {"id": receipts[whole]["id"]}
        excess -= _size(receipts[whole]) - _size(brief)
        receipts[whole] = brief
    report["ids_only"] = len(receipts) - whole
    return reply


def page(name: str, items: list[Json], offset: int, more: bool, max_bytes: int | None) -> Json:
    """One page of a list. The next starts after the last item that fitted."""
    asked = len(items)
    reply: Json = {name: items, "next_offset": offset + asked}
    fit(reply, {name: items}, max_bytes, "Continue at next_offset.")
    reply["next_offset"] = offset + len(items) if more or len(items) < asked else None
    return reply


def fit_text(text: str, max_bytes: int | None) -> str:
    """Drop whole lines from the end."""
    encoded = text.encode()
    if max_bytes is None or len(encoded) <= max_bytes:
        return text
    kept = encoded[: max(max_bytes - 20, 0)].rpartition(b"\n")[0]
    return f"{kept.decode()}\n{_TRUNCATED}".lstrip()
