"""`store.repo.wiki`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.progress import Progress, unwatched
from aidememo_store.db.database import Database
from aidememo_store.memory.facts.drafts import TextChecker
from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.graph.service import Graph
from aidememo_store.repo.wiki import folders, scanning
from aidememo_store.repo.wiki.headings import heading_steps
from aidememo_store.repo.wiki.known_files import (
    AGENTS_FOLDERS,
    is_instructions,
    is_page,
    is_record_file,
)
from aidememo_store.repo.wiki.link_relations import LinkRelations, relatable_links
from aidememo_store.repo.wiki.page_entities import PageEntities
from aidememo_store.repo.wiki.places import place_in_repository
from aidememo_store.repo.wiki.record_facts import RecordFacts
from aidememo_store.repo.wiki.run import BatchedWrite, IngestRun
from aidememo_store.repo.wiki.section_facts import SectionFacts
from aidememo_store.repo.wiki.selections import Selection, chosen_files, whole_folder
from aidememo_store.repo.wiki.values import Ingested
from aidememo_store.repo.wiki.walking import excluding, files_below


class Wiki:
    def __init__(self, db: Database, facts: Facts, graph: Graph) -> None:
        self._db = db
        self._facts = facts
        self._graph = graph

    def ingest(
        self,
        caller: Caller,
        paths: Path | Sequence[Path],
        progress: Progress = unwatched,
        exclude: Sequence[str] = (),
    ) -> Ingested:
        """Bring the caller's source in step with folders and files. A bad file is among the
        `problems`, and its earlier facts stay unless it is marked private. An ignored or excluded
        one counts as removed. With nothing changed, nothing is written."""
        caller.refuse_bound("ingest this machine's files")
        given = [paths] if isinstance(paths, Path) else paths
        is_excluded, report = excluding(exclude), Ingested()
        roots, by_folder = [], defaultdict(list)
        for path, real in [(path, _existing(path)) for path in given]:
            if real.is_dir():
                roots.append(real)
            elif not (is_page(real.name) or is_instructions(real)):
                raise InvalidInput(f"{path} is not a Markdown file")
            elif not is_excluded(path.as_posix()):
                by_folder[real.parent].append(real)
        for root in dict.fromkeys(roots):
            self._read(caller, whole_folder(root, is_excluded, report), report, progress)
        for root in sorted(by_folder):
            self._read(caller, chosen_files(root, by_folder[root]), report, progress)
        return report

    def worth_reading(self, top: Path) -> list[Path]:
        """A repository's instructions for agents and its decision records, unless git ignores
        them."""

        def is_wanted(file: Path) -> bool:
            return is_instructions(file) or is_record_file(file)

        return list(files_below(_existing(top), is_wanted, hidden_too=AGENTS_FOLDERS))

    def never_read(self, caller: Caller, top: Path, files: Sequence[Path]) -> list[str]:
        """The paths of those of a folder's files that the caller's source has no page of."""
        chosen = chosen_files(_existing(top), files)
        place = place_in_repository(chosen.root)
        with self._db.read() as tx:
            folder = folders.recognise(tx, caller, chosen.root, place, chosen.paths)
            known = folders.pages_read(tx, folder)
        return [path for path in chosen.paths if folder.part + path not in known]

    def ingest_files(
        self, caller: Caller, top: Path, files: Sequence[Path], progress: Progress = unwatched
    ) -> Ingested:
        """Ingest some files of a folder, and leave its other pages as they are."""
        return self._read(caller, chosen_files(_existing(top), files), Ingested(), progress)

    def take_back(self, caller: Caller, top: Path, files: Sequence[Path]) -> Ingested:
        """Retire what these files gave, as if they had been removed. An ingest restores it."""
        gone = replace(chosen_files(_existing(top), files), paths=[])
        return self._read(caller, gone, Ingested(), unwatched)

    def changes_in(self, folder: Path) -> Iterator[None]:
        """Yields whenever it is time to ingest: once the watch is set up, and after each change."""
        from aidememo_store.repo.wiki.watching import changes_in

        if not (root := _existing(folder)).is_dir():
            raise InvalidInput(f"{folder} is a file; name the folder that holds the pages")
        return changes_in(root)

    def _read(
        self, caller: Caller, chosen: Selection, report: Ingested, progress: Progress
    ) -> Ingested:
        caller.refuse_bound("ingest this machine's files")
        caller = replace(caller, session_id=None, all_sources=False)
        place = place_in_repository(chosen.root)
        with self._db.exclusively("ingest", wait=True):
            with self._db.read() as tx:
                folder = folders.recognise(tx, caller, chosen.root, place, chosen.paths)
                known = folders.pages_read(tx, folder)
                has_new_links = bool(folder.num and relatable_links(tx, caller.view, folder.num))
                is_settled = folders.is_settled(tx, folder)
                checker = TextChecker(tx, caller)
            present, covered = chosen.among(known, folder.part)
            changed, private = scanning.changed_pages(
                folder.root, present, known, checker, report, progress
            )
            removed = dict.fromkeys(sorted(covered - (present.keys() - private)))
            report.files_scanned += len(present)
            report.files_changed += len(changed)
            report.files_removed += len(removed)
            report.notices += [one for one in checker.notices if one not in report.notices]
            if changed or removed or has_new_links or (covered and not is_settled):
                with BatchedWrite(self._db, progress) as batches:
                    batches.begin()
                    num = folders.settle(batches.tx, caller, folder, place)
                    run = IngestRun(caller, self._facts, self._graph, num, changed, removed, report)
                    _write(batches, run)
        return report


def _existing(path: Path) -> Path:
    if not path.exists():
        raise NotFound(f"there is no folder or file {path}")
    return path.resolve()


def _write(batches: BatchedWrite, run: IngestRun) -> None:
    entities = PageEntities(batches.tx, run)
    facts = SectionFacts(batches.tx, run, entities.new_pages)
    relations = LinkRelations(batches.tx, run, entities.new_pages)
    batches.run("Entities", entities.first_steps(batches.tx, facts.matches))
    batches.run("Facts", facts.steps())
    batches.run("Headings", heading_steps(batches.tx, run))
    batches.run("Links", relations.first_steps(batches.tx))
    batches.run("Relations", relations.last_steps(batches.tx))
    batches.run("Decisions", RecordFacts(batches.tx, run).steps(batches.tx))
    batches.run("Finishing", entities.last_steps())
