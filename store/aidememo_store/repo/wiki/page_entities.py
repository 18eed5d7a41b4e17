"""Keeps an entity for each page."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

from aidememo_store.base.errors import InvalidInput
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.graph.lists import packed, unpacked
from aidememo_store.memory.graph.values import UNKNOWN_TYPE
from aidememo_store.repo.wiki.matching import SectionMatch
from aidememo_store.repo.wiki.run import IngestRun, Step
from aidememo_store.repo.wiki.tables import pages
from aidememo_store.repo.wiki.values import Page

_FOLDER_TYPES = {
    "entities": "technology",
    "concepts": "concept",
    "comparisons": "comparison",
    "people": "person",
    "teams": "team",
}


class StoredPage(NamedTuple):
    """A row of the pages' table."""

    folder_num: int
    path: str
    digest: str | None
    entity: str
    entity_type: str | None
    tags: str | None
    title: str | None
    status: str | None
    named: bool | None


class PageEntities:
    def __init__(self, tx: Transaction, run: IngestRun) -> None:
        self._run = run
        self._known = {row.path: row for row in map(StoredPage._make, run.rows(tx, pages))}
        self.new_pages = [page for page in run.changed if page.path not in self._known]
        # From here on the folder's rows are a mixture, until `last_steps` says otherwise.
        for row in self._known.values():
            self._save(tx, row._replace(digest=None))

    def first_steps(self, tx: Transaction, matches: Sequence[SectionMatch]) -> Iterator[Step]:
        run = self._run
        named = tx.select(pages, "entity", folder_num=run.folder_num)
        sharing = Counter(name.casefold() for (name,) in named)
        moves = Counter(
            (match.before.path, match.now.path)
            for match in matches
            if match.before and match.before.path in run.removed
        )
        new_pages = {page.path: page for page in self.new_pages}
        for (was, path), sections in moves.most_common():
            old = self._known[was]
            if sharing[old.entity.casefold()] == 1 and (page := new_pages.pop(path, None)):
                sharing[old.entity.casefold()] = 0
                self._known[path] = old._replace(path=path)
                yield partial(self._rename, old=old.entity, page=page, sections=sections)
        for page in run.changed:
            yield partial(self._describe, page=page)

    def last_steps(self) -> Iterator[Step]:
        for page in self._run.changed:
            yield partial(self._save, row=self._row(page))
        for path in self._run.removed:
            yield partial(self._remove, row=self._known[path])

    def _rename(self, tx: Transaction, old: str, page: Page, sections: int) -> None:
        """Rename an entity with its file, unless it has come to stand for more than that page."""
        caller, graph = self._run.caller, self._run.graph
        if graph.knows(caller, old):
            entity = graph.get(caller, old)
            if entity.fact_count <= max(sections, len(page.sections)):
                # The name may be another entity's, or another source may use this one.
                with suppress(InvalidInput):
                    graph.rename(caller, old, page.entity)
                    return
        del self._known[page.path]

    def _describe(self, tx: Transaction, page: Page) -> None:
        """Apply what the page changed to its entity, so that people's own changes stand."""
        caller, graph, report = self._run.caller, self._run.graph, self._run.report
        known, front = self._known.get(page.path), page.front
        is_new = not graph.knows(caller, page.entity)
        entity = (graph.add if is_new else graph.get)(caller, page.entity)
        kind = None
        if front.entity_type and (is_new or not known or known.entity_type != front.entity_type):
            kind = front.entity_type
        elif entity.entity_type == UNKNOWN_TYPE and "/" in page.path:
            kind = _FOLDER_TYPES.get(page.path.partition("/")[0].lower())
        given = unpacked(known.tags) if known and not is_new else []
        tags = [tag for tag in entity.tags if tag in front.tags or tag not in given]
        tags += [tag for tag in front.tags if tag not in given]
        is_vacant = entity.source_page is None or entity.source_page in self._run.removed
        source_page = page.path if is_vacant else None
        described = entity
        if kind or source_page or tags != entity.tags:
            with self._noting(page):
                described = graph.describe(
                    caller, page.entity, kind, tags=tags, source_page=source_page
                )
        for alias in front.aliases:
            if alias not in described.aliases:
                with self._noting(page):
                    described = graph.alias(caller, page.entity, alias)
        report.entities_added += is_new
        report.entities_updated += not is_new and described != entity
        self._save(tx, self._row(page)._replace(digest=None))

    def _remove(self, tx: Transaction, row: StoredPage) -> None:
        """Forget a page. Its entity stays: archived facts, and perhaps other pages, name it."""
        caller, graph, name = self._run.caller, self._run.graph, row.entity
        if graph.knows(caller, name) and graph.get(caller, name).source_page == row.path:
            graph.describe(caller, name, source_page="")
        tx.delete(pages, folder_num=row.folder_num, path=row.path)

    @contextmanager
    def _noting(self, page: Page) -> Iterator[None]:
        """Turn a refusal into a notice: a taken name is no reason to lose the page's facts."""
        try:
            yield
        except InvalidInput as error:
            self._run.report.notices.append(f"{page.path}: {error}.")

    def _row(self, page: Page) -> StoredPage:
        given = page.entity, page.front.entity_type, packed(page.front.tags)
        itself = page.title, page.status, page.named
        return StoredPage(self._run.folder_num, page.path, page.digest, *given, *itself)

    @staticmethod
    def _save(tx: Transaction, row: StoredPage) -> None:
        tx.delete(pages, folder_num=row.folder_num, path=row.path)
        tx.insert(pages, **row._asdict())
