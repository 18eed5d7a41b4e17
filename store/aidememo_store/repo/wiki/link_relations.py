"""Keeps a relation for each link."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import ClauseElement, Table, bindparam, delete, select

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
from aidememo_store.repo.wiki.tables import links
from aidememo_store.repo.wiki.values import Page
from aidememo_store.repo.wiki.wikilinks import REFERENCES

_ENDS = "origin_num", "relation_type", "target_num"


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
def _first(table: Table, *same: str) -> ClauseElement:
    return select(table).filter_by(**{name: bindparam(name) for name in same}).limit(1)


@prepared
def _remove(table: Table) -> ClauseElement:
    return delete(table).where(table.c.num == bindparam("num"))


def ripe_links(tx: Transaction, view: View, folder_num: int) -> list[StoredLink]:
    """The references whose targets have come to exist."""
    waiting = select(links).filter_by(folder_num=folder_num).where(links.c.relation_num.is_(None))
    rows = list(map(StoredLink._make, tx.rows(waiting)))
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

    def first_steps(self) -> Iterator[Step]:
        for link in self._new:
            yield partial(self._note, link=link)

    def last_steps(self, tx: Transaction) -> Iterator[Step]:
        """Once every entity exists. Adding comes first, so a link that moved keeps its relation."""
        for link in ripe_links(tx, self._run.caller.view, self._run.folder_num):
            if link.num not in self._gone:
                yield partial(self._relate, link=link)
        for link in self._gone.values():
            yield partial(self._drop, link=link)

    def _note(self, tx: Transaction, link: StoredLink) -> None:
        caller, graph = self._run.caller, self._run.graph
        tx.insert(links, **link._asdict())
        for name in (link.origin, link.target) if link.relation_type != REFERENCES else ():
            if not graph.knows(caller, name):
                graph.add(caller, name)
                self._run.report.entities_added += 1

    def _relate(self, tx: Transaction, link: StoredLink) -> None:
        caller = self._run.caller
        known = find_entities(tx, caller.view, [link.origin, link.target])
        origin, target = known.get(link.origin.casefold()), known.get(link.target.casefold())
        if not (origin and target):
            return
        ends = dict(zip(_ENDS, (origin.num, link.relation_type, target.num), strict=True))
        stored = self._relation(tx, source_id=caller.source_id or "", **ends)
        if stored is None:
            self._run.graph.relate(
                caller, origin.name, link.relation_type, target.name, [link.path]
            )
            num, owned = tx.last_seq(), True
            self._run.report.relations_added += 1
        else:
            num, cited = stored["num"], unpacked(stored["evidence"])
            # One that cites this page and nothing else is from an ingest by AideMemo.
            owned = bool(cited) and all(text.startswith(link.path) for text in cited)
            owned |= bool(
                tx.first(_first(links, "relation_num", "owned"), relation_num=num, owned=True)
            )
        tx.update(links, link.num, relation_num=num, owned=owned)

    def _drop(self, tx: Transaction, link: StoredLink) -> None:
        """The relation goes with its last link, unless someone else has given evidence for it."""
        caller = self._run.caller
        tx.run(_remove(links), num=link.num)
        if not link.owned or not (stored := self._relation(tx, num=link.relation_num)):
            return
        cited = unpacked(stored["evidence"])
        evidence = [text for text in cited if not text.startswith(link.path)]
        if other := tx.first(_first(links, "relation_num"), relation_num=link.relation_num):
            evidence += [StoredLink._make(other).path] if evidence != cited else []
        elif not evidence:
            # Not `graph.unrelate`, which for a caller without a source reaches into every source.
            drop_relation(tx, caller, stored["num"])
            self._run.report.relations_removed += 1
            return
        if evidence != cited:
            tx.log(caller, ChangeKind.RELATION, ChangeAction.CITE, stored["num"])
            tx.update(relations, stored["num"], evidence=packed(evidence))

    @staticmethod
    def _relation(tx: Transaction, **same: object) -> dict[str, Any] | None:
        row = tx.first(_first(relations, *same), **same)
        return dict(zip(relations.c.keys(), row, strict=True)) if row else None
