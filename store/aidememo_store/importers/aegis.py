"""`import --from aegis`: an export of Aegis Memory's, or its SQLite file."""

from pathlib import Path
from typing import BinaryIO

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.imported import ImportReport
from aidememo_store.db.foreign_files import snapshot
from aidememo_store.importers.aegis_memories import AegisMemories
from aidememo_store.importers.aegis_work import AegisWork
from aidememo_store.importers.documents import json_records
from aidememo_store.importers.mapping import refusing
from aidememo_store.importers.running import ImportRequest
from aidememo_store.store import Store
from aidememo_store.transfer.import_job import ImportJob
from aidememo_store.transfer.inputs import BETWEEN_REPORTS, is_database


def import_aegis(store: Store, caller: Caller, path: Path, request: ImportRequest) -> ImportReport:
    if request.as_global:
        caller.require_operator("making facts global")
    with store.transfer.files.importing(caller, request.progress, request.dry_run) as job:
        memories = AegisMemories(job, caller, request)
        if request.stream:
            _import_export(job, memories, request.stream, str(path))
        elif is_database(path := path / "memory.db" if path.is_dir() else path):
            work = AegisWork(store, caller, job, memories.sources)
            _import_database(job, memories, work, path)
        else:
            with path.open("rb") as file:
                _import_export(job, memories, file, str(path))
        job.report.notices[:0] = memories.notices
        return job.report


def _import_export(job: ImportJob, memories: AegisMemories, file: BinaryIO, name: str) -> None:
    for where, found in json_records(file, name, "memories", job.progress):
        with refusing(job.report, where):
            if isinstance(found, InvalidInput):
                raise found
            memories.stage(where, found)
    if job.report.errors and not job.staged.counts:
        where, cause = job.report.problems[0]
        raise InvalidInput(f"{name} holds no Aegis memory that can be read; {where}: {cause}")
    job.store(sift=memories.reruns.sift)


def _import_database(job: ImportJob, memories: AegisMemories, work: AegisWork, path: Path) -> None:
    with snapshot(path) as tables:
        if "memories" not in tables.tables:
            raise InvalidInput(f"{path} is not Aegis Memory's: it has no table of memories")
        total = tables.count("memories")
        for done, row in enumerate(tables.rows("memories")):
            if done % BETWEEN_REPORTS == 0:
                job.progress("Reading", done, total)
            with refusing(job.report, where := f"memory {row.get('id')}"):
                memories.stage(where, row)
        job.store(sift=memories.reruns.sift, then=lambda tx, _: work.restore(tx, tables))
