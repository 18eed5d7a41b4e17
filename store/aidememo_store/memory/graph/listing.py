"""Lists a view's entities from a cache of their fact counts, which follows the change log."""

from collections.abc import Callable
from threading import Lock
from typing import Any

from sqlalchemy import ClauseElement, bindparam, select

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
from aidememo_store.memory.facts.tables import fact_entities
from aidememo_store.memory.graph.entities import entity_visible
from aidememo_store.memory.graph.reading import entities_in_view, fact_count
from aidememo_store.memory.graph.tables import entities
from aidememo_store.memory.graph.values import EntityFilter, EntityListing, ListedEntity

_TAKING_OUT = (
    ChangeAction.RENAME,
    ChangeAction.MERGE,
    ChangeAction.DELETE,
    ChangeAction.DROP,
    ChangeAction.PURGE,
)
_ORDERS: dict[str, Callable[[ListedEntity], Any]] = {
    "name": lambda entity: entity.name.casefold(),
    "fact-count": lambda entity: (-entity.fact_count, entity.name.casefold()),
    "updated-at": lambda entity: (-entity.updated_at, entity.name.casefold()),
}


@prepared
def _fact_counts(view: View) -> ClauseElement:
    return select(entities.c.num, fact_count(view)).where(entity_visible(entities.c.num, view))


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
        nums = None if changed is None else list(touched)
        for num, one in entities_in_view(tx, self._view, nums).items():
            keys = [name.casefold() for name in (one.name, *one.aliases)]
            counted = one.updated_at, one.fact_count, keys, head, one.tags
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

    def page(self, view: View, where: EntityFilter, sort: str, limit: int | None) -> EntityListing:
        check_counts(limit=limit, min_facts=where.min_facts)
        if sort not in _ORDERS:
            raise InvalidInput(f"unknown order {quoted(sort)}; use {', '.join(_ORDERS)}")
        with self._lock, self._db.read() as tx:
            # Put back only once it has caught up, so that a failure cannot leave it half done.
            counts = self._counts.pop(view, None) or EntityCounts(view)
            counts.catch_up(tx)
            self._counts[view] = counts
            everything, seq = list(counts.entities.values()), counts.relations_seq
        text = where.text.strip().casefold()
        matching = [
            entity
            for entity in everything
            if entity.fact_count >= where.min_facts
            and where.entity_type in (None, entity.entity_type)
            and (not text or text == entity.entity_type or any(text in key for key in entity.keys))
        ]
        matching.sort(key=_ORDERS[sort])
        return EntityListing(matching[:limit], len(matching), len(everything), seq)
