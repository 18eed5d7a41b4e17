"""Lists a view's entities from a cache of their fact counts, which follows the change log."""

from collections.abc import Callable, Iterable
from threading import Lock
from typing import Any

from sqlalchemy import ClauseElement, Integer, Select, bindparam, func, select, union_all

from aidememo_store.base.bulk import collector_paused
from aidememo_store.base.caller import View
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import check_counts
from aidememo_store.base.text import quoted
from aidememo_store.db.changes import FactFollower
from aidememo_store.db.database import Database
from aidememo_store.db.statements import prepared
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.tables import fact_entities
from aidememo_store.memory.graph.details import last_updated
from aidememo_store.memory.graph.entities import entity_visible, select_shared_names
from aidememo_store.memory.graph.own_names import own_name
from aidememo_store.memory.graph.reading import entities_in_view, fact_count
from aidememo_store.memory.graph.tables import entities, entity_names, entity_uses
from aidememo_store.memory.graph.values import EntityFilter, EntityListing, ListedEntity

_TAKING_OUT = (
    ChangeAction.RENAME,
    ChangeAction.MERGE,
    ChangeAction.DELETE,
    ChangeAction.DROP,
    ChangeAction.PURGE,
)
_FEW = 1000
"""A view with fewer entities is loaded whole, which spares it a walk past those of others."""
_ORDERS: dict[str, Callable[[ListedEntity], Any]] = {
    "name": lambda entity: entity.name.casefold(),
    "fact-count": lambda entity: (-entity.fact_count, entity.name.casefold()),
    "updated-at": lambda entity: (-entity.updated_at, entity.name.casefold()),
}


@prepared
def _fact_counts(view: View) -> ClauseElement:
    return select(entities.c.num, fact_count(view)).where(entity_visible(entities.c.num, view))


@prepared
def _some(view: View) -> ClauseElement:
    return _in_view(view).distinct().limit(_FEW)


def _in_view(view: View, by_key: bool = False) -> Select[int]:
    return select(entity_uses.c.entity_num).where(visible(entity_uses, view, by_key=by_key))


@prepared
def _leading(view: View, sort: str) -> ClauseElement:
    """The numbers of the entities that come first in an order, and perhaps of some more."""
    num, use, limit = entities.c.num, entity_uses.c, bindparam("limit", 0, Integer)
    if sort == "name":
        shared = select_shared_names(view, num).where(own_name(view.source_id).is_(None))
        own = _in_view(view, by_key=True).where(use.own_key.is_not(None))
        both = shared.order_by(entity_names.c.key), own.order_by(use.own_key)
        return union_all(*(select(one.limit(limit).subquery()) for one in both))
    own_key = select(use.own_key).where(use.entity_num == num, use.source_id == view.source_id)
    key = select(entity_names.c.key).where(entity_names.c.entity_num == num)
    name = func.coalesce(own_key.scalar_subquery(), key.scalar_subquery())
    most = fact_count(view) if sort == "fact-count" else last_updated(view)
    return select(num).where(num.in_(_in_view(view))).order_by(most.desc(), name).limit(limit)


@prepared
def _any_revision() -> ClauseElement:
    change = changes.c
    revised = (
        change.kind == ChangeKind.FACT,
        change.action != ChangeAction.ADD,
        change.action != ChangeAction.REPEAT,
    )
    return select(change.seq).where(change.seq > bindparam("seq"), *revised).limit(1)


@prepared
def _graph_changes() -> ClauseElement:
    kind = changes.c.kind
    return select(kind, changes.c.action, changes.c.num).where(
        changes.c.seq > bindparam("seq"),
        (kind == ChangeKind.ENTITY) | (kind == ChangeKind.RELATION) | (kind == ChangeKind.SOURCE),
    )


class EntityCounts:
    def __init__(self, view: View) -> None:
        self.entities: dict[int, ListedEntity] = {}
        self.relations_seq = 0
        """Moves when any neighbourhood may look different."""
        self._view = view
        self._follower = FactFollower()
        self._seq = 0

    def catch_up(self, tx: Transaction) -> None:
        changed, head = self._follower.advance(tx), tx.last_seq()
        log = [] if changed is None else tx.rows(_graph_changes(), seq=self._seq)
        if changed is None or any(
            action in _TAKING_OUT or kind == ChangeKind.SOURCE for kind, action, _ in log
        ):
            changed = None
            self.entities.clear()
        if changed is None or any(row[:2] != (ChangeKind.ENTITY, ChangeAction.ADD) for row in log):
            self.relations_seq = head
        touched = {num for kind, _, num in log if kind == ChangeKind.ENTITY}
        if changed:
            linked = tx.select_among(fact_entities.c.fact_num, changed, "entity_num")
            touched.update((num for (num,) in linked), self._unlinked(tx))
        self._seq = head
        self.load(tx, None if changed is None else list(touched))

    def load(self, tx: Transaction, nums: list[int] | None) -> None:
        for num, one in entities_in_view(tx, self._view, nums).items():
            keys = [name.casefold() for name in (one.name, *one.aliases)]
            counted = one.updated_at, one.fact_count, keys, self._seq, one.tags
            self.entities[num] = ListedEntity(one.id, one.name, one.entity_type, *counted)

    def _unlinked(self, tx: Transaction) -> list[int]:
        """The entities whose counts have changed, as when a revision took one from a fact."""
        if not tx.first(_any_revision(), seq=self._seq):
            return []
        counts, known = tx.rows(_fact_counts(self._view)), self.entities
        return [num for num, count in counts if num in known and known[num].fact_count != count]


class EntityLister:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._counts: dict[View, EntityCounts] = {}
        self._lock = Lock()

    @collector_paused()
    def page(self, view: View, where: EntityFilter, sort: str, limit: int | None) -> EntityListing:
        _check(where, sort, limit)
        with self._lock, self._db.read() as tx:
            # Put back only once it has caught up, so that a failure cannot leave it half done.
            counts = self._counts.pop(view, None) or EntityCounts(view)
            counts.catch_up(tx)
            self._counts[view] = counts
            everything, seq = list(counts.entities.values()), counts.relations_seq
        matching = _matching(everything, where, sort)
        return EntityListing(matching[:limit], len(matching), len(everything), seq)

    @collector_paused()
    def first(
        self, view: View, where: EntityFilter, sort: str, limit: int | None
    ) -> list[ListedEntity]:
        """The entities of a page, without the cache and without loading all the others."""
        _check(where, sort, limit)
        with self._db.read() as tx:
            nums: list[int] | None = tx.column(_some(view))
            if nums and len(nums) == _FEW:
                can_cut = limit is not None and where == EntityFilter()
                nums = tx.column(_leading(view, sort), limit=limit) if can_cut else None
            (counts := EntityCounts(view)).load(tx, nums)
        return _matching(counts.entities.values(), where, sort)[:limit]


def _check(where: EntityFilter, sort: str, limit: int | None) -> None:
    check_counts(limit=limit, min_facts=where.min_facts)
    if sort not in _ORDERS:
        raise InvalidInput(f"unknown order {quoted(sort)}; use {', '.join(_ORDERS)}")


def _matching(listed: Iterable[ListedEntity], where: EntityFilter, sort: str) -> list[ListedEntity]:
    text = where.text.strip().casefold()
    matching = [
        entity
        for entity in listed
        if entity.fact_count >= where.min_facts
        and where.entity_type in (None, entity.entity_type)
        and (not text or text == entity.entity_type or any(text in key for key in entity.keys))
    ]
    return sorted(matching, key=_ORDERS[sort])
