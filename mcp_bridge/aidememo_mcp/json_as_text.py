"""Writes any JSON reply as an outline, for the tools that have no text of their own."""

from collections.abc import Iterator
from datetime import tzinfo
from typing import Any

from aidememo_mcp.tool import Json
from aidememo_store.base import markdown
from aidememo_store.base.times import rfc3339


def as_text(reply: Json, zone: tzinfo) -> str:
    """Empty values are left out. An artifact or a packet follows the rest as it is."""
    is_ours = "artifact" in reply or "resume" in reply
    document = reply.get("content") if is_ours else None
    rest = {
        key: value
        for key, value in reply.items()
        if not document or key not in ("content", "bytes")
    }
    return markdown.document("\n".join(_entries(rest, zone, "")), document or "")


def _entries(mapping: Json, zone: tzinfo, indent: str) -> Iterator[str]:
    for key, value in mapping.items():
        lead = f"{indent}- {markdown.paragraph(str(key))}:"
        if _is_empty(value):
            continue
        if _is_flat(value):
            yield f"{lead} {_in_a_line(key, value, zone)}"
        elif isinstance(value, str):
            yield from (lead, *(f"{indent} {line}" for line in markdown.block(value).split("\n")))
        else:
            yield lead
            for item in [value] if isinstance(value, dict) else value:
                yield from _item(item, zone, f"{indent}  ")


def _item(item: Any, zone: tzinfo, indent: str) -> Iterator[str]:
    if not isinstance(item, dict):
        yield f"{indent}- {markdown.paragraph(str(item))}"
        return
    flat = {key: value for key, value in item.items() if _is_flat(value) and not _is_empty(value)}
    if flat:
        pairs = (f"{markdown.paragraph(str(k))}: {_in_a_line(k, v, zone)}" for k, v in flat.items())
        yield f"{indent}- {' · '.join(pairs)}"
    nested = {key: value for key, value in item.items() if key not in flat}
    yield from _entries(nested, zone, indent + "  " * bool(flat))


def _is_empty(value: Any) -> bool:
    return value is None or (isinstance(value, str | list | tuple | dict) and not value)


def _is_flat(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(_is_flat(item) and len(str(item)) < 40 for item in value)
    return not isinstance(value, dict) and not (isinstance(value, str) and "\n" in value.strip())


def _in_a_line(key: str, value: Any, zone: tzinfo) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(_in_a_line("", item, zone) for item in value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    is_time = isinstance(value, int) and (key == "at" or str(key).endswith("_at"))
    return rfc3339(value, zone) if is_time else markdown.inline(str(value))
