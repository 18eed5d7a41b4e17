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
    with store.transfer.files.importing(caller, request.progress, request.dry_run) as intake:
        memories = AegisMemories(intake, caller, request)
        if request.stream:
            _import_export(intake, memories, request.stream, str(path))
        elif is_database(path := path / "memory.db" if path.is_dir() else path):
            work = AegisWork(store, caller, intake, memories.sources)
            _import_database(intake, memories, work, path)
        else:
            with path.open("rb") as file:
                _import_export(intake, memories, file, str(path))
        intake.report.notices[:0] = memories.notices
        return intake.report


def _import_export(intake: ImportJob, memories: AegisMemories, file: BinaryIO, name: str) -> None:
    for where, found in json_records(file, name, "memories", intake.progress):
        with refusing(intake.report, where):
            if isinstance(found, InvalidInput):
                raise found
            memories.stage(where, found)
    if intake.report.errors and not intake.staged.counts:
        where, cause = intake.report.problems[0]
        raise InvalidInput(f"{name} holds no Aegis memory that can be read; {where}: {cause}")
    intake.store(sift=memories.reruns.sift)


def _import_database(
    intake: ImportJob, memories: AegisMemories, work: AegisWork, path: Path
) -> None:
    with snapshot(path) as tables:
        if "memories" not in tables.tables:
            raise InvalidInput(f"{path} is not Aegis Memory's: it has no table of memories")
        total = tables.count("memories")
        for done, row in enumerate(tables.rows("memories")):
            if done % BETWEEN_REPORTS == 0:
                intake.progress("Reading", done, total)
            with refusing(intake.report, where := f"memory {row.get('id')}"):
                memories.stage(where, row)
        intake.store(sift=memories.reruns.sift, then=lambda tx, _: work.restore(tx, tables))
