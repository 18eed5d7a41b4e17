"""The entities in one view with their fact counts, kept up to date from the change log."""

from collections import Counter, defaultdict

from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.caller import View
from aidememo_store.db.changes import FactFollower
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.filters import Scope, condition, resolve_filter
from aidememo_store.facts.tables import fact_entities, facts
from aidememo_store.facts.values import CURRENT
from aidememo_store.graph.entities import entity_visible
from aidememo_store.graph.lists import unpacked
from aidememo_store.graph.own_names import own_id, own_name
from aidememo_store.graph.tables import entities, entity_names
from aidememo_store.graph.values import UNKNOWN_TYPE, Listed


@prepared
def _links(scope: Scope, some: bool) -> ClauseElement:
    statement = (
        select(*fact_entities.c["fact_num", "entity_num"])
        .join_from(fact_entities, facts)
        .where(condition(scope, by_key=some))
    )
    return statement.where(among(facts.c.num, "nums")) if some else statement


@prepared
def _entities(view: View, some: bool) -> ClauseElement:
    statement = (
        select(*entities.c["num", "id", "name", "entity_type", "updated_at", "tags"])
        .add_columns(entity_names.c.key, own_name(view.source_id))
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
        self._links: defaultdict[int, list[int]] = defaultdict(list)
        self._counts = Counter[int]()

    def catch_up(self, tx: Transaction) -> None:
        changed, head = self._follower.advance(tx), tx.last_seq()
        log = [] if changed is None else tx.rows(_graph_changes(), seq=self._seq)
        if changed is None or any(
            action in ("merge", "delete") or kind == "source" for kind, action, _ in log
        ):
            changed = None
            for held in (self.entities, self._links, self._counts):
                held.clear()
        if changed is None or any(row[:2] != ("entity", "add") for row in log):
            self.relations_seq = head
        self._seq, some = head, changed is not None
        touched = {num for kind, _, num in log if kind == "entity"}
        for fact_num in changed or ():
            before = self._links.pop(fact_num, [])
            self._counts.subtract(before)
            touched.update(before)
        scope = resolve_filter(tx, self._view, CURRENT)
        for fact_num, num in tx.rows(_links(scope, some), nums=listed(changed or ())):
            self._links[fact_num].append(num)
            self._counts[num] += 1
            touched.add(num)
        loaded: dict[int, Listed] = {}
        rows = tx.rows(_entities(self._view, some), nums=listed(touched))
        for num, id_, name, entity_type, updated_at, tags, key, own in rows:
            if own:
                id_, name, key = own_id(self._view.source_id, own), own, own.casefold()
                entity_type = UNKNOWN_TYPE
            count = self._counts[num]
            fresh = Listed(id_, name, entity_type, updated_at, count, [], head, unpacked(tags))
            loaded.setdefault(num, fresh).keys.append(key)
        self.entities.update(loaded)
