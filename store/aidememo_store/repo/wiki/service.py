"""`store.repo.wiki`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.progress import Progress, unwatched
from aidememo_store.base.text import plural
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.drafts import TextChecker
from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.graph.service import Graph
from aidememo_store.repo.wiki import folders, scanning
from aidememo_store.repo.wiki.link_relations import LinkRelations, relatable_links
from aidememo_store.repo.wiki.page_entities import PageEntities
from aidememo_store.repo.wiki.run import BatchedWrite, IngestRun
from aidememo_store.repo.wiki.section_facts import SectionFacts
from aidememo_store.repo.wiki.tables import pages
from aidememo_store.repo.wiki.values import Ingested


class Wiki:
    def __init__(self, db: Database, facts: Facts, graph: Graph) -> None:
        self._db = db
        self._facts = facts
        self._graph = graph

    def ingest(self, caller: Caller, folder: Path, progress: Progress = unwatched) -> Ingested:
        """Bring the caller's source in step with a folder. A bad file is among the `problems`,
        and its earlier facts stay unless it is marked private. With nothing changed, nothing is
        written."""
        caller.refuse_bound("ingest this machine's files")
        caller = replace(caller, session_id=None, all_sources=False)
        root, report = _existing(folder), Ingested()
        place = folders.place_in_repository(root)
        with self._db.exclusively("ingest", wait=True):
            found = scanning.scan(root, report)
            with self._db.read() as tx:
                known = folders.recognise(tx, caller, root, place, found.paths)
                digests = _digests(tx, known)
                has_new_links = bool(known.num and relatable_links(tx, caller.view, known.num))
                is_settled = folders.is_settled(tx, known)
                checker = TextChecker(tx, caller)
            paths = [known.part + path for path in found.paths]
            changed, private = scanning.changed_pages(
                known.root, paths, digests, checker, report, progress
            )
            unseen = tuple(known.part + path for path in found.unreadable)
            present = set(paths) - private
            gone = (path for path in digests.keys() - present if path.startswith(known.part))
            removed = dict.fromkeys(sorted(path for path in gone if not path.startswith(unseen)))
            report.files_changed, report.files_removed = len(changed), len(removed)
            report.notices += checker.notices
            if bare := [page.path for page in changed if not page.sections]:
                files = f"{plural(len(bare), 'file')}, such as {bare[0]}"
                report.notices.append(f"Only text under a ## heading is a fact; none in {files}.")
            if changed or removed or has_new_links or (digests and not is_settled):
                with BatchedWrite(self._db, progress) as batches:
                    batches.begin()
                    num = folders.settle(batches.tx, caller, known, place)
                    run = IngestRun(caller, self._facts, self._graph, num, changed, removed, report)
                    _write(batches, run)
        return report

    def changes_in(self, folder: Path) -> Iterator[None]:
        """Yields whenever it is time to ingest: once the watch is set up, and after each change."""
        from aidememo_store.repo.wiki.watching import changes_in

        return changes_in(_existing(folder))


def _existing(folder: Path) -> Path:
    if not folder.exists():
        raise NotFound(f"there is no folder {folder}")
    if not folder.is_dir():
        raise InvalidInput(f"{folder} is a file; name the folder that holds the pages")
    return folder.resolve()


def _digests(tx: Transaction, folder: folders.Folder) -> dict[str, str | None]:
    """Each known page's digest. One taken over from a subfolder has none, so it is read again."""
    return {
        part + path: None if part else digest
        for num, part in ((folder.num or 0, ""), *folder.inner)
        for path, digest in tx.select(pages, "path", "digest", folder_num=num)
    }


def _write(batches: BatchedWrite, run: IngestRun) -> None:
    entities = PageEntities(batches.tx, run)
    facts = SectionFacts(batches.tx, run, entities.new_pages)
    relations = LinkRelations(batches.tx, run, entities.new_pages)
    batches.run("Entities", entities.first_steps(batches.tx, facts.matches))
    batches.run("Facts", facts.steps())
    batches.run("Links", relations.first_steps())
    batches.run("Relations", relations.last_steps(batches.tx))
    batches.run("Finishing", entities.last_steps())
