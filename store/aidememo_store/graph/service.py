"""`store.graph`."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ClauseElement, bindparam, func, select

from aidememo_store.caller import Caller, View
from aidememo_store.db.database import Database
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.errors import InvalidInput
from aidememo_store.facts.tables import fact_entities, facts
from aidememo_store.graph.entities import (
    entity_num,
    entity_visible,
    find_entities,
    similar_names,
    visible_names,
)
from aidememo_store.graph.tables import entities, entity_names, relations
from aidememo_store.graph.values import Entity, Neighbourhood, Relation
from aidememo_store.limits import check_counts
from aidememo_store.redaction import Redactor
from aidememo_store.scopes.visibility import visible
from aidememo_store.text import clean_name, quoted

_TYPE_SPELLINGS = {"tech": "technology", "compare": "comparison", "question": "query"}


def _fact_count(view: View) -> Any:
    return (
        select(func.count())
        .join_from(fact_entities, facts)
        .where(fact_entities.c.entity_num == entities.c.num, visible(facts, view, by_key=True))
        .where(facts.c.superseded_at.is_(None), facts.c.archived_at.is_(None))
        .scalar_subquery()
    )


@prepared
def _entities(view: View) -> ClauseElement:
    return select(
        *entities.c["num", "id", "name", "entity_type", "summary", "summary_updated_at"],
        *entities.c["created_at", "updated_at"],
        _fact_count(view),
    ).where(among(entities.c.num, "nums"))


@prepared
def _names() -> ClauseElement:
    return select(*entity_names.c["entity_num", "name"]).where(
        among(entity_names.c.entity_num, "nums")
    )


@prepared
def _busiest(view: View) -> ClauseElement:
    return (
        select(entities.c.num)
        .where(entity_visible(entities.c.num, view))
        .order_by(_fact_count(view).desc(), entities.c.name)
        .limit(bindparam("limit", 0))
    )


@prepared
def _touching(view: View) -> ClauseElement:
    ends = relations.c["origin_num", "target_num"]
    return (
        select(*relations.c["origin_num", "relation_type", "target_num"])
        .where(among(ends[0], "nums") | among(ends[1], "nums"), visible(relations, view))
        .where(*(entity_visible(end, view) for end in ends))
        .order_by(relations.c.num)
    )


def _load(tx: Transaction, view: View, nums: Sequence[int]) -> list[Entity]:
    loaded = {
        row[0]: Entity(*row[1:-1], [], row[-1])  # type: ignore[call-arg]
        for row in tx.rows(_entities(view), nums=listed(nums))
    }
    for num, name in tx.rows(_names(), nums=listed(nums)):
        if name != loaded[num].name:
            loaded[num].aliases.append(name)
    return [loaded[num] for num in nums]


def _required_name(name: str, what: str) -> str:
    if (cleaned := Redactor().name(name, what)) is None:
        raise InvalidInput(f"{what} is blank")
    return cleaned


class Graph:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, caller: Caller, name: str) -> Entity:
        with self._db.read() as tx:
            return _load(tx, caller.view, [self._num(tx, caller, name)])[0]

    def knows(self, caller: Caller, name: str) -> bool:
        with self._db.read() as tx:
            return bool(find_entities(tx, caller.view, [name.strip()]))

    def names(self, caller: Caller) -> list[str]:
        """Every name and alias, for completion."""
        with self._db.read() as tx:
            return sorted(visible_names(tx, caller.view))

    def similar(self, caller: Caller, names: Sequence[str]) -> dict[str, list[str]]:
        """Existing names that new ones may be misspellings of."""
        if not names:
            return {}
        with self._db.read() as tx:
            return similar_names(tx, caller.view, names)

    def busiest(self, caller: Caller, limit: int) -> list[Entity]:
        check_counts(limit=limit)
        with self._db.read() as tx:
            return _load(tx, caller.view, tx.column(_busiest(caller.view), limit=limit))

    def describe(
        self, caller: Caller, name: str, entity_type: str | None = None, summary: str | None = None
    ) -> Entity:
        """Set an entity's type or summary. A blank summary clears it."""
        with self._db.write() as tx:
            num = self._num(tx, caller, name)
            values: dict[str, Any] = {}
            if entity_type is not None:
                spelled = _required_name(entity_type, "entity type").lower()
                values["entity_type"] = _TYPE_SPELLINGS.get(spelled, spelled)
            if summary is not None:
                values["summary"] = Redactor().brief(summary, "summary")
                values["summary_updated_at"] = tx.now
            tx.log(caller, "entity", "describe", num)
            tx.update(entities, num, updated_at=tx.now, **values)
            return self.get(caller, name)

    def alias(self, caller: Caller, name: str, alias: str) -> Entity:
        alias = _required_name(alias, "alias")
        with self._db.write() as tx:
            num = self._num(tx, caller, name)
            taken = find_entities(tx, View(None), [alias]).get(alias.casefold())
            if taken and taken.num != num:
                raise InvalidInput(f"{quoted(alias)} already names another entity")
            if not taken:
                tx.log(caller, "entity", "alias", num)
                tx.insert(entity_names, key=alias.casefold(), name=alias, entity_num=num)
                tx.update(entities, num, updated_at=tx.now)
            return self.get(caller, name)

    def relate(self, caller: Caller, origin: str, relation_type: str, target: str) -> None:
        """Record `origin --relation_type--> target` in the caller's source, once."""
        with self._db.write() as tx:
            row = {
                "source_id": caller.source_id or "",
                "origin_num": self._num(tx, caller, origin),
                "relation_type": _required_name(relation_type, "relation type").lower(),
                "target_num": self._num(tx, caller, target),
            }
            if not tx.first(select(relations.c.num).filter_by(**row)):
                num = tx.log(caller, "relation", "add")
                tx.insert(relations, num=num, weight=1.0, created_at=tx.now, **row)

    def neighbourhood(self, caller: Caller, name: str, depth: int) -> Neighbourhood:
        """Everything within `depth` relations, in either direction."""
        check_counts(depth=depth)
        with self._db.read() as tx:
            frontier = [self._num(tx, caller, name)]
            reached = dict.fromkeys(frontier)
            edges: dict[tuple[int, str, int], None] = {}
            while frontier and (depth := depth - 1) >= 0:
                rows = tx.rows(_touching(caller.view), nums=listed(frontier))
                edges.update(dict.fromkeys((row[0], row[1], row[2]) for row in rows))
                ends = dict.fromkeys(end for row in rows for end in (row[0], row[2]))
                frontier = [end for end in ends if end not in reached]
                reached.update(ends)
            found = _load(tx, caller.view, list(reached))
        names = {num: entity.name for num, entity in zip(reached, found, strict=True)}
        return Neighbourhood(found, [Relation(names[a], kind, names[b]) for a, kind, b in edges])

    @staticmethod
    def _num(tx: Transaction, caller: Caller, name: str) -> int:
        return entity_num(tx, caller.view, clean_name(name, "entity") or "")
