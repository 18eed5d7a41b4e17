"""Keeps a relation for each link."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.base.caller import View
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.statements import prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.graph.entities import find_entities
from aidememo_store.memory.graph.lists import packed, unpacked
from aidememo_store.memory.graph.relating import drop_relation
from aidememo_store.memory.graph.tables import relations
from aidememo_store.repo.wiki.inheriting import outdated_relations
from aidememo_store.repo.wiki.run import IngestRun, Step, unused_nums
from aidememo_store.repo.wiki.tables import links, pages
from aidememo_store.repo.wiki.values import Page
from aidememo_store.repo.wiki.wikilinks import REFERENCES


class StoredLink(NamedTuple):
    """A row of the links' table."""

    num: int
    folder_num: int
    path: str
    origin: str
    relation_type: str
    target: str
    relation_num: int | None = None
    owned: bool = False

    @property
    def said(self) -> tuple[str, str, str, str]:
        return self.path, self.origin, self.relation_type, self.target


@prepared
def _citing_page(*same: str) -> ClauseElement:
    return select(links.c.path).filter_by(**{name: bindparam(name) for name in same}).limit(1)


def page_names(tx: Transaction, folder_num: int) -> Callable[[str], str]:
    """Gives the entity of the page that a link names, by its file's name or by its title. Any other
    name stays as it is."""
    known = sorted(map(tuple, tx.select(pages, "path", "entity", "title", folder_num=folder_num)))[
        ::-1
    ]
    names = {_spelling(title): entity for _, entity, title in known if title}
    names |= {_spelling(entity): entity for _, entity, _ in known}
    exact = {entity.casefold(): entity for _, entity, _ in known}
    return lambda name: exact.get(name.casefold()) or names.get(_spelling(name), name)


def _spelling(name: str) -> str:
    return re.sub(r"[-_\s'’,:?!]", "", name.casefold())


def relatable_links(tx: Transaction, view: View, folder_num: int) -> list[StoredLink]:
    """The links without a relation whose two entities now exist."""
    waiting = select(links).filter_by(folder_num=folder_num).where(links.c.relation_num.is_(None))
    rows = list(map(StoredLink._make, tx.rows(waiting)))
    name_of = page_names(tx, folder_num) if rows else str
    rows = [row._replace(origin=name_of(row.origin), target=name_of(row.target)) for row in rows]
    known = find_entities(tx, view, [name for row in rows for name in (row.origin, row.target)])
    ends = ((known.get(row.origin.casefold()), known.get(row.target.casefold())) for row in rows)
    return [row for row, (a, b) in zip(rows, ends, strict=True) if a and b and a != b]


class LinkRelations:
    def __init__(self, tx: Transaction, run: IngestRun, new_pages: Sequence[Page]) -> None:
        self._run = run
        nums = unused_nums(tx, links)
        known = {row.said: row for row in map(StoredLink._make, run.rows(tx, links))}
        self._new = [
            StoredLink(next(nums), run.folder_num, page.path, *relation)
            for page in run.changed
            for relation in page.links
            if known.pop((page.path, *relation), None) is None
        ]
        self._gone = {row.num: row for row in known.values()}
        for path, relation_num in outdated_relations(tx, run, new_pages):
            link = StoredLink(
                next(nums), run.folder_num, path, "", "", "", relation_num, owned=True
            )
            tx.insert(links, **link._asdict())
            self._gone[link.num] = link

    def first_steps(self, tx: Transaction) -> Iterator[Step]:
        name_of = page_names(tx, self._run.folder_num)
        for link in self._new:
            yield partial(self._note, link=link, ends=(name_of(link.origin), name_of(link.target)))

    def last_steps(self, tx: Transaction) -> Iterator[Step]:
        """Add relations, then drop old ones, so that a link that moved keeps its relation."""
        for link in relatable_links(tx, self._run.caller.view, self._run.folder_num):
            if link.num not in self._gone:
                yield partial(self._relate, link=link)
        for link in self._gone.values():
            yield partial(self._drop, link=link)

    def _note(self, tx: Transaction, link: StoredLink, ends: Sequence[str]) -> None:
        caller, graph = self._run.caller, self._run.graph
        tx.insert(links, **link._asdict())
        for name in ends if link.relation_type != REFERENCES else ():
            if not graph.knows(caller, name):
                graph.add(caller, name)
                self._run.report.entities_added += 1

    def _relate(self, tx: Transaction, link: StoredLink) -> None:
        caller = self._run.caller
        known = find_entities(tx, caller.view, [link.origin, link.target])
        origin, target = known.get(link.origin.casefold()), known.get(link.target.casefold())
        if not (origin and target):
            return
        kind, source_id = link.relation_type, caller.source_id or ""
        key = {"origin_num": origin.num, "relation_type": kind, "target_num": target.num}
        if num := tx.lookup(relations.c.num, source_id=source_id, **key):
            cited = unpacked(tx.lookup(relations.c.evidence, num=num))
            # One that cites this page and nothing else is from an ingest by AideMemo.
            owned = bool(cited) and all(text.startswith(link.path) for text in cited)
            owner = tx.first(_citing_page("relation_num", "owned"), relation_num=num, owned=True)
            owned |= owner is not None
        else:
            self._run.graph.relate(caller, origin.name, kind, target.name, [link.path])
            num, owned = tx.last_seq(), True
            self._run.report.relations_added += 1
        tx.update(links, link.num, relation_num=num, owned=owned)

    def _drop(self, tx: Transaction, link: StoredLink) -> None:
        """Drop a link, and with the last one its relation, unless others gave evidence for it."""
        caller, num = self._run.caller, link.relation_num
        tx.delete(links, num=link.num)
        if not (link.owned and num and tx.has(relations, num=num)):
            return
        cited = unpacked(tx.lookup(relations.c.evidence, num=num))
        evidence = [text for text in cited if not text.startswith(link.path)]
        if other_page := tx.value(_citing_page("relation_num"), relation_num=num):
            evidence += [other_page] if evidence != cited else []
        elif not evidence:
            # Not `graph.unrelate`, which for a caller without a source reaches into every source.
            drop_relation(tx, caller, num)
            self._run.report.relations_removed += 1
            return
        if evidence != cited:
            tx.log(caller, ChangeKind.RELATION, ChangeAction.CITE, num)
            tx.update(relations, num, evidence=packed(evidence))
