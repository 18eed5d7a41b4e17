"""The entities in one view with their fact counts, kept up to date from the change log."""

from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.base.caller import View
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.changes import FactFollower
from aidememo_store.db.statements import prepared
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.tables import fact_entities
from aidememo_store.memory.graph.entities import entity_visible
from aidememo_store.memory.graph.reading import entities_in_view, fact_count
from aidememo_store.memory.graph.tables import entities
from aidememo_store.memory.graph.values import ListedEntity

_TAKING_OUT = (
    ChangeAction.RENAME,
    ChangeAction.MERGE,
    ChangeAction.DELETE,
    ChangeAction.DROP,
    ChangeAction.PURGE,
)


@prepared
def _counts(view: View) -> ClauseElement:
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
        """A revision may have taken an entity from a fact, which only its count now shows."""
        counts = tx.rows(_counts(self._view)) if tx.first(_any_revision(), seq=self._seq) else ()
        known = self.entities
        return [num for num, count in counts if num in known and known[num].fact_count != count]
