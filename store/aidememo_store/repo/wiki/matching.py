"""Works out which sections are the ones that were read before."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz import fuzz, process, utils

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
    heading: str | None
    retired_at: int | None = None

    @property
    def citation(self) -> str:
        return f"{self.path}#{self.anchor}"


@dataclass(slots=True)
class SectionMatch:
    now: StoredSection
    """The row that the section should have, once it has a number and a fact."""
    section: Section
    before: StoredSection | None = None

    @property
    def content(self) -> str:
        return self.section.content

    @property
    def same_text(self) -> bool:
        return self.before is not None and self.before.digest == self.now.digest


def row_for(folder_num: int, page: Page, section: Section) -> StoredSection:
    place = page.path, section.anchor, page.entity
    said = section.fact_type.value, page.front.observed_at, section.digest
    return StoredSection(
        0, folder_num, *place, *said, 0, owned=True, left_at=None, heading=section.heading
    )


_Key = Callable[[StoredSection], Hashable]
_BY_TEXT: tuple[_Key, ...] = (
    lambda row: (row.digest, row.path, row.anchor),
    lambda row: (row.digest, row.path),
    lambda row: row.digest,
)
_BY_PLACE: tuple[_Key, ...] = (
    lambda row: (row.path, row.anchor),
    lambda row: (row.entity, row.anchor),
)
_ALIKE = 60


def pair(
    matches: Sequence[SectionMatch],
    rows: Iterable[StoredSection],
    text_of: Callable[[StoredSection], str],
) -> list[StoredSection]:
    """Give each section its earlier row, if it has one. Returns the rows whose sections left."""
    free = {row.num: row for row in rows}

    def by(keys: Sequence[_Key], usable: Callable[[StoredSection], bool]) -> None:
        for key in keys:
            waiting: defaultdict[Hashable, deque[StoredSection]] = defaultdict(deque)
            for row in filter(usable, free.values()):
                waiting[key(row)].append(row)
            for match in matches:
                if match.before is None and (alike := waiting.get(key(match.now))):
                    is_piece = keys is _BY_PLACE and match.section.whole
                    if row_was := _reworded(match, alike, text_of) if is_piece else alike[0]:
                        alike.remove(row_was)
                        match.before = free.pop(row_was.num)

    # Text counts before place, so that reordering, moving and renaming change no fact.
    by(_BY_TEXT, lambda row: row.left_at is None)
    # A row that may have become several sections leaves, and they all inherit from it.
    wholes = {match.section.whole.digest for match in matches if match.section.whole}
    by(_BY_PLACE, lambda r: r.left_at is None and r.heading is not None and r.digest not in wholes)
    by(_BY_TEXT[1:], lambda row: row.left_at is not None)
    return [row for row in free.values() if row.left_at is None]


def _reworded(
    match: SectionMatch, rows: Sequence[StoredSection], text_of: Callable[[StoredSection], str]
) -> StoredSection | None:
    """The row that a piece rewords. A rule that is added as another goes does not correct it."""
    texts, plain = list(map(text_of, rows)), utils.default_process
    best = process.extractOne(
        match.content, texts, scorer=fuzz.token_set_ratio, processor=plain, score_cutoff=_ALIKE
    )
    return rows[best[2]] if best else None
