"""One import, from its first line to its commit."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from aidememo_store.base.bulk import collector_paused
from aidememo_store.base.caller import GLOBAL, Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.imported import ImportReport
from aidememo_store.base.progress import Progress
from aidememo_store.base.redaction import redaction_notices
from aidememo_store.base.text import plural, quoted
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.chains import retired_knowingly
from aidememo_store.memory.graph.deleting import drop_deleted_uses
from aidememo_store.memory.graph.forgetting import forget_unused
from aidememo_store.memory.sources.renames import following
from aidememo_store.repo.notes.purging import erase_purged
from aidememo_store.transfer.import_writer import ImportWriter
from aidememo_store.transfer.ingested import merge_folders
from aidememo_store.transfer.merging.entities import merge_entities
from aidememo_store.transfer.merging.facts import merge_facts, settle_successors
from aidememo_store.transfer.merging.global_facts import without_forbidden_global
from aidememo_store.transfer.merging.handoffs import merge_handoffs
from aidememo_store.transfer.merging.relations import RelationMerger
from aidememo_store.transfer.merging.sessions import merge_sessions, settle_closings
from aidememo_store.transfer.merging.sources import merge_moves
from aidememo_store.transfer.purges.entities import entities_kept_out
from aidememo_store.transfer.purges.following import PurgeFollower
from aidememo_store.transfer.reading import RecordReader
from aidememo_store.transfer.records import (
    EntityRecord,
    FactRecord,
    FolderRecord,
    HandoffRecord,
    RelationRecord,
    RowRecord,
)
from aidememo_store.transfer.row_tables import RowMerger
from aidememo_store.transfer.staging import Located, Staged
from aidememo_store.upkeep.purge.facts import scrub

_ODDITIES = {
    "link": ("link", "from a fact to an entity that does not exist: left out."),
    "purged": ("fact", "had been purged here, and stayed out."),
}
_NAMED = 5

FactBatch = list[Located[FactRecord]]


class ImportJob:
    """One import: stage its records, then `store` them. The good ones all arrive, or none does."""

    def __init__(
        self, db: Database, caller: Caller, staged: Staged, progress: Progress, dry_run: bool
    ) -> None:
        self.reader = RecordReader(caller.source_id, db.clock(), db.zone, caller.actor_id)
        self.staged = staged
        self.report = ImportReport()
        self.progress = progress
        self._db = db
        self._caller = caller
        self._dry_run = dry_run

    def store(
        self,
        *,
        keep_ids: bool = False,
        sift: Callable[[ImportWriter, FactBatch], FactBatch] = lambda _, batch: batch,
        then: Callable[[Transaction, int], object] | None = None,
    ) -> ImportReport:
        """Merge the staged records in one transaction.

        Args:
            keep_ids: For a store that shares our sources: our own facts stay apart from equal
                ones, so that later changes to either find it.
            sift: Gets each batch of facts, and returns those to merge.
            then: Runs before the commit, and gets the import's first number.
        """
        ranks, report = self.staged.ranks(), self.report
        with self._db.atomically(self._dry_run), self._db.write() as tx:
            follower = PurgeFollower(tx, self.staged)
            follower.before_merging()
            merge_moves(tx, self.staged, report, shares_sources=keep_ids)
            self._caller = following(tx, self._caller)
            import_writer = ImportWriter(tx, self._caller, ranks, report, keep_ids)
            self._write(import_writer, sift)
            notes = erase_purged(tx, self._caller) if self.staged.counts[RowRecord] else 0
            follower.after_merging()
            if then:
                then(tx, import_writer.first_num)
        for oddity, count in (+import_writer.oddities).items():
            noun, rest = _ODDITIES[oddity]
            report.notices.append(f"{plural(count, noun)} {rest}")
        conflicts = Counter(
            fact=sum(import_writer.in_conflict.values()),
            handoff=sum(import_writer.torn_handoffs.values()),
        )
        report.conflicts = conflicts.total()
        if report.conflicts:
            both = " and ".join(plural(count, noun) for noun, count in (+conflicts).items())
            report.notices.append(f"{both} changed on both sides; Review lists the conflicts.")
        purged = +Counter(fact=len(import_writer.purged), note=notes)
        for noun, count in purged.items():
            report.notices.append(f"{plural(count, noun)} purged elsewhere: purged here too.")
        erased = [*import_writer.purged, *follower.fact_nums]
        if (purged or follower.texts) and not (
            self._dry_run or scrub(self._db, erased, follower.texts.values())
        ):
            report.notices.append("The store's files were busy; purge any fact to scrub them.")
        report.notices += follower.notices(self._db, self._dry_run)
        for old in sorted(self.staged.followed) if report.added + report.updated else ():
            new = quoted(self.staged.renamed[old])
            report.notices.append(f"Records of {quoted(old)} went to {new}, its name here.")
        if keys := sorted(self.reader.ignored_keys)[:_NAMED]:
            named = ", ".join(map(quoted, keys))
            report.notices.append(f"Ignored, because a fact has no such key: {named}.")
        report.notices += self._notice_of_other_sources() + redaction_notices(
            self.reader.redactor.kinds
        )
        return report

    def _write(
        self, import_writer: ImportWriter, sift: Callable[[ImportWriter, FactBatch], FactBatch]
    ) -> None:
        """Merge each kind of record after those that it refers to."""
        staged = self.staged
        done, total = len(staged.sessions), staged.counts.total()
        known_here = retired_knowingly(import_writer.tx) if staged.counts[FactRecord] else {}
        import_writer.purged_entities = entities_kept_out(import_writer.tx, staged)
        merge_sessions(import_writer, staged.sessions)
        mergers: dict[Any, Callable[[list[Any]], None]] = {
            EntityRecord: partial(merge_entities, import_writer),
            FactRecord: lambda batch: merge_facts(
                import_writer, without_forbidden_global(import_writer, sift(import_writer, batch))
            ),
            RelationRecord: RelationMerger(import_writer),
            HandoffRecord: partial(merge_handoffs, import_writer),
            RowRecord: RowMerger(import_writer),
            FolderRecord: partial(merge_folders, import_writer),
        }
        for kind, merge in mergers.items():
            for batch in staged.batches(kind):
                import_writer.flush()
                self.progress("Storing records", done, total)
                merge(batch)
                done += len(batch)
        import_writer.flush()
        settle_closings(import_writer)
        if staged.counts[FactRecord]:
            settle_successors(import_writer, known_here)
        drop_deleted_uses(import_writer.tx, self._caller)
        if import_writer.named_by_purged:
            forget_unused(import_writer.tx, self._caller, import_writer.named_by_purged)
        import_writer.finish()

    def _notice_of_other_sources(self) -> list[str]:
        own = self._caller.source_id
        if not (own and (others := sorted(filter(None, self.staged.sources - {own, GLOBAL})))):
            return []
        named = ", ".join(map(quoted, others[:_NAMED]))
        return [
            f"Records keep their source, so {quoted(own)} does not see those of {named}"
            f"{', …' * (len(others) > _NAMED)}. 'aidememo source merge' joins two sources."
        ]


@contextmanager
def importing(
    db: Database, caller: Caller, progress: Progress, dry_run: bool = False
) -> Iterator[ImportJob]:
    """Begin an import. A dry run does all the work and takes it back, so that it reports what a
    real one would."""
    if caller.bound or caller.read_only:
        raise InvalidInput("this caller cannot import")
    if caller.source_id == GLOBAL:
        caller.require_operator("importing as global facts")
    with collector_paused(), closing(Staged(caller.source_id)) as staged:
        yield ImportJob(db, caller, staged, progress, dry_run)
