"""Which facts some instruction files hold already."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from sqlalchemy import select

from aidememo_store.activity.recall.client_files import LoadedFile
from aidememo_store.activity.recall.lines import rule_entry
from aidememo_store.base.caller import View
from aidememo_store.base.git.checkout import top_of
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.columns import digest_of
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.facts.values import Fact
from aidememo_store.repo.checkouts.identity import decoded
from aidememo_store.repo.wiki.tables import folders, sections

_BULLET = re.compile(r"^[ \t]*(?:[-+*] +)?|[ \t]+$", re.MULTILINE)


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
    for num, root, repository in tx.rows(known):
        for file in files:
            roots = [Path(decoded(root))]
            # It may have been read in another worktree or clone.
            if repository and view.source_id and (top := top_of(file.parent)):
                roots.append(top / decoded(repository).rpartition("/.git")[2].lstrip("/"))
            for path in {file.relative_to(one) for one in roots if file.is_relative_to(one)}:
                stated = select(facts.c.num, facts.c.content, sections.c.digest).where(
                    sections.c.folder_num == num,
                    sections.c.path == path.as_posix(),
                    sections.c.left_at.is_(None),
                    facts.c.num == sections.c.fact_num,
                )
                yield from (n for n, text, was in tx.rows(stated) if digest_of(None, text) == was)
