from collections import Counter
from pathlib import Path
from typing import Any, Literal, NamedTuple

from aidememo_store.base.caller import View
from aidememo_store.base.imported import ImportReport
from aidememo_store.base.text import plural, quoted

Part = Literal["all", "entities", "relations", "facts"]

KINDS = {
    "entity": "entities",
    "relation": "relations",
    "fact": "facts",
    "session": "sessions",
    "handoff": "handoffs",
    "row": "other records",
}
ORIGINAL_WROTE = "original_wrote"
TEXT_BYTES = 4 * 1024 * 1024
"""A line holds a fact with all of its earlier versions."""
SYNC_PAGE = 5000
"""Changes in one page of a sync."""


class Exported(NamedTuple):
    counts: Counter[str]
    notices: list[str]


def export_notices(counts: Counter[str], view: View) -> list[str]:
    notices = [f"It holds {plural(counts['bin'], 'fact')} from the bin."] if counts["bin"] else []
    if view.source_id:
        notices.append(f"It covers source {quoted(view.source_id)}; --all-sources covers all.")
    return notices


def counted(counts: Counter[str]) -> str:
    """The first three are always named, as AideMemo's scripts expect."""
    shown = (kind for place, kind in enumerate(KINDS) if place < 3 or counts[kind])
    return ", ".join(f"{counts[kind]} {KINDS[kind]}" for kind in shown)


class Pushed(NamedTuple):
    manifest: dict[str, Any]
    destination: Path
    manifest_path: Path
    notices: list[str]


class Merged(NamedTuple):
    source: Path
    segments: int
    report: ImportReport


class Pulled(NamedTuple):
    report: ImportReport
    pages: int
    cursor: dict[str, Any]
