"""The store: one object with a part for each capability."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from aidememo_store import parts
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import NoStore, NotFound
from aidememo_store.base.git.checkout import top_of
from aidememo_store.base.location import IfMissing, Location, same_store
from aidememo_store.base.progress import Progress, unwatched
from aidememo_store.base.settings import Settings, personal_store
from aidememo_store.base.text import quoted
from aidememo_store.base.times import Clock, system_clock
from aidememo_store.db.changes import ChangeLog
from aidememo_store.db.database import Database
from aidememo_store.db.missing import open_or_stand_in
from aidememo_store.db.sqlite import SqliteFile
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.batches import add_batch
from aidememo_store.memory.facts.reading import IsATurn
from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.facts.values import Added, BatchItem, Draft, Fact, FactFilter
from aidememo_store.memory.facts.written_first import written_first
from aidememo_store.memory.graph.service import Graph
from aidememo_store.memory.sources import listing as sources
from aidememo_store.memory.sources.renames import new_names
from aidememo_store.repo.checkouts.known import following_checkout, known_source
from aidememo_store.upkeep.sources import before_git
from aidememo_store.upkeep.sources.registering import working_folder

if TYPE_CHECKING:
    from aidememo_store.repo.workspaces.import_targets import ImportTargets
    from aidememo_store.review.health.values import Issue
    from aidememo_store.search.service import Search
    from aidememo_store.work.handoffs.service import Handoffs
    from aidememo_store.work.sessions.service import Sessions

LOCK_WAIT_MS = 30_000
_SHARED_CACHE_KIB = 3000

log = logging.getLogger(__name__)


class Store:
    """The one way into a store. Threads may share it, and any number of processes may open it.

    `facts`, `graph`, `search`, `sessions` and `handoffs` are the daily parts. The others are in
    groups named as their folders, such as `store.repo.notes`: see `parts`.
    """

    def __init__(
        self,
        location: Location,
        settings: Settings | None = None,
        *,
        clock: Clock | None = None,
        lock_wait_ms: int | None = None,
        progress: Progress = unwatched,
        if_missing: IfMissing = "create",
        back_up: bool = True,
    ) -> None:
        """Open a store, upgrading an older one. `back_up=False` is for one that is a copy."""
        self.location = location
        self.settings = settings or Settings()
        self.settings.refuse_misspelt()
        self.clock = clock or system_clock()
        lock_wait_ms = lock_wait_ms or self.settings.get("store", "lock_retry_ms", default=0)
        self.lock_wait_ms = lock_wait_ms or LOCK_WAIT_MS
        self.zone = cache(self.settings.zone)
        open_database = partial(
            Database,
            location,
            self.clock,
            self.lock_wait_ms,
            zone=self.zone,
            back_up=back_up,
            progress=progress,
        )
        self._db = open_or_stand_in(open_database, if_missing)
        self.changes = ChangeLog(self._db)
        self.facts = Facts(self._db, _offer_globally, lambda: self.review.marking)
        self.graph = Graph(self._db)
        self.work = parts.WorkParts(self, self._db)
        self.repo = parts.RepoParts(self, self._db)
        self.review = parts.ReviewParts(self, self._db)
        self.activity = parts.ActivityParts(self, self._db)
        self.upkeep = parts.UpkeepParts(self, self._db)
        self.transfer = parts.TransferParts(self, self._db)
        self.team = parts.TeamParts(self, self._db)
        self.notices = self._db.notices
        """What the person should know about this opening."""
        if self._db.original:
            from aidememo_store.upkeep.adoption.tracking import has_new_facts, is_adopted

            try:
                if not is_adopted(self._db):
                    self.notices += self.transfer.files.adopt(progress)
                elif has_new_facts(self._db):
                    self.notices += self.transfer.files.catch_up(progress)
            except BaseException:
                self.close()
                raise

    @staticmethod
    def share_memory() -> None:
        """Ready this process for many `Store` objects. They then use the same search caches and
        model, and leave most of the file's pages to the system's cache."""
        from aidememo_store.search.sharing import is_sharing

        is_sharing.set()
        SqliteFile.cache_kib = _SHARED_CACHE_KIB

    @property
    def exists(self) -> bool:
        """False while a missing store is being read as an empty one."""
        return self._db.exists

    def create(self) -> None:
        """Create a deferred store now."""
        with self._db.write():
            pass

    def take_notices(self) -> list[str]:
        """Hand over the waiting notices, and a reminder for as long as the store is missing."""
        taken = [] if self.exists else [str(NoStore(self.location))]
        with suppress(IndexError):
            while True:
                taken.append(self.notices.pop(0))
        return taken

    def upgrade_backups(self) -> list[str]:
        return self._db.upgrade_backups()

    @cached_property
    def sessions(self) -> "Sessions":
        from aidememo_store.work.sessions.service import Sessions

        return Sessions(self._db)

    @cached_property
    def handoffs(self) -> "Handoffs":
        from aidememo_store.work.handoffs.service import Handoffs

        return Handoffs(self._db, self.facts, self.sessions, self.settings, lambda: self.search)

    @cached_property
    def search(self) -> "Search":
        from aidememo_store.search.service import Search

        return Search(self._db, self.settings, lambda: self.review.marking)

    @cached_property
    def is_personal(self) -> bool:
        """Whether this is the personal store, which keeps each project in its own source."""
        personal = personal_store()
        try:
            return isinstance(self.location, Path) and personal.samefile(self.location)
        except OSError:
            return same_store(personal, self.location)

    def at_home(self, caller: Caller, directory: Path) -> Caller:
        """The caller, with the source of its directory if this store gives one by default."""
        caller = replace(caller, checkout=str(top) if (top := top_of(directory)) else None)
        if not self.is_personal or (caller.source_id and not caller.session_id):
            return self.following(caller)
        folder = self._db.provisionally(lambda: working_folder(self._db, directory))
        at_home = self.following(replace(caller, source_id=folder.source_id, folder=folder))
        # A shell that is in a session names that session's source, which is mostly its folder's.
        if (named := self.following(caller)).source_id not in (None, at_home.source_id):
            if folder.in_git:
                self.notices.append(_in_another_source(named, at_home))
            return named
        self.notices += before_git.notices(self._db, at_home, directory)
        return at_home

    def renamed_sources(self) -> dict[str, str]:
        """Each name that a source has given up, with its name now."""
        with self._db.read() as tx:
            return new_names(tx)

    def following(
        self, caller: Caller, source_id: str | None = None, actor_id: str | None = None
    ) -> Caller:
        """The caller with this source or actor, where a renamed source may go by its old name."""
        names = self.renamed_sources() if caller.source_id or source_id else {}
        return self.following_checkout(caller).following(names, source_id, actor_id)

    def searching(self, caller: Caller, source_id: str | None) -> Caller:
        """The caller, looking at the source that a query line names, if it names one. A
        repository's may go without its `project:`."""
        if source_id is None:
            return caller
        known = self.sources(replace(caller, all_sources=not caller.bound))
        names = (
            self.renamed_sources().get(one, one) for one in (source_id, f"project:{source_id}")
        )
        if (name := next((one for one in names if one in known), None)) is None:
            raise NotFound(f"there is no source {quoted(source_id)}")
        return replace(caller, source_id=name, all_sources=False)

    def following_checkout(self, caller: Caller) -> Caller:
        return following_checkout(self._db, caller)

    def gather(self, caller: Caller, directory: Path, leave: bool = False) -> int:
        """Move what was written here before this was a repository to the caller's source."""
        return before_git.gather(self._db, caller, directory, leave)

    def hints_when_empty(self, caller: Caller, directory: Path | None) -> list[str]:
        """Say where else to look, if the caller is in a submodule or has misspelt its source."""
        from aidememo_store.repo.checkouts.submodules import parent_hints

        has_chosen = caller.source_id != (caller.folder and caller.folder.source_id)
        if caller.bound or caller.all_sources:
            return []
        if has_chosen:
            with self._db.read() as tx:
                return sources.misspelling_hints(tx, caller)
        if directory is None:
            return []
        source_of = partial(known_source, self._db) if self.is_personal else None
        return parent_hints(directory, self.location, source_of)

    def across_repositories(self, caller: Caller, directory: Path | None) -> Caller:
        """Widen a person's view to their other repositories, which in the personal store are other
        sources. One who has chosen a source that is not this folder's keeps it."""
        if not self.is_personal or caller.bound:
            return caller
        here = working_folder(self._db, directory).source_id if directory else None
        return replace(caller, all_sources=True) if caller.source_id in (None, here) else caller

    def homes(self, caller: Caller, directory: Path | None) -> "ImportTargets":
        """Find the sources for an import of folders that are named after repositories."""
        from aidememo_store.repo.workspaces.import_targets import ImportTargets

        spread = self.is_personal and self.across_repositories(caller, directory).all_sources
        return ImportTargets(self._db, caller, directory, spread)

    def sources(self, caller: Caller) -> list[str]:
        with self._db.read() as tx:
            return sources.in_view(tx, caller.view)

    def recent(self, caller: Caller, where: FactFilter, limit: int | None) -> list[Fact]:
        """The newest facts that people and agents wrote and then, if there is room, of pages."""
        newest = self.facts.newest(caller, where, limit)
        return written_first(self.facts, caller, where, limit, newest)

    def remember(
        self, caller: Caller, draft: Draft, supersedes: str | None = None, force: bool = False
    ) -> Added:
        """Store one fact as somebody wrote it, in any front end. A title makes it a capsule."""
        [draft] = self.facts.with_code(caller, [draft])
        if draft.title:
            return self.review.capsules.remember(caller, draft, supersedes, force)
        one_per_entity = self.settings.one_decision_per_entity()
        added = self.facts.add(caller, draft, supersedes, one_per_entity=one_per_entity)
        if draft.code and added.receipts[0].repeated:
            # To say it again is to say that it holds for today's code.
            [fact] = self.facts.marked(caller, self.facts.get_added(added))
            if fact.stale:
                self.facts.confirm(caller, [fact.id])
        return added

    def remember_many(self, items: Sequence[BatchItem]) -> Added:
        """Store each item as `remember` would, all or none. Receipts come in their order."""
        return add_batch(self.facts, items, self.remember, self.settings.one_decision_per_entity())

    def fact_or_turn(
        self, caller: Caller, record_id: str, longest: int | None = None, binned_too: bool = False
    ) -> Fact:
        """Load a fact, or a captured turn in the shape of one, of about `longest` characters."""
        with suppress(IsATurn):
            return self.facts.get(caller, record_id, binned_too=binned_too)
        from aidememo_store.memory.turns.reading import find_turn
        from aidememo_store.memory.turns.wording import as_fact, whole_text

        with self._db.read() as tx:
            if (turn := find_turn(tx, caller.view, record_id)) is None:
                raise NotFound(f"the turn {quoted(record_id)} has just been erased")
        return as_fact(turn, whole_text(turn, longest))

    def issues(self, caller: Caller) -> list["Issue"]:
        """All that `lint` and `doctor` report."""
        return self.transfer.files.issues(caller) + self.review.health.issues(caller)

    def copy_into(self, target: "Store", progress: Progress = unwatched) -> dict[str, int]:
        """Copy every row into another store, and return the number of rows in each table."""
        from aidememo_store.transfer.copying import copy_store

        return copy_store(self._db, target._db, progress)

    def close(self) -> None:
        # An upgrade must not go unmentioned where no front end has passed its notice on.
        for notice in self.notices:
            log.warning("%s", notice)
        if "notes" in vars(self.repo):
            self.repo.notes.starts.wait()
        if "calls" in vars(self.activity):
            self.activity.calls.close()
        if "digests" in vars(self.activity):
            self.activity.digests.close()
        if "search" in vars(self):
            self.search.meaning.stop()
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _in_another_source(named: Caller, at_home: Caller) -> str:
    return (
        f"This works in {named.source_id}, the source of its session, and not in this folder's "
        f"{at_home.source_id}. To leave the session: unset AIDEMEMO_SESSION_ID AIDEMEMO_SOURCE_ID"
    )


def _offer_globally(tx: Transaction, caller: Caller, added: Added) -> None:
    from aidememo_store.review.publishing.offering import offer_added

    offer_added(tx, caller, added)
