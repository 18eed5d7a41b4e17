"""`store.review.health`."""

from collections import defaultdict
from typing import Any

from sqlalchemy import Select, func, select

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.db.database import Database
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.counts import EVERYTHING, TOTAL, counted
from aidememo_store.memory.facts.filters import Scope
from aidememo_store.memory.facts.listing import scope_for, select_count
from aidememo_store.memory.facts.tables import counts
from aidememo_store.memory.facts.values import FactFilter, last_days
from aidememo_store.memory.graph.entities import entity_visible
from aidememo_store.memory.graph.service import Graph
from aidememo_store.memory.graph.tables import entities
from aidememo_store.memory.graph.values import EntityFilter, ListedEntity
from aidememo_store.memory.graph.walking import relations_in
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.review.health.tables import is_ingest
from aidememo_store.review.health.values import Issue, Overview, Stats

_FACTS_IN_PASSING, _ENTITIES_IN_PASSING = 20_000, 2_000
_COMPARED_IN_PASSING = 200


class Health:
    def __init__(self, db: Database, graph: Graph) -> None:
        self._db = db
        self._graph = graph

    def stats(self, caller: Caller) -> Stats:
        view = caller.view
        with self._db.read() as tx:
            every, unarchived = (
                tx.value(select_count(Scope(view, current_only=False, include_archived=archived)))
                for archived in (True, False)
            )
            ingests = select(changes.c.at).where(is_ingest, visible(changes, view))
            stats = Stats(
                entity_count=_count(tx, _entities_of(caller)),
                fact_count=unarchived,
                relation_count=_count(tx, relations_in(view)),
                session_count=_count(tx, select(sessions.c.num).where(visible(sessions, view))),
                archived_count=every - unarchived,
                total_size_bytes=self._db.size(),
                last_ingest_at=tx.value(ingests.order_by(changes.c.seq.desc()).limit(1)),
                source_id=view.source_id,
            )
        return stats._replace(relation_count=None, total_size_bytes=None) if caller.bound else stats

    def issues(self, caller: Caller, compared: int | None = None) -> list[Issue]:
        """Lint the caller's view. The most severe issues come first."""
        from aidememo_store.review.health.lint import find_issues

        caller.refuse_bound("check the store")
        with self._db.read() as tx:
            return list(find_issues(tx, caller.view, compared))

    def issues_in_passing(self, caller: Caller) -> list[Issue]:
        """Lint quickly for a call that has another purpose, and refuse if the store is large."""
        caller.refuse_bound("check the store")
        with self._db.read() as tx:
            few_facts = tx.value(select_count(Scope(caller.view))) <= _FACTS_IN_PASSING
            if few_facts and _count(tx, _entities_of(caller)) <= _ENTITIES_IN_PASSING:
                return self.issues(caller, _COMPARED_IN_PASSING)
        raise InvalidInput("too much to check in passing; aidememo_doctor and 'aidememo lint' do")

    def overview(self, caller: Caller, recent_days: int = 7) -> Overview:
        caller.refuse_bound("survey the store")
        known = self._graph.listing(caller, EntityFilter(), "fact-count").entities
        with self._db.read() as tx:
            by_type: defaultdict[str, list[ListedEntity]] = defaultdict(list)
            for entity in known:
                by_type[entity.entity_type].append(entity)
            fact_types = (
                select(counts.c.fact_type, TOTAL)
                .where(counted(Scope(caller.view), EVERYTHING), counts.c.count > 0)
                .group_by(counts.c.fact_type)
                .order_by(TOTAL.desc(), counts.c.fact_type)
            )
            recent, pinned = (
                tx.value(select_count(scope_for(tx, caller, where)))
                for where in (FactFilter(since=last_days(recent_days)), FactFilter(pinned=True))
            )
            return Overview(
                self.stats(caller),
                dict(sorted(by_type.items(), key=lambda item: -len(item[1]))),
                tx.mapping(fact_types),
                known,
                recent,
                pinned,
            )


def _entities_of(caller: Caller) -> Select[*tuple[Any, ...]]:
    return select(entities.c.num).where(entity_visible(entities.c.num, caller.view))


def _count(tx: Transaction, rows: Select[*tuple[Any, ...]]) -> int:
    return int(tx.value(select(func.count()).select_from(rows.subquery())))
