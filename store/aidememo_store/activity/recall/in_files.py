"""Which facts some instruction files hold already."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product
from pathlib import Path

from sqlalchemy import select

from aidememo_store.activity.recall.client_files import LoadedFile
from aidememo_store.activity.recall.lines import rule_entry
from aidememo_store.base.caller import View
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.columns import digest_of
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.facts.values import Fact
from aidememo_store.repo.checkouts.identity import decoded
from aidememo_store.repo.wiki.places import place_in_repository
from aidememo_store.repo.wiki.tables import folders, sections

ID_MARK = re.compile(r" <!-- (\w{6}) -->(?=\s*$)", re.MULTILINE)
"""It ends the first line of an exported rule."""
_BULLET = re.compile(rf"^[ \t]*(?:[-+*] +)?|{ID_MARK.pattern}|[ \t]+$", re.MULTILINE)


class InFiles:
    def __init__(self, tx: Transaction, view: View, files: Sequence[LoadedFile]) -> None:
        self._text = _BULLET.sub("", "\n".join(["", *(file.text for file in files), ""]))
        whole = [file.path for file in files if file.is_whole]
        self.nums = frozenset(_read_from(tx, view, whole) if whole else ())
        """The facts that were ingested from them, and that nobody has edited since."""

    def holds(self, fact: Fact) -> bool:
        """Whether it came from them, or they have it as a line: exported, or typed there too."""
        if fact.num in self.nums or not self._text.strip():
            return fact.num in self.nums
        spellings = rule_entry(fact), fact.content
        return any(f"\n{_BULLET.sub('', one)}\n" in self._text for one in spellings)

    def others(self, found: Iterable[Fact]) -> list[Fact]:
        return [fact for fact in found if not self.holds(fact)]


def _read_from(tx: Transaction, view: View, files: Sequence[Path]) -> Iterable[int]:
    known = select(*folders.c["num", "path", "repository"]).where(visible(folders, view))
    place_of = cache(place_in_repository)
    for (num, root, repository), file in product(tx.rows(known), files):
        # It may have been read in another worktree or clone.
        if (
            not file.is_relative_to(decoded(root))
            and repository
            and (place := place_of(file.parent))
        ):
            root, file = repository, Path(decoded(place), file.name)
        if file.is_relative_to(decoded(root)):
            stated = select(facts.c.num, facts.c.content, sections.c.digest).where(
                sections.c.folder_num == num,
                sections.c.path == file.relative_to(decoded(root)).as_posix(),
                sections.c.left_at.is_(None),
                facts.c.num == sections.c.fact_num,
            )
            yield from (n for n, text, was in tx.rows(stated) if digest_of(None, text) == was)
