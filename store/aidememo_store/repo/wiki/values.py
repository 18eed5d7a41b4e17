"""What a page says, and what an ingest made of it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from aidememo_store.base.errors import InvalidInput
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.graph.values import Relation


class BadPage(InvalidInput):
    def __init__(self, line: int | None, cause: str) -> None:
        super().__init__(cause)
        self.line = line


class PrivatePage(BadPage):
    """Its front matter keeps it from others, so it counts as removed."""


class UnreadPage(NamedTuple):
    """A file that was not read, and why."""

    path: str
    line: int | None
    cause: str

    def __str__(self) -> str:
        return f"{self.path}{f':{self.line}' if self.line else ''}: {self.cause}"


class FrontMatter(NamedTuple):
    entity_type: str | None = None
    tags: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    observed_at: int | None = None


class Section(NamedTuple):
    anchor: str
    content: str
    digest: int
    fact_type: FactType


class Page(NamedTuple):
    """Checked and redacted, so that writing it cannot fail."""

    path: str
    digest: str
    entity: str
    front: FrontMatter
    sections: list[Section]
    links: list[Relation]


@dataclass
class Ingested:
    files_scanned: int = 0
    files_changed: int = 0
    files_removed: int = 0
    entities_added: int = 0
    entities_updated: int = 0
    relations_added: int = 0
    relations_removed: int = 0
    facts_added: int = 0
    facts_superseded: int = 0
    facts_archived: int = 0
    facts_restored: int = 0
    problems: list[UnreadPage] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
