"""Retires the facts of rejected and superseded decision records, and brings them back."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from posixpath import commonpath

from sqlalchemy import select

from aidememo_store.base.change_names import ChangeAction
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.duplicates import twin_of
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import NOT_SUPERSEDED, revise
from aidememo_store.memory.facts.successors import supersede
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import Fact
from aidememo_store.repo.wiki.link_relations import page_names
from aidememo_store.repo.wiki.matching import StoredSection
from aidememo_store.repo.wiki.page_entities import StoredPage
from aidememo_store.repo.wiki.run import IngestRun, Step
from aidememo_store.repo.wiki.statuses import RETIRED, UNDECIDED
from aidememo_store.repo.wiki.tables import links, pages, sections
from aidememo_store.repo.wiki.wikilinks import SUPERSEDES


class RecordFacts:
    """It looks at the whole folder, since a new record may retire one that has not changed."""

    def __init__(self, tx: Transaction, run: IngestRun) -> None:
        self._run = run
        known = map(StoredPage._make, tx.rows(select(pages).filter_by(folder_num=run.folder_num)))
        self._pages = {page.path: page for page in known if page.path not in run.removed}
        self._successors = dict(self._successions(tx))
        self._retired = {p.path for p in self._pages.values() if p.status in RETIRED}
        self._retired.update(self._successors)

    def steps(self, tx: Transaction) -> Iterator[Step]:
        marked = select(sections.c.path).filter_by(folder_num=self._run.folder_num, left_at=None)
        for path in (
            set(tx.column(marked.where(sections.c.retired_at.is_not(None)))) - self._retired
        ):
            yield partial(self._settle, path=path)
        # The oldest of a chain goes first, while its successor is still current.
        for path in sorted(self._retired, key=lambda path: (-len(self._chain(path)), path)):
            yield partial(self._settle, path=path)

    def _successions(self, tx: Transaction) -> Iterator[tuple[str, str]]:
        """The paths of old records and their successors, as either of the two states them."""
        where = {"folder_num": self._run.folder_num, "relation_type": SUPERSEDES}
        stated = tx.select(links, "path", "origin", "target", **where)
        name_of = page_names(tx, self._run.folder_num) if stated else str
        for path, *names in stated:
            new, old = (self._nearest(name_of(name), path) for name in names)
            if new and old and old != new and old.status is not None:
                is_in_force = new.status not in (*UNDECIDED, *RETIRED[1:])
                if path == old.path or (path == new.path and is_in_force):
                    yield old.path, new.path

    def _nearest(self, entity: str, path: str) -> StoredPage | None:
        named = (page for page in self._pages.values() if page.entity == entity)
        return max(named, key=lambda page: len(commonpath([page.path, path])), default=None)

    def _chain(self, path: str) -> list[str]:
        chain = [path]
        while (later := self._successors.get(chain[-1])) and later not in chain:
            chain.append(later)
        return chain[1:]

    def _settle(self, tx: Transaction, path: str) -> None:
        caller, report = self._run.caller, self._run.report
        for row in self._rows(tx, path):
            [fact] = load_facts(tx, [row.fact_num])
            if not row.owned or fact.source_id != caller.source_id:
                continue
            is_due = path in self._retired and not self._is_stated_elsewhere(tx, row)
            heir = self._decision_after(tx, path, fact) if is_due else None
            if row.retired_at is not None:
                is_archived = fact.archived_at == row.retired_at
                if is_due and not (heir and is_archived):
                    continue
                tx.update(sections, row.num, retired_at=None)
                fact = self._brought_back(tx, fact, row.retired_at)
            if is_due and not fact.retired:
                tx.update(sections, row.num, retired_at=tx.now)
                if heir:
                    supersede(tx, caller, fact, heir)
                    report.facts_superseded += 1
                else:
                    self._run.facts.archive(caller, fact.id)
                    report.facts_archived += 1

    def _brought_back(self, tx: Transaction, fact: Fact, retired_at: int) -> Fact:
        """Take back our own retirement of a fact, and nobody else's."""
        is_archived = fact.archived_at == retired_at
        wanted = {"archived_at": None} if is_archived else NOT_SUPERSEDED
        if not (is_archived or fact.superseded_at == retired_at):
            return fact
        if twin_of(tx, fact) or replace(fact, **wanted).retired:
            return fact
        self._run.report.facts_restored += 1
        action = ChangeAction.UNARCHIVE if is_archived else ChangeAction.REINSTATE
        return revise(tx, self._run.caller, fact, action, (), (), **wanted)

    def _is_stated_elsewhere(self, tx: Transaction, row: StoredSection) -> bool:
        holders = tx.select(sections, "folder_num", "path", "left_at", fact_num=row.fact_num)
        present = ((num, path) for num, path, left_at in holders if left_at is None)
        return any(num != row.folder_num or path not in self._retired for num, path in present)

    def _decision_after(self, tx: Transaction, path: str, old: Fact) -> Fact | None:
        """The decision of the nearest successor that is still current."""
        chain = self._chain(path)
        for later in chain if chain and chain[-1] not in self._retired else ():
            rows = sorted(self._rows(tx, later), key=lambda row: row.fact_type != FactType.DECISION)
            for fact in load_facts(tx, [row.fact_num for row in rows]):
                if not fact.retired and fact.circle == old.circle and fact.num != old.num:
                    return fact
        return None

    def _rows(self, tx: Transaction, path: str) -> list[StoredSection]:
        here = select(sections).filter_by(folder_num=self._run.folder_num, path=path, left_at=None)
        return list(map(StoredSection._make, tx.rows(here.order_by(sections.c.num))))
