"""Plans how to take back changes to entities: descriptions, names, deletions and additions."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from sqlalchemy import select

from aidememo_store.base.caller import Caller, all_of
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.transaction import Change, Transaction
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.values import Fact
from aidememo_store.memory.graph.deleting import delete_entity, restore_entity
from aidememo_store.memory.graph.describing import names_another, set_description
from aidememo_store.memory.graph.details import description_in
from aidememo_store.memory.graph.entities import find_in_source, is_used, users_of
from aidememo_store.memory.graph.journal import entries
from aidememo_store.memory.graph.merging import linked_facts, name_in, rename_entity, touches
from aidememo_store.memory.graph.tables import relations
from aidememo_store.memory.graph.values import Description
from aidememo_store.review.undo.values import Effect, UndoStep
from aidememo_store.review.undo.versions import (
    Alteration,
    RolledBack,
    rolled_back,
    value_rolled_back,
)

Entry = tuple[Change, dict[str, Any]]
"""A change, and what the journal says that it overwrote."""
Entity = tuple[str, int]
"""A source, and the number that an entity has there now."""

_PARTS = {
    "name": "name",
    "entity_type": "type",
    "summary": "summary",
    "source_page": "page",
    "tags": "tags",
    "aliases": "aliases",
}
_BEGINNINGS = ChangeAction.ADD, ChangeAction.USE
_PLANNED = (
    *_BEGINNINGS,
    ChangeAction.DESCRIBE,
    ChangeAction.RENAME,
    ChangeAction.DELETE,
    ChangeAction.RESTORE,
    ChangeAction.DROP,
)


class EntityPlans:
    """Plans the steps for the entities that one revert touches."""

    def __init__(self, tx: Transaction, caller: Caller, made: Sequence[Change]) -> None:
        self._tx, self._caller = tx, caller
        self._chosen = {one.seq for one in made}
        self._made = [one for one in made if one.kind == ChangeKind.ENTITY]
        self._relinked = {
            one.num
            for one in made
            if (one.kind, one.action) == (ChangeKind.FACT, ChangeAction.RELINK)
        }
        self.restores_any = False
        """Whether `changes` has planned to bring a deleted entity back."""
        overwriting = ChangeAction.DESCRIBE, ChangeAction.RENAME
        journal = entries(tx, ChangeKind.ENTITY, *overwriting) if self._made else []
        self._renames = [entry for entry in journal if entry[0].action == ChangeAction.RENAME]
        self._histories = defaultdict[Entity, list[Entry]](list)
        for change, before in journal:
            self._histories[self._entity_of(change)].append((change, before))

    def changes(self) -> Iterator[UndoStep]:
        """The steps for descriptions and then deletions, which keep the description they find."""
        for entity in self._touched_by(ChangeAction.DESCRIBE, ChangeAction.RENAME):
            if is_used(self._tx, *entity):
                yield from self._descriptions(entity)
        yield from self._deletions()
        for one in self._made:
            if one.action not in _PLANNED:
                yield self._effect(self._entity_of(one)).left(f"{one.action} stays")

    def additions(self, planned: Mapping[int, Fact]) -> Iterator[UndoStep]:
        """An entity that the actor brought in goes, if nothing is left that names or describes it.
        `planned` has the facts that the revert changes, as they will be."""
        tx, deleted = self._tx, self._touched_by(ChangeAction.DELETE)
        for entity in self._touched_by(*_BEGINNINGS):
            source_id, num = entity
            # Without a source, a deletion would reach every source.
            if users_of(tx, num, all_of(source_id or None)) != [source_id] or entity in deleted:
                continue
            name = name_in(tx, source_id, num)
            linked = (planned.get(f.num, f) for f in load_facts(tx, linked_facts(tx, *entity)))
            staying = (
                f for f in linked if f.deleted_at is None and (f.source_id or "") == source_id
            )
            related = select(relations.c.num).filter_by(source_id=source_id).where(touches(num))
            _, (said, _) = self._rolled_back(entity)
            if (
                not any(name in fact.entities for fact in staying)
                and self._chosen.issuperset(tx.column(related))
                and Description(**_but_name(said)) == Description()
            ):
                effect = self._effect(entity)._replace(fate="bin")
                yield UndoStep(effect, partial(self._delete, source_id, name))

    def _touched_by(self, *actions: ChangeAction) -> Collection[Entity]:
        return dict.fromkeys(self._entity_of(one) for one in self._made if one.action in actions)

    def _entity_of(self, change: Change) -> Entity:
        """The entity that a change was to, under the number that renames have given it since."""
        num = change.num
        for rename, before in self._renames:
            is_later = rename.seq > change.seq and rename.source_id == change.source_id
            if is_later and before.get("num") == num:
                num = rename.num
        return change.source_id, num

    def _rolled_back(self, entity: Entity) -> tuple[dict[str, Any], RolledBack]:
        whole = asdict(description_in(self._tx, *entity)) | {"name": name_in(self._tx, *entity)}
        present = after = {part: whole[part] for part in _PARTS}
        history = []
        for change, entry in reversed(self._histories[entity]):
            before = after | {part: entry[part] for part in _PARTS if part in entry}
            history.append(Alteration(change.seq, before, after))
            after = before
        return present, rolled_back(present, history[::-1], self._chosen, ("tags", "aliases"))

    def _descriptions(self, entity: Entity) -> Iterator[UndoStep]:
        (source_id, num), effect = entity, self._effect(entity)
        present, (wanted, overwritten) = self._rolled_back(entity)
        is_free = partial(self._is_free, entity)
        left = [f"changed again since: {_named(overwritten)}"] if overwritten else []
        if taken := [name for name in (wanted["name"], *wanted["aliases"]) if not is_free(name)]:
            left.append(f"{', '.join(taken)} now names another entity")
            wanted["aliases"] = list(filter(is_free, wanted["aliases"]))
            wanted["name"] = wanted["name"] if is_free(wanted["name"]) else present["name"]
        if parts := [part for part in _PARTS if wanted[part] != present[part]]:
            apply = partial(self._describe, source_id, num, wanted)
            # Other stores learn of a rename from the name that it leaves behind.
            alias = "; this name stays as an alias" if "name" in parts else ""
            yield UndoStep(effect._replace(detail=_named(parts) + alias), apply)
        if left:
            yield effect.left("; ".join(left))

    def _is_free(self, entity: Entity, name: str) -> bool:
        return not names_another(self._tx, entity[0] or None, name, entity[1])

    def _describe(self, source_id: str, num: int, wanted: dict[str, Any]) -> None:
        writer = self._caller.in_source(source_id)
        set_description(self._tx, writer, num, _but_name(wanted))
        if wanted["name"] != name_in(self._tx, source_id, num):
            rename_entity(self._tx, writer, num, wanted["name"])

    def _deletions(self) -> Iterator[UndoStep]:
        actions = ChangeAction.DELETE, ChangeAction.RESTORE
        if not any(one.action in actions for one in self._made):
            return
        by_name = defaultdict[tuple[str, str], list[Entry]](list)
        for change, entry in entries(self._tx, ChangeKind.ENTITY, *actions):
            by_name[change.source_id, entry["name"].casefold()].append((change, entry))
        for (source_id, _), history in by_name.items():
            versions = ((change.seq, change.action == ChangeAction.DELETE) for change, _ in history)
            is_deleted, stays_deleted, _ = value_rolled_back(False, versions, self._chosen)
            if is_deleted == stays_deleted:
                continue
            latest, entry = history[-1]
            name, taken = entry["name"], entry.get("sources", {})
            if is_deleted:
                linked = (num for one in taken.values() for num, _ in one["links"])
                if self._chosen.issuperset([latest.num, *linked]):
                    # The actor had added the entity, and every fact about it.
                    continue
                self.restores_any = True
                is_public = all(one["readers"] is None for one in taken.values())
                shown = name if is_public or self._caller.operator else ""
                writer = self._caller.in_source(source_id)
                effect = Effect("restore", "entity", shown, "deleted, with all that it had")
                yield UndoStep(effect, partial(restore_entity, self._tx, writer, name))
                continue
            found = find_in_source(self._tx, source_id, name)
            # Others' facts may have named it meanwhile.
            if found and self._relinked.issuperset(linked_facts(self._tx, source_id, found.num)):
                effect = self._effect((source_id, found.num))._replace(fate="bin")
                yield UndoStep(effect, partial(self._delete, source_id, name))

    def _delete(self, source_id: str, name: str) -> None:
        if found := find_in_source(self._tx, source_id, name):
            delete_entity(self._tx, self._caller.in_source(source_id), found.num)

    def _effect(self, entity: Entity) -> Effect:
        return Effect("restore", "entity", shown_name(self._tx, self._caller, *entity))


def shown_name(tx: Transaction, caller: Caller, source_id: str, num: int) -> str:
    """An entity's name, or nothing if the caller may not know of it."""
    is_known = caller.operator or users_of(tx, num, caller.view)
    return name_in(tx, source_id, num) if is_known else ""


def _but_name(parts: Mapping[str, Any]) -> dict[str, Any]:
    return {part: value for part, value in parts.items() if part != "name"}


def _named(parts: Collection[str]) -> str:
    return ", ".join(_PARTS[part] for part in parts)
