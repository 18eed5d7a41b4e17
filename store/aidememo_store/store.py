"""The store: one object with a part for each capability."""

from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from aidememo_store.caller import Caller
from aidememo_store.db.changes import Changes
from aidememo_store.db.database import Database
from aidememo_store.facts.service import Facts
from aidememo_store.graph.service import Graph
from aidememo_store.handoffs.people import People
from aidememo_store.handoffs.service import Handoffs
from aidememo_store.scopes import repositories, sources
from aidememo_store.sessions.service import Sessions
from aidememo_store.settings import Settings, personal_store
from aidememo_store.times import Clock, system_clock

if TYPE_CHECKING:
    from aidememo_store.activity.service import Activity
    from aidememo_store.aggregate.service import Aggregates
    from aidememo_store.meaning.service import Meaning
    from aidememo_store.recall.service import Recall
    from aidememo_store.review.service import Review
    from aidememo_store.saved_searches.service import SavedSearches
    from aidememo_store.search.service import Search
    from aidememo_store.undo.service import Undo

LOCK_WAIT_MS = 30_000


class Store:
    """Safe to share between threads, and to open from any number of processes.

    The parts that need NumPy load on first use, which a one-shot write never makes.
    """

    def __init__(
        self,
        path: Path,
        settings: Settings | None = None,
        *,
        clock: Clock | None = None,
        lock_wait_ms: int | None = None,
    ) -> None:
        self.path = path
        self.settings = settings or Settings()
        self.clock = clock or system_clock()
        lock_wait_ms = lock_wait_ms or self.settings.get("store", "lock_retry_ms", default=0)
        self._db = Database(path, self.clock, lock_wait_ms or LOCK_WAIT_MS)
        self.changes = Changes(self._db)
        self.facts = Facts(self._db)
        self.graph = Graph(self._db)
        self.sessions = Sessions(self._db)
        self.handoffs = Handoffs(self._db, self.facts, self.sessions)
        self.people = People(self._db, self.facts, self.handoffs)

    @cached_property
    def search(self) -> "Search":
        from aidememo_store.search.service import Search

        return Search(self._db, self.meaning, cache(self.settings.zone))

    @cached_property
    def meaning(self) -> "Meaning":
        from aidememo_store.meaning.service import Meaning

        return Meaning(self._db, self.settings.model())

    @cached_property
    def recall(self) -> "Recall":
        from aidememo_store.recall.service import Recall

        return Recall(self.facts, self.graph, self.search, self.sessions)

    @cached_property
    def aggregates(self) -> "Aggregates":
        from aidememo_store.aggregate.service import Aggregates

        return Aggregates(self._db, self.search, self.settings.zone())

    @cached_property
    def undo(self) -> "Undo":
        from aidememo_store.undo.service import Undo

        return Undo(self._db, self.facts)

    @cached_property
    def review(self) -> "Review":
        from aidememo_store.review.service import Review

        return Review(self._db, self.facts, self.handoffs, self.undo)

    @cached_property
    def activity(self) -> "Activity":
        from aidememo_store.activity.service import Activity

        return Activity(self._db)

    @cached_property
    def saved_searches(self) -> "SavedSearches":
        from aidememo_store.saved_searches.service import SavedSearches

        return SavedSearches(self._db)

    @cached_property
    def is_personal(self) -> bool:
        """The personal store holds all of one person's projects, so it keeps them apart."""
        personal = personal_store()
        return personal.exists() and personal.samefile(self.path)

    def at_home(self, caller: Caller, directory: Path) -> Caller:
        """The caller, with the source of its directory if this store gives one by default."""
        if caller.source_id or not self.is_personal:
            return caller
        return replace(caller, source_id=repositories.source_of(self._db, directory))

    def sources(self, caller: Caller) -> list[str]:
        with self._db.read() as tx:
            return sources.in_view(tx, caller.view)

    def close(self) -> None:
        if "activity" in vars(self):
            self.activity.close()
        if "meaning" in vars(self):
            self.meaning.stop()
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
