"""`store.graph`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sqlalchemy import func, select

from aidememo_store.caller import Caller, all_of
from aidememo_store.db.database import Database
from aidememo_store.errors import InvalidInput
from aidememo_store.facts.drafts import Checker
from aidememo_store.graph import walking
from aidememo_store.graph.deleting import delete_entity, restore_entity
from aidememo_store.graph.entities import (
    EntityLinker,
    entity_by_name,
    find_entities,
    similar_names,
)
from aidememo_store.graph.journal import entity_revisions, record
from aidememo_store.graph.listing import Lister
from aidememo_store.graph.lists import packed
from aidememo_store.graph.merging import (
    merge_entity,
    rename_entity,
    share_entity,
    share_with_own,
    time_of_change,
    touches,
)
from aidememo_store.graph.names import guard_other_sources, num_for, required_name, type_name
from aidememo_store.graph.reading import by_fact_count, load_entities
from aidememo_store.graph.relating import add_relation, remove_relation
from aidememo_store.graph.tables import entities, entity_names
from aidememo_store.graph.values import (
    Direction,
    Edge,
    Entity,
    EntityFilter,
    Listing,
    Merge,
    Relation,
    Removal,
    Revision,
    Subgraph,
)
from aidememo_store.limits import check_counts
from aidememo_store.redaction import Redactor
from aidememo_store.text import quoted

if TYPE_CHECKING:
    from aidememo_store.scopes.moving import Sources

_DESCRIPTION = "entity_type", "summary", "tags", "source_page"


class Graph:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._lister = Lister(db)

    @cached_property
    def sources(self) -> "Sources":
        """Loaded on first use, since it needs the tables of most other parts."""
        from aidememo_store.scopes.moving import Sources

        return Sources(self._db)

    def listing(
        self, caller: Caller, where: EntityFilter, sort: str, limit: int | None = None
    ) -> Listing:
        """After the first call, only what changed is counted again."""
        if where.entity_type:
            where = where._replace(entity_type=type_name(where.entity_type))
        # Another source's doings would show in the order of change.
        sort = "name" if caller.bound and sort == "updated-at" else sort
        page = self._lister.page(caller.view, where, sort, limit)
        if caller.bound:
            page.entities[:] = (entity._replace(tags=[], updated_at=0) for entity in page.entities)
        return page

    def history(self, caller: Caller, name: str) -> list[Revision]:
        """What renaming, describing and merging have overwritten, oldest first."""
        with self._db.read() as tx:
            return entity_revisions(tx, caller.view, num_for(tx, caller, name))

    def add(
        self,
        caller: Caller,
        name: str,
        entity_type: str | None = None,
        aliases: Sequence[str] = (),
        *,
        tags: Sequence[str] = (),
        source_page: str | None = None,
    ) -> Entity:
        name = required_name(name, "entity name")
        with self._db.write() as tx:
            if self.knows(caller, name):
                raise InvalidInput(f"the entity {quoted(name)} already exists")
            [entity] = EntityLinker(tx, caller, [name]).refs([name])
            tx.log(caller, "entity", "use", entity.num)
            if entity_type or tags or source_page:
                # Another source may know it already, and keeps the tags that it gave.
                tags = [*self.get(caller, name).tags, *tags]
                self.describe(caller, name, entity_type or None, tags=tags, source_page=source_page)
            for alias in aliases:
                self.alias(caller, name, alias)
            return self.get(caller, name)

    def rename(self, caller: Caller, name: str, new_name: str) -> Entity:
        """The old name stays as an alias."""
        _refuse_bound(caller, "rename one")
        new_name = required_name(new_name, "entity name")
        with self._db.write() as tx:
            num = num_for(tx, caller, name)
            guard_other_sources(tx, caller, num, "renaming")
            share_entity(tx, caller, num, caller.view)
            old = self.get(caller, name).name
            taken = find_entities(tx, all_of(None), [new_name]).get(new_name.casefold())
            if taken and taken.num != num:
                raise InvalidInput(f"{quoted(new_name)} names another entity; merge them instead")
            if new_name != old:
                rename_entity(tx, caller, num, old, new_name)
            return self.get(caller, new_name)

    def plan_merge(self, caller: Caller, name: str, into: str) -> Merge:
        caller.require_operator("merging entities")
        with self._db.read() as tx:
            nums = [num_for(tx, caller, name), num_for(tx, caller, into)]
            if nums[0] == nums[1]:
                raise InvalidInput(f"{quoted(name)} and {quoted(into)} are one entity already")
            gone, kept = load_entities(tx, Caller(operator=True), nums)
            return Merge(gone, kept, tx.value(select(func.count()).where(touches(nums[0]))))

    def merge(self, caller: Caller, name: str, into: str) -> Merge:
        """The facts, relations and names of one entity become those of the other."""
        with self._db.write() as tx:
            plan = self.plan_merge(caller, name, into)
            num, kept = num_for(tx, caller, name), num_for(tx, caller, into)
            for one in (num, kept):
                share_entity(tx, caller, one, caller.view)
            merge_entity(tx, caller, num, plan.gone, kept, plan.kept)
            return plan

    def get(self, caller: Caller, name: str) -> Entity:
        with self._db.read() as tx:
            return load_entities(tx, caller, [num_for(tx, caller, name)])[0]

    def knows(self, caller: Caller, name: str) -> bool:
        with self._db.read() as tx:
            return bool(find_entities(tx, caller.view, [name.strip()]))

    def names(self, caller: Caller) -> list[str]:
        """Every name and alias, for completion."""
        with self._db.read() as tx:
            return sorted(entity_by_name(tx, caller.view))

    def similar(self, caller: Caller, names: Sequence[str]) -> dict[str, list[str]]:
        """Existing names that new ones may be misspellings of."""
        if not names:
            return {}
        with self._db.read() as tx:
            return similar_names(tx, caller.view, names)

    def busiest(self, caller: Caller, limit: int) -> list[Entity]:
        check_counts(limit=limit)
        with self._db.read() as tx:
            return load_entities(tx, caller, tx.column(by_fact_count(caller.view), limit=limit))

    def describe(
        self,
        caller: Caller,
        name: str,
        entity_type: str | None = None,
        summary: str | None = None,
        *,
        tags: Sequence[str] | None = None,
        source_page: str | None = None,
    ) -> Entity:
        """Set the fields that are given. A blank summary or page, or no tags, clears that field."""
        _refuse_bound(caller, "describe one")
        with self._db.write() as tx:
            num = num_for(tx, caller, name)
            if entity_type is not None:
                share_with_own(tx, caller, num)
            old = self.get(caller, name)
            wanted: dict[str, Any] = {}
            if entity_type is not None:
                wanted["entity_type"] = type_name(entity_type)
            if summary is not None:
                wanted["summary"] = Redactor().brief(summary, "summary")
            if tags is not None:
                wanted["tags"] = Checker(tx, caller).labels(tags, "tag")
            if source_page is not None:
                wanted["source_page"] = Redactor().brief(source_page, "source page")
            if (new := replace(old, **wanted)) != old:
                before = {field: getattr(old, field) for field in _DESCRIPTION}
                record(tx, caller, "entity", "describe", num, **before)
                wanted |= {"updated_at": time_of_change(tx, num), "tags": packed(new.tags)}
                if new.summary != old.summary:
                    wanted["summary_updated_at"] = wanted["updated_at"]
                tx.update(entities, num, **wanted)
            return self.get(caller, name)

    def delete(self, caller: Caller, name: str) -> Removal:
        """Take it from the caller's source, with its relations. Its facts stay."""
        with self._db.write() as tx:
            return delete_entity(tx, caller, num_for(tx, caller, name))

    def restore(self, caller: Caller, name: str) -> Removal:
        """Take back the latest deletion of that name in the caller's source."""
        with self._db.write() as tx:
            return restore_entity(tx, caller, name)

    def alias(self, caller: Caller, name: str, alias: str) -> Entity:
        _refuse_bound(caller, "give one an alias")
        alias = required_name(alias, "alias")
        with self._db.write() as tx:
            num = num_for(tx, caller, name)
            taken = find_entities(tx, all_of(None), [alias]).get(alias.casefold())
            if taken and taken.num != num:
                raise InvalidInput(f"{quoted(alias)} already names another entity")
            share_with_own(tx, caller, num)
            if not taken:
                tx.log(caller, "entity", "alias", num)
                tx.insert(entity_names, key=alias.casefold(), name=alias, entity_num=num)
                tx.update(entities, num, updated_at=time_of_change(tx, num))
            return self.get(caller, name)

    def relate(
        self,
        caller: Caller,
        origin: str,
        relation_type: str,
        target: str,
        evidence: Sequence[str] = (),
    ) -> bool:
        """Record it in the caller's source, and say if it is new. A repeat adds its evidence."""
        with self._db.write() as tx:
            return add_relation(tx, caller, Relation(origin, relation_type, target), evidence)

    def unrelate(self, caller: Caller, origin: str, relation_type: str, target: str) -> None:
        """Remove it from the caller's source or, for a caller without one, from every source."""
        with self._db.write() as tx:
            remove_relation(tx, caller, Relation(origin, relation_type, target))

    def traverse(
        self,
        caller: Caller,
        name: str,
        depth: int,
        direction: Direction = "forward",
        limit: int | None = None,
    ) -> Subgraph:
        """Everything within `depth` relations, nearest first, starting with the entity itself."""
        check_counts(depth=depth, limit=limit)
        with self._db.read() as tx:
            return walking.around(tx, caller, num_for(tx, caller, name), depth, direction, limit)

    def path(self, caller: Caller, origin: str, target: str) -> list[Edge] | None:
        """The fewest relations that lead forward from one to the other, if any do."""
        with self._db.read() as tx:
            ends = num_for(tx, caller, origin), num_for(tx, caller, target)
            return walking.shortest_path(tx, caller, *ends)

    def whole(self, caller: Caller, limit: int) -> Subgraph:
        """The entities with the most relations, and the relations among them."""
        check_counts(limit=limit)
        with self._db.read() as tx:
            return walking.best_connected(tx, caller, limit)


def _refuse_bound(caller: Caller, doing: str) -> None:
    if caller.bound:
        raise InvalidInput(f"all sources share an entity, so a bound token cannot {doing}")
