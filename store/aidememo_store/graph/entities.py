"""Resolves entity names and aliases, and creates the entities that a write mentions."""

from collections.abc import Container, Sequence
from operator import itemgetter
from typing import NamedTuple

from sqlalchemy import (
    ClauseElement,
    ColumnElement,
    Select,
    bindparam,
    func,
    literal,
    select,
    true,
    union_all,
    update,
)

from aidememo_store.caller import Caller, View, all_of
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.errors import NotFound
from aidememo_store.facts.audience import Readers
from aidememo_store.graph.own_names import own_name
from aidememo_store.graph.tables import entities, entity_names, entity_uses
from aidememo_store.graph.values import UNKNOWN_TYPE
from aidememo_store.ids import new_ids
from aidememo_store.scopes.visibility import visible
from aidememo_store.text import in_lines, lines_in, quoted

_SIMILAR_NAME = 75
_SUGGESTIONS = 5
_NEAREST = 5000


class EntityRef(NamedTuple):
    num: int
    name: str


def entity_visible(num: ColumnElement[int], view: View) -> ColumnElement[bool]:
    if view.source_id is None and view.actors is None:
        return true()
    uses = entity_uses.alias()
    return select(uses.c.entity_num).where(uses.c.entity_num == num, visible(uses, view)).exists()


@prepared
def _named(view: View) -> ClauseElement:
    shared = (
        select(entity_names.c.key, entities.c.num, entities.c.name, literal(0))
        .join_from(entity_names, entities)
        .where(among(entity_names.c.key, "keys"), entity_visible(entities.c.num, view))
    )
    if view.source_id is None:
        return shared
    use = entity_uses.c
    name = func.coalesce(use.own_name, entities.c.name)
    own = (
        select(use.own_key, entities.c.num, name, literal(1))
        .join_from(entity_uses, entities)
        .where(among(use.own_key, "keys"), visible(entity_uses, view, by_key=True))
    )
    return shared.where(own_name(view.source_id).is_(None)).union_all(own)


def _select_names(view: View) -> Select[str, str]:
    own = own_name(view.source_id)
    return (
        select(func.coalesce(own, entity_names.c.name), func.coalesce(own, entities.c.name))
        .join_from(entity_names, entities)
        .where(entity_visible(entities.c.num, view))
    )


@prepared
def _all_names(view: View) -> ClauseElement:
    return _select_names(view)


@prepared
def _sorting_near(view: View) -> ClauseElement:
    """All names, unless there are thousands. A slip in the first letters may then be missed."""
    key = entity_names.c.key
    sides = (key >= bindparam("key"), key.asc()), (key < bindparam("key"), key.desc())
    near = (_select_names(view).where(side).order_by(way).limit(_NEAREST) for side, way in sides)
    return union_all(*(select(one.subquery()) for one in near))


@prepared
def _used_by_source() -> ClauseElement:
    return select(*entity_uses.c["entity_num", "own_name"]).where(
        among(entity_uses.c.entity_num, "nums"),
        entity_uses.c.source_id.concat("") == bindparam("source"),
    )


@prepared
def _restricted() -> ClauseElement:
    return select(*entity_uses.c["entity_num", "readers"]).where(
        among(entity_uses.c.entity_num, "nums"),
        entity_uses.c.source_id.concat("") == bindparam("source"),
        entity_uses.c.readers.is_not(None),
    )


def find_entities(tx: Transaction, view: View, names: Sequence[str]) -> dict[str, EntityRef]:
    """The visible entities with these names or aliases, by case-folded name."""
    rows = tx.rows(_named(view), keys=listed(map(str.casefold, names)))
    # A source's own name comes last, and so wins.
    return {key: EntityRef(num, name) for key, num, name, _ in sorted(rows, key=itemgetter(3))}


def entity_num(tx: Transaction, view: View, name: str) -> int:
    for entity in find_entities(tx, view, [name]).values():
        return entity.num
    similar = similar_names(tx, view, [name]).get(name)
    hint = f"; did you mean {', '.join(map(quoted, similar))}?" if similar else ""
    raise NotFound(f"no entity {quoted(name)}{hint}")


def entity_by_name(tx: Transaction, view: View) -> dict[str, str]:
    """For each visible name and alias, the entity's name."""
    return {row[0]: row[1] for row in tx.rows(_all_names(view))}


def similar_names(tx: Transaction, view: View, names: Sequence[str]) -> dict[str, list[str]]:
    """For each name that has any, the other visible names that look like it."""
    from rapidfuzz import fuzz, process

    if len(names) == 1:
        known = {row[0]: row[1] for row in tx.rows(_sorting_near(view), key=names[0].casefold())}
    else:
        known = entity_by_name(tx, view)
    # An alias may have come from another source.
    others = sorted(set(known.values() if view.source_id else known).difference(names))
    keys = [name.casefold() for name in others]
    similar = {}
    for name in names:
        matches = process.extract(
            name.casefold(), keys, scorer=fuzz.ratio, score_cutoff=_SIMILAR_NAME, limit=_SUGGESTIONS
        )
        if matches:
            similar[name] = [others[place] for _, _, place in matches]
    return similar


def _create(
    tx: Transaction, writer: Caller, names: Sequence[str], taken: Container[str]
) -> list[EntityRef]:
    """An entity whose key is `taken` gets one that no name has. Only its own name finds it."""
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
    numbered = zip(map(str.casefold, names), nums, strict=True)
    keys = [f"{key}\n{num}" if key in taken else key for key, num in numbered]
    tx.insert_many(entity_names, key=keys, name=names, entity_num=nums)
    return list(map(EntityRef, nums, names))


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
        """Those that only private or shared facts have named so far."""
        names, source_id = dict(self._by_key.values()), writer.source_id or ""
        for num, packed in tx.rows(_restricted(), nums=listed(names), source=source_id):
            known = lines_in(packed)
            if writer.actor_id not in known and not writer.operator:
                self.new_names.append(names[num])
            if not (self._readers and set(self._readers) <= set(known)):
                readers = in_lines([*known, *self._readers]) if self._readers else None
                use = update(entity_uses).filter_by(entity_num=num, source_id=source_id)
                tx.run(use.values(readers=readers))

    def _bring_in(self, tx: Transaction, writer: Caller, fresh: dict[str, str]) -> None:
        source_id, by_key = writer.source_id or "", self._by_key
        elsewhere = find_entities(tx, all_of(None), list(fresh)) if source_id else {}
        nums = {entity.num for entity in (by_key | elsewhere).values()}
        rows = tx.rows(_used_by_source(), nums=listed(nums), source=source_id)
        used: dict[int, str | None] = {row[0]: row[1] for row in rows}
        if writer.bound:
            # Two of its names that others hold to be one entity must not turn out to be one.
            claimed = set(used)
            for key in filter(elsewhere.__contains__, fresh):
                if (num := elsewhere[key].num) not in claimed:
                    claimed.add(num)
                    by_key[key] = EntityRef(num, fresh[key])
        else:
            # The source's own name is the one to index, or a search would give away the other.
            by_key |= {k: EntityRef(n, used.get(n) or name) for k, (n, name) in elsewhere.items()}
        if missing := [name for key, name in fresh.items() if key not in by_key]:
            created = _create(tx, writer, missing, elsewhere)
            by_key.update(zip(map(str.casefold, missing), created, strict=True))
        mentioned = dict(map(by_key.__getitem__, fresh if source_id else by_key))
        unused = {num: name for num, name in mentioned.items() if num not in used}
        own = list(unused.values()) if writer.bound else []
        keys = list(map(str.casefold, own))
        tx.insert_many(
            entity_uses,
            entity_num=list(unused),
            source_id=source_id,
            own_name=own,
            own_key=keys,
            readers=in_lines(self._readers),
        )
        self.new_names = list(unused.values()) if source_id else missing

    def refs(self, names: Sequence[str]) -> list[EntityRef]:
        """Each entity once, even if both its name and an alias were given."""
        return list(dict.fromkeys([self._by_key[name.casefold()] for name in names]))
