"""Filters, sorts and pages the entities."""

from collections.abc import Callable
from threading import Lock
from typing import Any

from aidememo_store.base.caller import View
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import check_counts
from aidememo_store.base.text import quoted
from aidememo_store.db.database import Database
from aidememo_store.memory.graph.counts import EntityCounts
from aidememo_store.memory.graph.values import EntityFilter, EntityListing, ListedEntity

_ORDERS: dict[str, Callable[[ListedEntity], Any]] = {
    "name": lambda entity: entity.name.casefold(),
    "fact-count": lambda entity: (-entity.fact_count, entity.name.casefold()),
    "updated-at": lambda entity: (-entity.updated_at, entity.name.casefold()),
}


class EntityLister:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._censuses: dict[View, EntityCounts] = {}
        self._lock = Lock()

    def page(self, view: View, where: EntityFilter, sort: str, limit: int | None) -> EntityListing:
        check_counts(limit=limit, min_facts=where.min_facts)
        if sort not in _ORDERS:
            raise InvalidInput(f"unknown order {quoted(sort)}; use {', '.join(_ORDERS)}")
        with self._lock, self._db.read() as tx:
            # Put back only once it has caught up, so that a failure cannot leave it half done.
            census = self._censuses.pop(view, None) or EntityCounts(view)
            census.catch_up(tx)
            self._censuses[view] = census
            everything, seq = list(census.entities.values()), census.relations_seq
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
