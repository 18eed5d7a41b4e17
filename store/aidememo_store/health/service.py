"""`store.health`."""

from collections import defaultdict
from typing import Any

from sqlalchemy import Select, func, select

from aidememo_store.caller import Caller
from aidememo_store.db.database import Database
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.errors import InvalidInput
from aidememo_store.facts.filters import condition
from aidememo_store.facts.listing import scope_for, select_count
from aidememo_store.facts.tables import facts
from aidememo_store.facts.values import CURRENT, RETIRED_TOO, FactFilter, last_days
from aidememo_store.graph.entities import entity_visible
from aidememo_store.graph.reading import load_entities
from aidememo_store.graph.tables import entities
from aidememo_store.graph.values import Entity
from aidememo_store.graph.walking import relations_in
from aidememo_store.health.tables import is_ingest
from aidememo_store.health.values import Issue, Overview, Stats
from aidememo_store.scopes.visibility import visible
from aidememo_store.sessions.tables import sessions


class Health:
    def __init__(self, db: Database) -> None:
        self._db = db

    def stats(self, caller: Caller) -> Stats:
        view = caller.view
        with self._db.read() as tx:
            kept = condition(scope_for(tx, caller, RETIRED_TOO))
            [(every, archived)] = tx.rows(
                select(func.count(), func.count(facts.c.archived_at)).where(kept)
            )
            ingests = select(changes.c.at).where(is_ingest, visible(changes, view))
            stats = Stats(
                entity_count=_count(tx, _entities_of(caller)),
                fact_count=every - archived,
                relation_count=_count(tx, relations_in(view)),
                session_count=_count(tx, select(sessions.c.num).where(visible(sessions, view))),
                archived_count=archived,
                total_size_bytes=self._db.size(),
                last_ingest_at=tx.value(ingests.order_by(changes.c.seq.desc()).limit(1)),
                source_id=view.source_id,
            )
        return stats._replace(relation_count=None, total_size_bytes=None) if caller.bound else stats

    def issues(self, caller: Caller) -> list[Issue]:
        """The most severe first."""
        from aidememo_store.health.lint import find_issues

        _refuse_bound(caller, "check the store")
        with self._db.read() as tx:
            return list(find_issues(tx, caller.view))

    def overview(self, caller: Caller, recent_days: int = 7) -> Overview:
        _refuse_bound(caller, "survey the store")
        with self._db.read() as tx:
            known = load_entities(tx, caller, tx.column(_entities_of(caller)))
            known.sort(key=lambda entity: (-entity.fact_count, entity.name.casefold()))
            by_type: defaultdict[str, list[Entity]] = defaultdict(list)
            for entity in known:
                by_type[entity.entity_type].append(entity)
            fact_types = (
                select(facts.c.fact_type, func.count())
                .where(condition(scope_for(tx, caller, CURRENT)))
                .group_by(facts.c.fact_type)
                .order_by(func.count().desc(), facts.c.fact_type)
            )
            recent, pinned = (
                tx.value(select_count(scope_for(tx, caller, where)))
                for where in (FactFilter(since=last_days(recent_days)), FactFilter(pinned=True))
            )
            return Overview(
                self.stats(caller),
                dict(sorted(by_type.items(), key=lambda item: -len(item[1]))),
                {row[0]: row[1] for row in tx.rows(fact_types)},
                known,
                recent,
                pinned,
            )


def _entities_of(caller: Caller) -> Select[*tuple[Any, ...]]:
    return select(entities.c.num).where(entity_visible(entities.c.num, caller.view))


def _count(tx: Transaction, rows: Select[*tuple[Any, ...]]) -> int:
    return int(tx.value(select(func.count()).select_from(rows.subquery())))


def _refuse_bound(caller: Caller, purpose: str) -> None:
    if caller.bound:
        raise InvalidInput(f"a bound token cannot {purpose}")
