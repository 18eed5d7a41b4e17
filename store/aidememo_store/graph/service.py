"""`store.graph`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import delete, func, select

from aidememo_store.caller import Caller, View
from aidememo_store.db.database import Database
from aidememo_store.db.statements import listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.errors import InvalidInput, NotFound
from aidememo_store.facts.filters import resolve_filter
from aidememo_store.facts.values import CURRENT
from aidememo_store.graph.entities import (
    EntityLinker,
    entity_num,
    find_entities,
    similar_names,
    visible_names,
)
from aidememo_store.graph.journal import entity_revisions, record
from aidememo_store.graph.listing import Lister
from aidememo_store.graph.merging import merge_entity, rename_entity, touches
from aidememo_store.graph.reading import by_fact_count, load_entities, touching
from aidememo_store.graph.tables import entities, entity_names, relations
from aidememo_store.graph.values import (
    Entity,
    EntityFilter,
    Listing,
    Merge,
    Neighbourhood,
    Relation,
    Revision,
)
from aidememo_store.limits import check_counts
from aidememo_store.redaction import Redactor
from aidememo_store.scopes.moving import Sources
from aidememo_store.scopes.visibility import visible
from aidememo_store.sessions.reading import names_a_session
from aidememo_store.text import clean_name, quoted

_TYPE_SPELLINGS = {"tech": "technology", "compare": "comparison", "question": "query"}


def _required_name(name: str, what: str) -> str:
    if (cleaned := Redactor().name(name, what)) is None:
        raise InvalidInput(f"{what} is blank")
    if names_a_session(cleaned):
        raise InvalidInput(f"{what} {quoted(cleaned)} is a session's id")
    return cleaned


def _type_name(entity_type: str) -> str:
    spelled = _required_name(entity_type, "entity type").lower()
    return _TYPE_SPELLINGS.get(spelled, spelled)


class Graph:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._lister = Lister(db)
        self.sources = Sources(db)

    def listing(
        self, caller: Caller, where: EntityFilter, sort: str, limit: int | None = None
    ) -> Listing:
        """After the first call, only what changed is counted again."""
        if where.entity_type:
            where = where._replace(entity_type=_type_name(where.entity_type))
        return self._lister.page(caller.view, where, sort, limit)

    def history(self, caller: Caller, name: str) -> list[Revision]:
        """What renaming, describing and merging have overwritten, oldest first."""
        with self._db.read() as tx:
            return entity_revisions(tx, caller.view, self._num(tx, caller, name))

    def add(
        self, caller: Caller, name: str, entity_type: str | None = None, aliases: Sequence[str] = ()
    ) -> Entity:
        name = _required_name(name, "entity name")
        with self._db.write() as tx:
            if self.knows(caller, name):
                raise InvalidInput(f"the entity {quoted(name)} already exists")
            [entity] = EntityLinker(tx, caller, [name]).refs([name])
            tx.log(caller, "entity", "use", entity.num)
            if entity_type:
                self.describe(caller, name, entity_type)
            for alias in aliases:
                self.alias(caller, name, alias)
            return self.get(caller, name)

    def rename(self, caller: Caller, name: str, new_name: str) -> Entity:
        """The old name stays as an alias."""
        caller.require_operator("renaming an entity")
        new_name = _required_name(new_name, "entity name")
        with self._db.write() as tx:
            num, old = self._num(tx, caller, name), self.get(caller, name).name
            taken = find_entities(tx, View(None), [new_name]).get(new_name.casefold())
            if taken and taken.num != num:
                raise InvalidInput(f"{quoted(new_name)} names another entity; merge them instead")
            if new_name != old:
                rename_entity(tx, caller, num, old, new_name)
            return self.get(caller, new_name)

    def plan_merge(self, caller: Caller, name: str, into: str) -> Merge:
        caller.require_operator("merging entities")
        with self._db.read() as tx:
            nums = [self._num(tx, caller, name), self._num(tx, caller, into)]
            if nums[0] == nums[1]:
                raise InvalidInput(f"{quoted(name)} and {quoted(into)} are one entity already")
            gone, kept = load_entities(tx, View(None), nums)
            return Merge(gone, kept, tx.value(select(func.count()).where(touches(nums[0]))))

    def merge(self, caller: Caller, name: str, into: str) -> Merge:
        """The facts, relations and names of one entity become those of the other."""
        with self._db.write() as tx:
            plan = self.plan_merge(caller, name, into)
            num, kept = self._num(tx, caller, name), self._num(tx, caller, into)
            merge_entity(tx, caller, num, plan.gone, kept, plan.kept)
            return plan

    def get(self, caller: Caller, name: str) -> Entity:
        with self._db.read() as tx:
            return load_entities(tx, caller.view, [self._num(tx, caller, name)])[0]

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
            busiest = by_fact_count(resolve_filter(tx, caller.view, CURRENT))
            return load_entities(tx, caller.view, tx.column(busiest, limit=limit))

    def describe(
        self, caller: Caller, name: str, entity_type: str | None = None, summary: str | None = None
    ) -> Entity:
        """Set an entity's type or summary. A blank summary clears it."""
        with self._db.write() as tx:
            num = self._num(tx, caller, name)
            values: dict[str, Any] = {}
            if entity_type is not None:
                values["entity_type"] = _type_name(entity_type)
            if summary is not None:
                values["summary"] = Redactor().brief(summary, "summary")
                values["summary_updated_at"] = tx.now
            before = tx.rows(select(*entities.c["entity_type", "summary"]).filter_by(num=num))[0]
            record(tx, caller, "entity", "describe", num, entity_type=before[0], summary=before[1])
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
            if row["origin_num"] == row["target_num"]:
                raise InvalidInput("an entity cannot be related to itself")
            if not tx.first(select(relations.c.num).filter_by(**row)):
                num = tx.log(caller, "relation", "add")
                tx.insert(relations, num=num, weight=1.0, created_at=tx.now, **row)

    def unrelate(self, caller: Caller, origin: str, relation_type: str, target: str) -> None:
        """Remove it from the caller's source or, for a caller without one, from every source."""
        with self._db.write() as tx:
            ends = {
                "origin_num": self._num(tx, caller, origin),
                "relation_type": _required_name(relation_type, "relation type").lower(),
                "target_num": self._num(tx, caller, target),
            }
            found = select(*relations.c["num", "source_id"]).filter_by(**ends)
            if not (rows := tx.rows(found.where(visible(relations, View(caller.source_id))))):
                raise NotFound(f"no relation {quoted(f'{origin} {relation_type} {target}')}")
            for num, source_id in rows:
                record(tx, replace(caller, source_id=source_id), "relation", "remove", num, **ends)
                tx.run(delete(relations).where(relations.c.num == num))

    def neighbourhood(self, caller: Caller, name: str, depth: int) -> Neighbourhood:
        """Everything within `depth` relations, in either direction."""
        check_counts(depth=depth)
        with self._db.read() as tx:
            frontier = [self._num(tx, caller, name)]
            reached = dict.fromkeys(frontier)
            edges: dict[tuple[int, str, int], None] = {}
            while frontier and (depth := depth - 1) >= 0:
                rows = tx.rows(touching(caller.view), nums=listed(frontier))
                edges.update(dict.fromkeys((row[0], row[1], row[2]) for row in rows))
                ends = dict.fromkeys(end for row in rows for end in (row[0], row[2]))
                frontier = [end for end in ends if end not in reached]
                reached.update(ends)
            found = load_entities(tx, caller.view, list(reached))
        names = {num: entity.name for num, entity in zip(reached, found, strict=True)}
        return Neighbourhood(found, [Relation(names[a], kind, names[b]) for a, kind, b in edges])

    @staticmethod
    def _num(tx: Transaction, caller: Caller, name: str) -> int:
        return entity_num(tx, caller.view, clean_name(name, "entity") or "")
