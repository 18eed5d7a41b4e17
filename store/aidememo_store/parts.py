"""The groups of `Store`'s parts, each named as the folder that holds its code.

A part loads on first use, so that a one-shot command pays only for its own.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from aidememo_store.base.git.checkout import top_of
from aidememo_store.db.database import Database

if TYPE_CHECKING:
    from aidememo_store.activity.calls.service import CallLog
    from aidememo_store.activity.digests.service import Digests
    from aidememo_store.activity.history.service import History
    from aidememo_store.activity.recall.service import Recall
    from aidememo_store.repo.behavior.service import BehaviorMaps
    from aidememo_store.repo.code.service import CitedCode
    from aidememo_store.repo.enclosures import Enclosures
    from aidememo_store.repo.notes.service import Notes
    from aidememo_store.repo.notes.starts import SessionStarts
    from aidememo_store.repo.wiki.service import Wiki
    from aidememo_store.review.capsules.service import Capsules
    from aidememo_store.review.changed_values.service import ChangedValues
    from aidememo_store.review.curation.service import Curation
    from aidememo_store.review.health.service import Health
    from aidememo_store.review.marking import Marking
    from aidememo_store.review.publishing.service import Publishing
    from aidememo_store.review.queues.service import ReviewQueues
    from aidememo_store.review.undo.service import Undo
    from aidememo_store.store import Store
    from aidememo_store.team.remote.member import TeamMember
    from aidememo_store.team.remote.server import TeamServer
    from aidememo_store.team.replica.feed import Feed
    from aidememo_store.team.replica.service import Replica
    from aidememo_store.transfer.branches import Branches
    from aidememo_store.transfer.service import ExportImport
    from aidememo_store.transfer.sync import Sync
    from aidememo_store.upkeep.integrity.service import Integrity
    from aidememo_store.upkeep.purge.service import Purging
    from aidememo_store.upkeep.sources.moving import Sources
    from aidememo_store.work.handoffs.local_steps import LocalSteps
    from aidememo_store.work.handoffs.people import People
    from aidememo_store.work.learning.runs import Runs
    from aidememo_store.work.learning.votes import Votes
    from aidememo_store.work.tracking.checkpoints import Checkpoints
    from aidememo_store.work.tracking.features import Features


@dataclass
class _Group:
    _store: "Store"
    _db: Database


class WorkParts(_Group):
    """Work in progress, beside `store.sessions` and `store.handoffs`."""

    @cached_property
    def people(self) -> "People":
        from aidememo_store.work.handoffs.people import People

        return People(self._db, self._store.facts, self._store.handoffs)

    @cached_property
    def steps(self) -> "LocalSteps":
        from aidememo_store.work.handoffs.local_steps import LocalSteps

        return LocalSteps(self._db, self._store.facts, self._store.handoffs, self.people)

    @cached_property
    def checkpoints(self) -> "Checkpoints":
        from aidememo_store.work.tracking.checkpoints import Checkpoints

        return Checkpoints(self._db, self._store.sessions)

    @cached_property
    def features(self) -> "Features":
        from aidememo_store.work.tracking.features import Features

        return Features(self._db, self._store.sessions)

    @cached_property
    def votes(self) -> "Votes":
        from aidememo_store.work.learning.votes import Votes

        return Votes(self._db, self._store.facts)

    @cached_property
    def runs(self) -> "Runs":
        from aidememo_store.work.learning.runs import Runs

        return Runs(self._db, self._store.facts, self._store.sessions)


class RepoParts(_Group):
    """What belongs to a repository."""

    @cached_property
    def notes(self) -> "Notes":
        from aidememo_store.repo.notes.service import Notes

        return Notes(self._db, self._store.sessions)

    def starts_in(self, directory: Path | None) -> "SessionStarts | None":
        """Records where a session starts. None outside git, where notes need not even load."""
        return self.notes.starts if directory and top_of(directory) else None

    @cached_property
    def behavior(self) -> "BehaviorMaps":
        from aidememo_store.repo.behavior.service import BehaviorMaps

        return BehaviorMaps(self._db, self._store.settings)

    @cached_property
    def code(self) -> "CitedCode":
        from aidememo_store.repo.code.service import CitedCode

        return CitedCode(self._db)

    @cached_property
    def wiki(self) -> "Wiki":
        from aidememo_store.repo.wiki.service import Wiki

        return Wiki(self._db, self._store.facts, self._store.graph)

    @cached_property
    def enclosures(self) -> "Enclosures":
        from aidememo_store.repo.enclosures import Enclosures

        store = self._store
        return Enclosures(self.notes, self.behavior, store.sessions, store.handoffs, store.zone)


class ReviewParts(_Group):
    """Keeps the memory right."""

    @cached_property
    def queues(self) -> "ReviewQueues":
        from aidememo_store.review.queues.service import ReviewQueues

        return ReviewQueues(
            self._db, self._store.facts, self._store.handoffs, self._store.repo.code
        )

    @cached_property
    def curation(self) -> "Curation":
        from aidememo_store.review.curation.service import Curation

        return Curation(self._db, self._store.facts, self._store.search.meaning, self.undo)

    @cached_property
    def changed_values(self) -> "ChangedValues":
        from aidememo_store.review.changed_values.service import ChangedValues

        store = self._store
        return ChangedValues(
            self._db, store.facts, lambda *asked: store.search.similar(*asked).facts
        )

    @cached_property
    def marking(self) -> "Marking":
        from aidememo_store.review.marking import Marking

        return Marking(self._store.repo.code, self.changed_values)

    @cached_property
    def health(self) -> "Health":
        from aidememo_store.review.health.service import Health

        return Health(self._db, self._store.graph)

    @cached_property
    def undo(self) -> "Undo":
        from aidememo_store.review.undo.service import Undo

        return Undo(self._db, self._store.facts)

    @cached_property
    def publishing(self) -> "Publishing":
        from aidememo_store.review.publishing.service import Publishing

        return Publishing(self._db, self._store.facts)

    @cached_property
    def capsules(self) -> "Capsules":
        from aidememo_store.review.capsules.service import Capsules

        store = self._store
        return Capsules(self._db, store.facts, store.search, store.search.meaning)


class ActivityParts(_Group):
    """What happened, and what an agent is told of it."""

    @cached_property
    def calls(self) -> "CallLog":
        from aidememo_store.activity.calls.service import CallLog

        return CallLog(self._db)

    @cached_property
    def digests(self) -> "Digests":
        from aidememo_store.activity.digests.service import Digests

        return Digests(self._db, self._store.settings)

    @cached_property
    def history(self) -> "History":
        from aidememo_store.activity.history.service import History
        from aidememo_store.upkeep.sources.registering import folder_of_the_past

        store = self._store
        return History(self._db, store.facts, store.settings, partial(folder_of_the_past, self._db))

    @cached_property
    def recall(self) -> "Recall":
        from aidememo_store.activity.recall.service import Recall
        from aidememo_store.activity.recall.standing import Standing

        store = self._store
        standing = Standing(
            self._db, store.facts, store.handoffs, self.calls, self.digests, store.repo.code
        )
        return Recall(self._db, store.facts, store.graph, store.search, store.sessions, standing)


class UpkeepParts(_Group):
    """Jobs on the whole store."""

    @cached_property
    def purge(self) -> "Purging":
        from aidememo_store.transfer.purges.marks import marks_of
        from aidememo_store.upkeep.purge.service import Purging

        return Purging(self._db, marks_of)

    @cached_property
    def sources(self) -> "Sources":
        from aidememo_store.upkeep.sources.moving import Sources

        return Sources(self._db)

    @cached_property
    def integrity(self) -> "Integrity":
        from aidememo_store.upkeep.integrity.service import Integrity

        return Integrity(self._db, self._store.search.meaning, self._store.settings)


class TransferParts(_Group):
    """Moves records between stores."""

    @cached_property
    def files(self) -> "ExportImport":
        from aidememo_store.transfer.service import ExportImport

        return ExportImport(self._db)

    @cached_property
    def branches(self) -> "Branches":
        from aidememo_store.transfer.branches import Branches

        return Branches(self._db)

    @cached_property
    def sync(self) -> "Sync":
        from aidememo_store.transfer.sync import Sync

        return Sync(self._db)


class TeamParts(_Group):
    """A team's server and its members."""

    @cached_property
    def server(self) -> "TeamServer":
        from aidememo_store.team.remote.server import TeamServer

        store = self._store
        work = store.handoffs, store.work.people, store.work.steps
        return TeamServer(self._db, store.facts, store.sessions, *work)

    @cached_property
    def member(self) -> "TeamMember":
        from aidememo_store.team.remote.member import TeamMember

        store = self._store
        return TeamMember(self._db, store.facts, store.sessions, store.handoffs)

    @cached_property
    def feed(self) -> "Feed":
        from aidememo_store.team.replica.feed import Feed

        return Feed(self._db, self._store.handoffs)

    @cached_property
    def replica(self) -> "Replica":
        from aidememo_store.team.replica.service import Replica

        return Replica(self._db, self._store.handoffs)
