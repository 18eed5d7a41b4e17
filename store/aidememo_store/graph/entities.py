"""Resolves entity names and aliases, and creates the entities that a write mentions."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ClauseElement, ColumnElement, bindparam, select, true

from aidememo_store.caller import Caller, View
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.errors import NotFound
from aidememo_store.graph.tables import entities, entity_names, entity_uses
from aidememo_store.graph.values import UNKNOWN_TYPE
from aidememo_store.ids import new_ids
from aidememo_store.scopes.visibility import visible
from aidememo_store.text import quoted

_SIMILAR_NAME = 75
_SUGGESTIONS = 5


class EntityRef(NamedTuple):
    num: int
    name: str


def entity_visible(num: ColumnElement[int], view: View) -> ColumnElement[bool]:
    if view.source_id is None:
        return true()
    uses = entity_uses.alias()
    return select(uses.c.entity_num).where(uses.c.entity_num == num, visible(uses, view)).exists()


@prepared
def _named(view: View) -> ClauseElement:
    return (
        select(entity_names.c.key, entities.c.num, entities.c.name)
        .join_from(entity_names, entities)
        .where(among(entity_names.c.key, "keys"), entity_visible(entities.c.num, view))
    )


@prepared
def _all_names(view: View) -> ClauseElement:
    return select(entity_names.c.name).where(entity_visible(entity_names.c.entity_num, view))


@prepared
def _used_by_source() -> ClauseElement:
    return select(entity_uses.c.entity_num).where(
        among(entity_uses.c.entity_num, "nums"),
        entity_uses.c.source_id.concat("") == bindparam("source"),
    )


def find_entities(tx: Transaction, view: View, names: Sequence[str]) -> dict[str, EntityRef]:
    """The visible entities with these names or aliases, by case-folded name."""
    rows = tx.rows(_named(view), keys=listed(map(str.casefold, names)))
    return {key: EntityRef(num, name) for key, num, name in rows}


def entity_num(tx: Transaction, view: View, name: str) -> int:
    for entity in find_entities(tx, view, [name]).values():
        return entity.num
    similar = similar_names(tx, view, [name]).get(name)
    hint = f"; did you mean {', '.join(map(quoted, similar))}?" if similar else ""
    raise NotFound(f"no entity {quoted(name)}{hint}")


def visible_names(tx: Transaction, view: View) -> list[str]:
    return tx.column(_all_names(view))


def similar_names(tx: Transaction, view: View, names: Sequence[str]) -> dict[str, list[str]]:
    """For each name that has any, the other visible names that look like it."""
    from rapidfuzz import fuzz, process

    others = list(set(visible_names(tx, view)).difference(names))
    keys = [name.casefold() for name in others]
    similar = {}
    for name in names:
        matches = process.extract(
            name.casefold(), keys, scorer=fuzz.ratio, score_cutoff=_SIMILAR_NAME, limit=_SUGGESTIONS
        )
        if matches:
            similar[name] = [others[place] for _, _, place in matches]
    return similar


def create_entities(tx: Transaction, writer: Caller, names: Sequence[str]) -> list[EntityRef]:
    nums = tx.log_many(writer, "entity", ["add"] * len(names), [None] * len(names))
    tx.insert_many(
        entities,
        num=nums,
        id=new_ids(len(names)),
        name=names,
        entity_type=UNKNOWN_TYPE,
        created_at=tx.now,
        updated_at=tx.now,
    )
    tx.insert_many(entity_names, key=list(map(str.casefold, names)), name=names, entity_num=nums)
    return list(map(EntityRef, nums, names))


class EntityLinker:
    """The entities for one write's names, created where need be and made visible to its source."""

    def __init__(self, tx: Transaction, writer: Caller, names: Sequence[str]) -> None:
        self._by_key: dict[str, EntityRef] = {}
        self.new_names: list[str] = []
        """New to the writer's view, so that a reply tells nothing of other sources."""
        if not names:
            return
        spelled = {name.casefold(): name for name in reversed(dict.fromkeys(names))}
        self._by_key = find_entities(tx, View(None), list(spelled))
        missing = [name for key, name in reversed(spelled.items()) if key not in self._by_key]
        if missing:
            created = create_entities(tx, writer, missing)
            self._by_key.update(zip(map(str.casefold, missing), created, strict=True))
        source_id = writer.source_id or ""
        mentioned = dict(self._by_key.values())
        used = set(tx.column(_used_by_source(), nums=listed(mentioned), source=source_id))
        if unused := [num for num in mentioned if num not in used]:
            tx.insert_many(entity_uses, entity_num=unused, source_id=source_id)
        self.new_names = [mentioned[num] for num in unused] if source_id else missing

    def refs(self, names: Sequence[str]) -> list[EntityRef]:
        """Each entity once, even if both its name and an alias were given."""
        return list(dict.fromkeys([self._by_key[name.casefold()] for name in names]))
