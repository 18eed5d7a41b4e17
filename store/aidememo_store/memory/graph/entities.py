"""Resolves entity names and aliases."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import (
    ClauseElement,
    ColumnElement,
    Select,
    bindparam,
    case,
    literal,
    select,
    union_all,
)

from aidememo_store.base.caller import View, all_of
from aidememo_store.base.errors import NotFound
from aidememo_store.base.text import quoted
from aidememo_store.db.statements import among, listed, planned, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.graph.details import IS_OTHER_NAME, detail_visible
from aidememo_store.memory.graph.own_names import known_name, own_name
from aidememo_store.memory.graph.tables import entities, entity_details, entity_names, entity_uses

_SIMILAR_NAME = 75
_SUGGESTIONS = 5
_NEAREST = 5000


class EntityRef(NamedTuple):
    num: int
    name: str


def entity_visible(num: ColumnElement[int], view: View) -> ColumnElement[bool]:
    uses = entity_uses.alias()
    return select(uses.c.entity_num).where(uses.c.entity_num == num, visible(uses, view)).exists()


def select_aliases(view: View, *columns: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
    """Select from the rows of `am_entity_details` that are aliases or former names in the view."""
    detail, own = entity_details.c, entity_details.alias()
    found = select(*columns).join_from(entity_details, entities)
    found = found.where(IS_OTHER_NAME, detail.value.is_not(None), detail_visible(view))
    if view.source_id:
        same = (own.c[name] == detail[name] for name in ("entity_num", "field", "key"))
        overridden = select(own.c.key).where(own.c.source_id == view.source_id, *same).exists()
        found = found.where((detail.source_id != "") | ~overridden)
    return found.where(entity_visible(entities.c.num, view))


def select_shared_names(view: View, *columns: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
    found = select(*columns).join_from(entity_names, entities)
    return found.where(entity_visible(entities.c.num, view))


@planned
def _named(view: View) -> ClauseElement:
    """The entities that some keys name. The last two columns rank a key's rows: a name beats a
    source's alias, which beats one that all share. Of two aliases, the later wins."""
    detail, use, num = entity_details.c, entity_uses.c, entities.c.num
    is_own = case((detail.source_id == (view.source_id or ""), 1), else_=0)
    aliases = select_aliases(view, detail.key, num, known_name(view.source_id), is_own, detail.at)
    aliases = aliases.where(among(detail.key, "keys"))
    shared = select_shared_names(view, entity_names.c.key, num, entities.c.name, *_ranked(2))
    shared = shared.where(among(entity_names.c.key, "keys"))
    if not view.source_id:
        return union_all(aliases, shared)
    own = (
        select(use.own_key, num, use.own_name, *_ranked(3))
        .join_from(entity_uses, entities)
        .where(among(use.own_key, "keys"), visible(entity_uses, view, by_key=True))
    )
    return union_all(aliases, shared.where(own_name(view.source_id).is_(None)), own)


def _ranked(rank: int) -> tuple[ColumnElement[int], ...]:
    return literal(rank), literal(0)


def _name_lists(view: View) -> list[tuple[ColumnElement[str], Select[*tuple[Any, ...]]]]:
    """Aliases, then names: each with its key, and the rows (that name, the entity's name)."""
    name, detail = known_name(view.source_id), entity_details.c
    return [
        (detail.key, select_aliases(view, detail.value, name)),
        (entity_names.c.key, select_shared_names(view, name.label("given"), name.label("name"))),
    ]


@prepared
def _all_names(view: View) -> ClauseElement:
    return union_all(*(names for _, names in _name_lists(view)))


@prepared
def _names_near(view: View) -> ClauseElement:
    """The thousands of names that sort nearest to a key. An early typo may fall outside them."""
    near = (
        names.where(side).order_by(way).limit(_NEAREST)
        for key, names in _name_lists(view)
        for side, way in (
            (key >= bindparam("key"), key.asc()),
            (key < bindparam("key"), key.desc()),
        )
    )
    return union_all(*(select(one.subquery()) for one in near))


def first_name_between(view: View, start: Any, end: Any) -> Select[*tuple[Any, ...]]:
    """The first name or alias whose key is in a range, for completion."""
    firsts = (
        names.add_columns(key.label("sorted_by")).where(key.between(start, end)).order_by(key)
        for key, names in _name_lists(view)
    )
    both = union_all(*(select(one.limit(1).subquery()) for one in firsts)).subquery()
    return select(both.c[0]).order_by(both.c.sorted_by)


def find_entities(tx: Transaction, view: View, names: Sequence[str]) -> dict[str, EntityRef]:
    """The visible entities with these names or aliases, by case-folded name."""
    rows = tx.rows(_named(view), keys=listed(map(str.casefold, names)))
    ranked = sorted(rows, key=itemgetter(3, 4, 2))
    return {key: EntityRef(num, name) for key, num, name, *_ in ranked}


def find_in_source(tx: Transaction, source_id: str, name: str) -> EntityRef | None:
    """The entity that a name means in one source, whoever may read it. "" is no source."""
    return find_entities(tx, all_of(source_id), [name]).get(name.casefold())


def present_num(tx: Transaction, source_id: str, num: int) -> int | None:
    """The entity that a source has for this one now, which may since have been merged there."""
    if is_used(tx, source_id, num):
        return num
    name = tx.lookup(entities.c.name, num=num)
    return found.num if name and (found := find_in_source(tx, source_id, name)) else None


def is_used(tx: Transaction, source_id: str, num: int) -> bool:
    return tx.has(entity_uses, entity_num=num, source_id=source_id)


def users_of(tx: Transaction, num: int, view: View) -> list[str]:
    """The sources in the view that have the entity."""
    users = select(entity_uses.c.source_id).filter_by(entity_num=num)
    return sorted(tx.column(users.where(visible(entity_uses, view, by_key=True))))


def entity_num(tx: Transaction, view: View, name: str) -> int:
    for entity in find_entities(tx, view, [name]).values():
        return entity.num
    similar = similar_names(tx, view, [name]).get(name)
    hint = f"; did you mean {', '.join(map(quoted, similar))}?" if similar else ""
    raise NotFound(f"no entity {quoted(name)}{hint}")


def entity_by_name(tx: Transaction, view: View) -> dict[str, str]:
    """For each visible name and alias, the entity's name."""
    return tx.mapping(_all_names(view))


def similar_names(tx: Transaction, view: View, names: Sequence[str]) -> dict[str, list[str]]:
    """For each name that has any, the other visible names that look like it."""
    from rapidfuzz import fuzz, process

    if len(names) == 1:
        known = tx.mapping(_names_near(view), key=names[0].casefold())
    else:
        known = entity_by_name(tx, view)
    others = sorted(set(known).difference(names))
    keys = [name.casefold() for name in others]
    similar = {}
    for name in names:
        matches = process.extract(
            name.casefold(), keys, scorer=fuzz.ratio, score_cutoff=_SIMILAR_NAME, limit=_SUGGESTIONS
        )
        if matches:
            similar[name] = [others[place] for _, _, place in matches]
    return similar
