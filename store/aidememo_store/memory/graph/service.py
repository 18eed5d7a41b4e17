"""`store.graph`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import func, select

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import check_counts
from aidememo_store.base.redaction import Redactor
from aidememo_store.base.text import first_few, quoted
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.drafts import TextChecker
from aidememo_store.memory.graph import walking
from aidememo_store.memory.graph.deleting import delete_entity, restore_entity
from aidememo_store.memory.graph.describing import names_another, set_description
from aidememo_store.memory.graph.details import description_in, mark, time_of_change, write_details
from aidememo_store.memory.graph.entities import (
    entity_by_name,
    find_entities,
    similar_names,
    users_of,
)
from aidememo_store.memory.graph.journal import entity_revisions
from aidememo_store.memory.graph.linking import EntityLinker
from aidememo_store.memory.graph.listing import EntityLister
from aidememo_store.memory.graph.merging import merge_entity, name_in, rename_entity, touches
from aidememo_store.memory.graph.names import (
    guard_other_sources,
    num_for,
    num_to_change,
    required_name,
    type_name,
)
from aidememo_store.memory.graph.reading import by_fact_count, load_entities
from aidememo_store.memory.graph.relating import add_relation, remove_relation
from aidememo_store.memory.graph.tables import relations
from aidememo_store.memory.graph.values import (
    DetailField,
    Direction,
    Edge,
    Entity,
    EntityFilter,
    EntityListing,
    EntityMerge,
    EntityRevision,
    ListedEntity,
    Relation,
    Removal,
    Subgraph,
)


class Graph:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._lister = EntityLister(db)

    def listing(
        self, caller: Caller, where: EntityFilter, sort: str, limit: int | None = None
    ) -> EntityListing:
        """List entities. After the first call, only what changed is counted again."""
        if where.entity_type:
            where = where._replace(entity_type=type_name(where.entity_type))
        # A bound token is told no times.
        sort = "name" if caller.bound and sort == "updated-at" else sort
        page = self._lister.page(caller.view, where, sort, limit)
        if caller.bound:
            page.entities[:] = (entity._replace(tags=[], updated_at=0) for entity in page.entities)
        return page

    def first(
        self, caller: Caller, where: EntityFilter, sort: str, limit: int | None
    ) -> list[ListedEntity]:
        """The entities of `listing`, for a process that asks only once."""
        if caller.bound or where.entity_type:
            return self.listing(caller, where, sort, limit).entities
        return self._lister.first(caller.view, where, sort, limit)

    def history(self, caller: Caller, name: str) -> list[EntityRevision]:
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
            if self.knows(replace(caller, all_sources=False), name):
                raise InvalidInput(f"the entity {quoted(name)} already exists")
            [entity] = EntityLinker(tx, caller, [name]).refs([name])
            tx.log(caller, ChangeKind.ENTITY, ChangeAction.USE, entity.num)
            at = time_of_change(tx, entity.num)
            write_details(tx, caller.source_id or "", entity.num, mark(DetailField.ADDED), at)
            if entity_type or tags or source_page:
                tags = [*self.get(caller, name).tags, *tags]
                self.describe(caller, name, entity_type or None, tags=tags, source_page=source_page)
            for alias in aliases:
                self.alias(caller, name, alias)
            return self.get(caller, name)

    def rename(self, caller: Caller, name: str, new_name: str) -> Entity:
        """Rename an entity in the caller's source, or else in all. The old name stays an alias."""
        caller.refuse_bound("rename an entity")
        new_name = required_name(new_name, "entity name")
        with self._db.write() as tx:
            num = num_to_change(tx, caller, name)
            guard_other_sources(tx, caller, num, "renaming")
            if names_another(tx, caller.source_id, new_name, num):
                raise InvalidInput(f"{quoted(new_name)} names another entity; merge them instead")
            rename_entity(tx, caller, num, new_name)
            return self.get(replace(caller, all_sources=False), new_name)

    def plan_merge(self, caller: Caller, name: str, into: str) -> EntityMerge:
        caller.require_operator("merging entities")
        with self._db.read() as tx:
            nums = [num_to_change(tx, caller, one) for one in (name, into)]
            if nums[0] == nums[1]:
                raise InvalidInput(f"{quoted(name)} and {quoted(into)} are one entity already")
            own = replace(caller, all_sources=False)
            gone, kept = load_entities(tx, own, nums)
            related = select(func.count()).where(touches(nums[0]), visible(relations, own.view))
            return EntityMerge(gone, kept, tx.value(related), caller.source_id)

    def merge(self, caller: Caller, name: str, into: str) -> EntityMerge:
        """Give one entity's facts, relations and names to another, in the source or else in all."""
        with self._db.write() as tx:
            plan = self.plan_merge(caller, name, into)
            merge_entity(tx, caller, *(num_to_change(tx, caller, one) for one in (name, into)))
            return plan

    def users(self, caller: Caller, name: str) -> list[str]:
        """The sources in view that have the entity. "" stands for no source."""
        with self._db.read() as tx:
            return users_of(tx, num_for(tx, caller, name), caller.view)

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
        aliases: Sequence[str] | None = None,
    ) -> Entity:
        """Set the fields that are given, for the caller's source. A blank summary or page, or an
        empty list, clears that field. Former names are not among the aliases that this sets."""
        caller.refuse_bound("describe an entity")
        with self._db.write() as tx:
            num = num_to_change(tx, caller, name)
            writer = _describer(tx, caller, num)
            wanted: dict[str, Any] = {}
            if entity_type is not None:
                wanted["entity_type"] = type_name(entity_type)
            if summary is not None:
                wanted["summary"] = Redactor().brief(summary, "summary")
            if tags is not None:
                wanted["tags"] = TextChecker(tx, caller).labels(tags, "tag")
            if source_page is not None:
                wanted["source_page"] = Redactor().brief(source_page, "page")
            if aliases is not None:
                wanted["aliases"] = [required_name(alias, "alias") for alias in aliases]
            changed = set_description(tx, writer, num, wanted)
            [entity] = load_entities(tx, replace(caller, all_sources=False), [num])
            if summary is not None and not (changed or wanted["summary"]) and entity.summary:
                owners = first_few(list(map(quoted, entity.summaries)), 3)
                raise InvalidInput(f"that summary belongs to {owners}; name the source to clear it")
            return entity

    def alias(self, caller: Caller, name: str, alias: str) -> Entity:
        """Give an entity a further name in the caller's source."""
        caller.refuse_bound("give an entity an alias")
        alias = required_name(alias, "alias")
        with self._db.write() as tx:
            num = num_to_change(tx, caller, name)
            source_id = _describer(tx, caller, num).source_id
            if names_another(tx, source_id, alias, num):
                raise InvalidInput(f"{quoted(alias)} already names another entity")
            known = description_in(tx, source_id or "", num)
            names = name_in(tx, source_id or "", num), *known.aliases, *known.former_names
            is_new = alias.casefold() not in map(str.casefold, names)
            return self.describe(caller, name, aliases=[*known.aliases, *[alias] * is_new])

    def delete(self, caller: Caller, name: str) -> Removal:
        """Take an entity from the caller's source, with its relations. Its facts stay."""
        with self._db.write() as tx:
            num = num_to_change(tx, caller, name)
            guard_other_sources(tx, caller, num, "deleting")
            return delete_entity(tx, caller, num)

    def restore(self, caller: Caller, name: str) -> Removal:
        """Take back the latest deletion of that name in the caller's source."""
        with self._db.write() as tx:
            return restore_entity(tx, caller, name)

    def relate(
        self,
        caller: Caller,
        origin: str,
        relation_type: str,
        target: str,
        evidence: Sequence[str] = (),
    ) -> bool:
        """Add a relation in the caller's source, and say if it is new. A repeat adds evidence."""
        with self._db.write() as tx:
            return add_relation(tx, caller, Relation(origin, relation_type, target), evidence)

    def unrelate(self, caller: Caller, origin: str, relation_type: str, target: str) -> None:
        """Remove a relation from the caller's source or, without one, from every source."""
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


def _describer(tx: Transaction, caller: Caller, num: int) -> Caller:
    """Who writes a description: for a caller without a source, the entity's only source, if any."""
    users = [] if caller.source_id else users_of(tx, num, caller.view)
    return caller.in_source(users[0]) if len(users) == 1 else caller
