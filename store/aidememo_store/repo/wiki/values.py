"""What a page says, and what an ingest made of it."""

from collections.abc import Callable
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
    title: str = ""
    summary: str = ""
    labels: tuple[tuple[str, str], ...] = ()
    """The fields that a decision record may also write in its text, such as its status."""
    source: str = ""
    """As it was written, for its links."""


Warn = Callable[[int, str], None]
"""Takes a line's number and what is wrong there."""


class Section(NamedTuple):
    """The text of one fact."""

    anchor: str
    content: str
    digest: int
    fact_type: FactType
    heading: str
    whole: "Section | None" = None
    """All the text under its heading, if this is only a piece of that."""


class Page(NamedTuple):
    """Checked and redacted, so that writing it cannot fail."""

    path: str
    digest: str
    entity: str
    front: FrontMatter
    sections: list[Section]
    links: list[Relation]
    title: str
    status: str | None
    named: bool = False


class KnownPage(NamedTuple):
    digest: str | None
    """None if it is to be read again."""
    named: bool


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
