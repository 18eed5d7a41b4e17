"""`store.transfer.files`."""

import shlex
from collections.abc import Iterable
from contextlib import AbstractContextManager
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from aidememo_store import __version__
from aidememo_store.base.bulk import collector_paused
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, ReadOnly, Unavailable
from aidememo_store.base.imported import ImportReport
from aidememo_store.base.progress import Progress, unwatched
from aidememo_store.base.text import plural
from aidememo_store.db import original
from aidememo_store.db.database import Database
from aidememo_store.db.foreign_files import snapshot
from aidememo_store.db.transaction import Transaction
from aidememo_store.review.health.values import Issue, Severity
from aidememo_store.transfer.exporting import Write, line_of, records_of, write_records
from aidememo_store.transfer.formats import refuse_foreign_folder, refuse_foreign_tables
from aidememo_store.transfer.import_job import ImportJob, importing
from aidememo_store.transfer.ingested import folder_records
from aidememo_store.transfer.inputs import is_database, read_lines, read_tables
from aidememo_store.transfer.merging.sources import move_records
from aidememo_store.transfer.purges.sending import without_hashes
from aidememo_store.transfer.reading import FORMAT, OURS
from aidememo_store.transfer.records import FactRecord, Record
from aidememo_store.transfer.row_tables import row_records
from aidememo_store.transfer.selection import everything, withheld_notices
from aidememo_store.transfer.values import ORIGINAL_WROTE, Exported, Part, counted, export_notices
from aidememo_store.upkeep.adoption import tracking as adoption


class ExportImport:
    def __init__(self, db: Database) -> None:
        self._db = db

    @collector_paused()
    def export(
        self, caller: Caller, write: Write, part: Part = "all", progress: Progress = unwatched
    ) -> Exported:
        """Write one snapshot of the caller's view, line by line."""
        caller.refuse_bound("export")
        view, by = caller.view.own, f"aidememo-workbench {__version__}"
        with self._db.read() as tx:
            chosen = everything(tx, view, part)
            header = {"schema_version": 1, "exported_by": by, OURS: FORMAT}
            write(line_of(header | {"facts": len(chosen.facts)}))
            parts: list[Iterable[Record]] = [records_of(tx, view, chosen)]
            if part == "all":
                parts += move_records(tx, view), row_records(tx, view), folder_records(tx, view)
            counts = write_records(
                without_hashes(tx, chain(*parts)),
                write,
                "type",
                lambda done: progress("Exporting", done, max(chosen.size, done)),
            )
            return Exported(counts, export_notices(counts, view) + withheld_notices(tx, view))

    def import_lines(
        self,
        caller: Caller,
        file: BinaryIO,
        name: str,
        progress: Progress = unwatched,
        dry_run: bool = False,
    ) -> ImportReport:
        with importing(self._db, caller, progress, dry_run) as job:
            read_lines(job, file, name)
            announced, found = job.reader.facts_announced, job.staged.counts[FactRecord]
            if found + job.report.errors < announced:
                missing = plural(announced - found, "fact")
                job.report.refuse("line 1", f"{name} lacks {missing} of those that it announces")
            return job.store()

    def import_file(
        self, caller: Caller, path: Path, progress: Progress = unwatched, dry_run: bool = False
    ) -> ImportReport:
        """Import an export, or a store or backup of AideMemo's. The store's own path picks up what
        AideMemo has written to it."""
        try:
            if path.is_dir() and (path / "wiki.sqlite").is_file():
                path /= "wiki.sqlite"
            if self.is_own_file(path):
                with self._db.exclusively("adopt", wait=True):
                    return self._pick_up(progress, dry_run)
            refuse_foreign_folder(path)
            if not is_database(path):
                with path.open("rb") as file:
                    return self.import_lines(caller, file, str(path), progress, dry_run)
            with snapshot(path) as foreign:
                refuse_foreign_tables(foreign.tables, path)
        except OSError as error:
            raise Unavailable(f"cannot read {path}: {error.strerror}") from None
        with importing(self._db, caller, progress, dry_run) as job:
            with original.reading(path) as tables:
                if tables.is_ours:
                    raise InvalidInput(
                        f"{path} is a Workbench store; use: aidememo --store {path} export "
                        "--all-sources | aidememo import"
                    )
                if not tables.is_aidememos:
                    raise InvalidInput(f"{path} is another program's database")
                read_tables(job, tables)
            return job.store()

    def importing(
        self, caller: Caller, progress: Progress, dry_run: bool
    ) -> AbstractContextManager[ImportJob]:
        """Begin an import, for the importers of other tools' files."""
        return importing(self._db, caller, progress, dry_run)

    def is_own_file(self, path: Path) -> bool:
        """Whether it is this store's file, under any name."""
        own = self._db.location
        return isinstance(own, Path) and own.exists() and path.samefile(own)

    def adopt(self, progress: Progress = unwatched) -> list[str]:
        """Copy AideMemo's records in this file, unless that is done. Returns the notices."""
        progress("Opening AideMemo's store", 0, None)
        # Another process waits here, where no timeout ends the wait.
        with self._db.exclusively("adopt", wait=True):
            if adoption.is_adopted(self._db):
                return []
            report = self._pick_up(progress)
        notices = [f"Opened AideMemo's store: {counted(report.added)}. Its own tables are intact."]
        if report.errors:
            where, cause = report.problems[0]
            notices.append(
                f"{plural(report.errors, 'record')} left out, such as {where}: {cause}. "
                "Importing the store's own path lists them."
            )
        return notices + report.notices

    def catch_up(self, progress: Progress = unwatched) -> list[str]:
        """Copy what AideMemo has written to this file since it was adopted. Returns the notices."""
        try:
            with self._db.exclusively("adopt", wait=True):
                if not adoption.has_new_facts(self._db):
                    return []
                report = self._pick_up(progress)
        except ReadOnly:
            return ["AideMemo has added facts, which cannot be picked up while it is read-only."]
        return [f"Picked up what AideMemo has written: {counted(report.added)}.", *report.notices]

    def issues(self, caller: Caller) -> list[Issue]:
        if caller.bound or not adoption.is_behind(self._db):
            return []
        path = shlex.quote(str(self._db.location))
        message = "AideMemo has written to this file since its records were copied"
        fix = f"aidememo --store {path} import {path}"
        return [Issue(Severity.WARNING, ORIGINAL_WROTE, message, action=fix)]

    def _pick_up(self, progress: Progress, dry_run: bool = False) -> ImportReport:
        if not self._db.original:
            raise InvalidInput(f"{self._db.location} is the store itself")
        # The file's records have no source but their own, whoever opens it first.
        with importing(self._db, Caller(), progress, dry_run) as job:
            with original.reading(self._db.original) as tables:
                fingerprint, present = tables.fingerprint(), read_tables(job, tables)

            def settle(tx: Transaction, first_num: int) -> None:
                job.report.updated["fact"] += adoption.bin_the_vanished(tx, present)
                job.report.updated += adoption.drop_the_vanished(tx, present)
                adoption.note_adoption(tx, first_num, fingerprint)

            report = job.store(then=settle)
        if job.reader.redactor.kinds:
            report.notices.append(
                "AideMemo's own tables in the file still hold those credentials. Replace them, "
                "and purge the facts that a search for REDACTED finds."
            )
        return report
