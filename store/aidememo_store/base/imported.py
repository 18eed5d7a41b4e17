"""The report of an import, whatever is imported."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

_PROBLEMS_KEPT = 1000


class ImportProblem(NamedTuple):
    where: str
    cause: str


@dataclass
class ImportReport:
    """What an import added, updated, skipped and refused. Counts are by the keys of `KINDS`."""

    added: Counter[str] = field(default_factory=Counter)
    updated: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    repeated: int = 0
    """How many of the skipped only repeat an earlier record of the same input."""
    errors: int = 0
    problems: list[ImportProblem] = field(default_factory=list)
    """The first of the errors."""
    conflicts: int = 0
    notices: list[str] = field(default_factory=list)

    def include(self, other: "ImportReport") -> None:
        self.added += other.added
        self.updated += other.updated
        self.skipped += other.skipped
        self.repeated += other.repeated
        self.errors += other.errors
        self.conflicts += other.conflicts
        self.problems += other.problems
        self.notices += [notice for notice in other.notices if notice not in self.notices]

    def refuse(self, where: str, cause: str) -> None:
        self.errors += 1
        if len(self.problems) < _PROBLEMS_KEPT:
            self.problems.append(ImportProblem(where, cause))
