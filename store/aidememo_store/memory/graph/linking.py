"""Finds or creates the entities that a write mentions, and brings them into its source."""

from collections.abc import Container, Sequence

from sqlalchemy import ClauseElement, bindparam, literal, select, union_all, update

from aidememo_store.base.caller import Caller, all_of
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.ids import new_ids
from aidememo_store.base.text import in_lines, lines_in
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.audience import Readers
from aidememo_store.memory.graph.entities import (
    EntityRef,
    entity_visible,
    find_entities,
    select_aliases,
)
from aidememo_store.memory.graph.tables import entities, entity_details, entity_names, entity_uses


@prepared
def _anywhere(by_alias: bool) -> ClauseElement:
    """Each key, its entity's number and name, and whether any source has that entity."""
    num, name = entities.c["num", "name"]
    named = select(entity_names.c.key, num, name, entity_visible(num, all_of(None)))
    named = named.join_from(entity_names, entities).where(among(entity_names.c.key, "keys"))
    key = entity_details.c.key
    aliased = select_aliases(all_of(None), key, num, name, literal(True))
    aliased = aliased.where(among(key, "keys"), entity_details.c.source_id == "")
    return union_all(named, aliased) if by_alias else named


@prepared
def _readers_in_source(restricted_only: bool) -> ClauseElement:
    use = entity_uses.c
    here = among(use.entity_num, "nums"), use.source_id.concat("") == bindparam("source")
    found = select(use.entity_num, use.readers).where(*here)
    return found.where(use.readers.is_not(None)) if restricted_only else found


def entity_with_name(tx: Transaction, name: str) -> EntityRef | None:
    """Find an entity by its name alone, whether or not any source has it."""
    rows = tx.rows(_anywhere(False), keys=listed([name.casefold()]))
    return next((EntityRef(num, spelled) for _, num, spelled, _ in rows), None)


def create_entities(
    tx: Transaction, writer: Caller, names: Sequence[str], taken: Container[str] = ()
) -> list[EntityRef]:
    actions = [ChangeAction.ADD] * len(names)
    nums = tx.log_many(writer, ChangeKind.ENTITY, actions, [None] * len(names))
    ids = new_ids(len(names))
    tx.insert_many(entities, num=nums, id=ids, name=names, created_at=tx.now)
    keys = [name_key(name, num, taken) for name, num in zip(names, nums, strict=True)]
    tx.insert_many(entity_names, key=keys, name=names, entity_num=nums)
    return list(map(EntityRef, nums, names))


def name_key(name: str, num: int, taken: Container[str]) -> str:
    """The key for an entity's name. If that is taken, it gets one that no name has."""
    key = name.casefold()
    return f"{key}\n{num}" if key in taken else key


def set_name(tx: Transaction, num: int, name: str) -> None:
    """Rename an entity for every source without its own spelling. No other may have the key."""
    tx.update(entities, num, name=name)
    named = update(entity_names).filter_by(entity_num=num)
    tx.run(named.values(key=name.casefold(), name=name))


def ensure_use(tx: Transaction, source_id: str, num: int) -> None:
    """Bring an entity into a source, as a relation there needs. A private one stays private."""
    uses = select(*entity_uses.c["source_id", "readers"]).filter_by(entity_num=num)
    readers = tx.mapping(uses)
    if source_id not in readers:
        known = None if None in readers.values() else in_lines(lines_in("".join(readers.values())))
        tx.insert(entity_uses, entity_num=num, source_id=source_id, readers=known)


class EntityLinker:
    """The entities for one write's names, created where need be and made visible to its readers."""

    def __init__(
        self, tx: Transaction, writer: Caller, names: Sequence[str], readers: Readers = ()
    ) -> None:
        self._readers = readers
        self._by_key: dict[str, EntityRef] = {}
        self.new_names: list[str] = []
        """New to the writer's view, so that a reply tells nothing of other sources."""
        if not names:
            return
        self._by_key = find_entities(tx, all_of(writer.source_id), list(set(names)))
        fresh: dict[str, str] = {}
        for name in names:
            if name.casefold() not in self._by_key:
                fresh.setdefault(name.casefold(), name)
        # Without a source, an entity can be in view and yet not in use.
        if fresh or not writer.source_id:
            self._bring_in(tx, writer, fresh)
        self._disclose(tx, writer)

    def _disclose(self, tx: Transaction, writer: Caller) -> None:
        """Show this write's readers the entities that only private or shared facts had named."""
        names, source_id = dict(self._by_key.values()), writer.source_id or ""
        for num, packed in tx.rows(_readers_in_source(True), nums=listed(names), source=source_id):
            known = lines_in(packed)
            if writer.actor_id not in known and not writer.operator:
                self.new_names.append(names[num])
            if not (self._readers and set(self._readers) <= set(known)):
                readers = in_lines([*known, *self._readers]) if self._readers else None
                use = update(entity_uses).filter_by(entity_num=num, source_id=source_id)
                tx.run(use.values(readers=readers))

    def _bring_in(self, tx: Transaction, writer: Caller, fresh: dict[str, str]) -> None:
        source_id, by_key = writer.source_id or "", self._by_key
        elsewhere = {}
        found = tx.rows(_anywhere(not writer.bound), keys=listed(fresh)) if fresh else ()
        for key, num, name, is_used in found:
            if not is_used and name != fresh[key]:
                set_name(tx, num, name := fresh[key])
            elsewhere[key] = EntityRef(num, name)
        nums = {entity.num for entity in (by_key | elsewhere).values()}
        used = set(tx.column(_readers_in_source(False), nums=listed(nums), source=source_id))
        # One that the source has by another name is another thing there.
        by_key |= {
            key: EntityRef(num, fresh[key] if writer.bound else name)
            for key, (num, name) in elsewhere.items()
            if num not in used
        }
        if missing := [name for key, name in fresh.items() if key not in by_key]:
            created = create_entities(tx, writer, missing, elsewhere)
            by_key.update(zip(map(str.casefold, missing), created, strict=True))
        mentioned = dict(map(by_key.__getitem__, fresh if source_id else by_key))
        unused = {num: name for num, name in mentioned.items() if num not in used}
        if joining := [entity.num for entity in elsewhere.values() if entity.num in unused]:
            tx.log_many(writer, ChangeKind.ENTITY, [ChangeAction.USE] * len(joining), joining)
        own = list(unused.values()) if writer.bound else []
        tx.insert_many(
            entity_uses,
            entity_num=list(unused),
            source_id=source_id,
            own_name=own,
            own_key=list(map(str.casefold, own)),
            readers=in_lines(self._readers),
        )
        self.new_names = list(dict.fromkeys(by_key[key].name for key in fresh))

    def refs(self, names: Sequence[str]) -> list[EntityRef]:
        """Each entity once, even if both its name and an alias were given."""
        return list(dict.fromkeys([self._by_key[name.casefold()] for name in names]))
