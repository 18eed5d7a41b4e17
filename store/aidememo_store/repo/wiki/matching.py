"""Works out which sections are the ones that were read before."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from aidememo_store.repo.wiki.values import Page, Section


class StoredSection(NamedTuple):
    """A row of the sections' table."""

    num: int
    folder_num: int
    path: str
    anchor: str
    entity: str
    fact_type: str
    observed_at: int | None
    digest: int
    fact_num: int
    owned: bool
    left_at: int | None

    @property
    def citation(self) -> str:
        return f"{self.path}#{self.anchor}"


@dataclass(slots=True)
class SectionMatch:
    now: StoredSection
    """The row that the section should have, once it has a number and a fact."""
    content: str
    before: StoredSection | None = None

    @property
    def same_text(self) -> bool:
        return self.before is not None and self.before.digest == self.now.digest


def row_for(folder_num: int, page: Page, section: Section) -> StoredSection:
    place = page.path, section.anchor, page.entity
    said = section.fact_type.value, page.front.observed_at, section.digest
    return StoredSection(0, folder_num, *place, *said, fact_num=0, owned=True, left_at=None)


_Key = Callable[[StoredSection], Hashable]
# Text counts before place, so that reordering, moving and renaming change no fact.
_LIKENESSES: tuple[tuple[bool, _Key], ...] = (
    (False, lambda row: (row.digest, row.path, row.anchor)),
    (False, lambda row: (row.digest, row.path)),
    (False, lambda row: row.digest),
    (False, lambda row: (row.path, row.anchor)),
    (False, lambda row: (row.entity, row.anchor)),
    (True, lambda row: (row.digest, row.path)),
    (True, lambda row: row.digest),
)


def pair(matches: Sequence[SectionMatch], rows: Iterable[StoredSection]) -> list[StoredSection]:
    """Give each section its earlier row, if it has one. Returns the rows whose sections left."""
    free = {row.num: row for row in rows}
    for had_left, key in _LIKENESSES:
        waiting: defaultdict[Hashable, deque[StoredSection]] = defaultdict(deque)
        for row in free.values():
            if (row.left_at is not None) == had_left:
                waiting[key(row)].append(row)
        for match in matches:
            if match.before is None and (alike := waiting.get(key(match.now))):
                match.before = free.pop(alike.popleft().num)
    return [row for row in free.values() if row.left_at is None]
