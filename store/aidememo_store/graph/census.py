"""The entities in one view with their fact counts, kept up to date from the change log."""

from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.caller import View
from aidememo_store.db.changes import FactFollower
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.tables import fact_entities
from aidememo_store.graph.entities import entity_visible
from aidememo_store.graph.lists import unpacked
from aidememo_store.graph.own_names import own_id, own_name
from aidememo_store.graph.reading import fact_count
from aidememo_store.graph.tables import entities, entity_names
from aidememo_store.graph.values import UNKNOWN_TYPE, Listed


@prepared
def _named_by() -> ClauseElement:
    return select(fact_entities.c.entity_num).where(among(fact_entities.c.fact_num, "nums"))


@prepared
def _counts(view: View) -> ClauseElement:
    return select(entities.c.num, fact_count(view)).where(entity_visible(entities.c.num, view))


@prepared
def _any_revision() -> ClauseElement:
    change = changes.c
    revised = change.kind == "fact", change.action != "add", change.action != "repeat"
    return select(change.seq).where(change.seq > bindparam("seq"), *revised).limit(1)


@prepared
def _entities(view: View, some: bool) -> ClauseElement:
    statement = (
        select(*entities.c["num", "id", "name", "entity_type", "updated_at", "tags"])
        .add_columns(entity_names.c.key, own_name(view.source_id), fact_count(view))
        .join_from(entities, entity_names)
        .where(entity_visible(entities.c.num, view))
    )
    return statement.where(among(entities.c.num, "nums")) if some else statement


@prepared
def _graph_changes() -> ClauseElement:
    kind = changes.c.kind
    return select(kind, changes.c.action, changes.c.num).where(
        changes.c.seq > bindparam("seq"),
        (kind == "entity") | (kind == "relation") | (kind == "source"),
    )


class Census:
    def __init__(self, view: View) -> None:
        self.entities: dict[int, Listed] = {}
        self.relations_seq = 0
        """Moves when any neighbourhood may look different."""
        self._view = view
        self._follower = FactFollower()
        self._seq = 0

    def catch_up(self, tx: Transaction) -> None:
        changed, head = self._follower.advance(tx), tx.last_seq()
        log = [] if changed is None else tx.rows(_graph_changes(), seq=self._seq)
        if changed is None or any(
            action in ("merge", "delete", "purge") or kind == "source" for kind, action, _ in log
        ):
            changed = None
            self.entities.clear()
        if changed is None or any(row[:2] != ("entity", "add") for row in log):
            self.relations_seq = head
        touched = {num for kind, _, num in log if kind == "entity"}
        if changed:
            touched.update(tx.column(_named_by(), nums=listed(changed)), self._unlinked(tx))
        self._seq = head
        loaded: dict[int, Listed] = {}
        rows = tx.rows(_entities(self._view, changed is not None), nums=listed(touched))
        for num, id_, name, entity_type, updated_at, tags, key, own, count in rows:
            if own:
                id_, name, key = own_id(self._view.source_id, own), own, own.casefold()
                entity_type = UNKNOWN_TYPE
            fresh = Listed(id_, name, entity_type, updated_at, count, [], head, unpacked(tags))
            loaded.setdefault(num, fresh).keys.append(key)
        self.entities.update(loaded)

    def _unlinked(self, tx: Transaction) -> list[int]:
        """A revision may have taken an entity from a fact, which only its count now shows."""
        counts = tx.rows(_counts(self._view)) if tx.first(_any_revision(), seq=self._seq) else ()
        known = self.entities
        return [num for num, count in counts if num in known and known[num].fact_count != count]
