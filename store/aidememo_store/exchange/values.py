from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from aidememo_store.caller import View
from aidememo_store.text import plural, quoted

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
LINE_BYTES, LINE_VALUES = 64 * 1024 * 1024, 4_000_000
"""A fact's line holds its whole history."""
TEXT_BYTES = 4 * 1024 * 1024
"""A line holds a fact with all of its earlier versions."""
SYNC_PAGE = 5000
"""Changes in one page of a sync."""
_PROBLEMS_KEPT = 1000


class Problem(NamedTuple):
    where: str
    cause: str


@dataclass
class Imported:
    """Counts are by the keys of `KINDS`."""

    added: Counter[str] = field(default_factory=Counter)
    updated: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    errors: int = 0
    problems: list[Problem] = field(default_factory=list)
    """The first of the errors."""
    conflicts: int = 0
    notices: list[str] = field(default_factory=list)

    def include(self, other: "Imported") -> None:
        self.added += other.added
        self.updated += other.updated
        self.skipped += other.skipped
        self.errors += other.errors
        self.conflicts += other.conflicts
        self.problems += other.problems
        self.notices += [notice for notice in other.notices if notice not in self.notices]

    def refuse(self, where: str, cause: str) -> None:
        self.errors += 1
        if len(self.problems) < _PROBLEMS_KEPT:
            self.problems.append(Problem(where, cause))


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
