"""`store.activity.history`."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select

from aidememo_store.activity.history import memory_files
from aidememo_store.activity.history.importing import HistoryImport
from aidememo_store.activity.history.placing import FolderSource, Placer, excluded_folders, lies_in
from aidememo_store.activity.history.readers.catalog import reader_of
from aidememo_store.activity.history.tables import memory_notes, transcripts
from aidememo_store.base.caller import Caller
from aidememo_store.base.copies import NOT_SCRUBBED
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.git.checkout import main_checkout
from aidememo_store.base.imported import ImportReport
from aidememo_store.base.progress import Progress, unwatched
from aidememo_store.base.settings import Settings
from aidememo_store.base.text import first_few, lines_in, quoted
from aidememo_store.db.database import Database
from aidememo_store.db.statements import among, listed
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.facts.values import Draft, Fact
from aidememo_store.memory.turns.reading import (
    find_conversation,
    find_turn,
    load_conversations,
    remembered,
)
from aidememo_store.memory.turns.tables import conversations
from aidememo_store.memory.turns.values import CLIENT_TITLES, Conversation
from aidememo_store.memory.turns.wording import fix_text
from aidememo_store.memory.turns.writing import erase
from aidememo_store.repo.checkouts.identity import decoded


class Unread(NamedTuple):
    """What an import would look at."""

    place: Path
    transcripts: int
    memory_files: int
    is_first: bool
    """Whether nothing of this client has been read into the store yet."""


class Forgotten(NamedTuple):
    conversations: int
    turns: int
    out_of_reach: list[str]
    """Where it may still be."""

    @property
    def warnings(self) -> list[str]:
        return [f"It is still in {first_few(self.out_of_reach, 3)}."] * bool(self.out_of_reach)


class History:
    """The conversations that agents have had on this machine."""

    def __init__(
        self, db: Database, facts: Facts, settings: Settings, source_of: FolderSource
    ) -> None:
        self._db, self._facts, self._settings, self._source_of = db, facts, settings, source_of

    @property
    def can_be_kept(self) -> bool:
        """False in a database server, which others may read."""
        return isinstance(self._db.location, Path)

    def unread(self, caller: Caller, client: str, directory: Path) -> Unread:
        """Count what `import_from` would read, without reading it."""
        reader, placer = reader_of(client), self._placer(caller, directory, is_named=False)
        found = reader.transcripts(place) if (place := reader.home()).exists() else ()
        job = HistoryImport(self._db, client, placer, ImportReport())
        files = memory_files.memory_files(place) if client == memory_files.CLIENT else []
        with self._db.read() as tx:
            has_notes = bool(files) and tx.first(select(memory_notes).limit(1)) is not None
        return Unread(place, len(job.unread(found)), len(files), job.is_first and not has_notes)

    def import_from(
        self,
        caller: Caller,
        client: str,
        directory: Path,
        place: Path | None = None,
        progress: Progress = unwatched,
    ) -> ImportReport:
        """Read what is new in a client's transcripts, by default where it keeps them."""
        self._check(caller)
        reader, report = reader_of(client), ImportReport()
        placer = self._placer(caller, directory, is_named=place is not None)
        if not (place := (place or reader.home()).absolute()).exists():
            title = CLIENT_TITLES[client]
            raise NotFound(f"{place} does not exist; give the path of {title}'s transcripts")
        with self._db.exclusively("history", wait=True):
            job = HistoryImport(self._db, client, placer, report)
            job.run(job.unread(reader.transcripts(place)), progress)
            if client == memory_files.CLIENT:
                files = memory_files.memory_files(place)
                memory_files.MemoryImport(self._db, self._facts, placer, report).run(files)
        return report

    def named(self, caller: Caller, reference: str) -> list[Conversation]:
        """A conversation and its subagents, by its id, its citation or one of its turns' ids."""
        with self._db.read() as tx:
            if (found := find_conversation(tx, caller.view, reference)) is None:
                raise NotFound(f"no captured conversation {quoted(reference)}")
            family = select(conversations.c.num).filter_by(
                citation=found.citation, is_subagent=True
            )
            others = [] if found.is_subagent else tx.column(family)
            return [found, *load_conversations(tx, others)]

    def remembered_in(self, caller: Caller, folder: Path) -> list[Fact]:
        """The facts from the memory files of a folder's projects, which forgetting leaves."""
        with self._db.read() as tx:
            notes = tx.rows(select(*memory_notes.c["fact_id", "folder"]))
            theirs = listed(fact_id for fact_id, one in notes if lies_in(decoded(one), [folder]))
            seen = visible(facts, caller.view._replace(source_id=None)), facts.c.purged_at.is_(None)
            found = select(facts.c.num).where(among(facts.c.id, "ids"), *seen)
            return load_facts(tx, tx.column(found, ids=theirs))

    def in_folder(self, caller: Caller, folder: Path) -> list[Conversation]:
        """The conversations that worked in a folder or below it, even in passing, in any source."""
        with self._db.read() as tx:
            every = remembered(caller.view._replace(source_id=None))
            rows = tx.rows(select(*conversations.c["num", "folder", "other_folders"]).where(every))
            is_inside = cache(lambda one: lies_in(one, [folder]))
            nums = [
                num for num, own, others in rows if any(map(is_inside, (own, *lines_in(others))))
            ]
            if not nums:
                raise NotFound(f"no captured conversation worked in {folder}")
            return load_conversations(tx, nums)

    def as_draft(self, caller: Caller, turn_id: str) -> Draft:
        """The start of a fact that keeps a turn: its outcome, and the last error that it mended."""
        with self._db.read() as tx:
            if (turn := find_turn(tx, caller.view, turn_id)) is None:
                raise NotFound(f"no turn {quoted(turn_id)}")
        had, fixes = turn.conversation, [fix_text(step) for step in turn.steps if step.mended]
        return Draft(
            "\n\n".join([turn.answer or turn.prompt, *fixes[-1:]]),
            source=f"{had.citation}#turn-{turn.position}",
            observed_at=turn.at,
            session_id=had.id,
        )

    def forget(self, caller: Caller, doomed: Sequence[Conversation]) -> Forgotten:
        """Erase conversations from the store's files. No import brings them back."""
        self._check(caller)
        with self._db.write() as tx:
            count = erase(tx, caller, [one.num for one in doomed], for_good=True)
            ids = [one.id for one in doomed]
            paths = tx.select_among(transcripts.c.conversation_id, ids, "path")
        files = (Path(decoded(path)) for path in sorted({path for (path,) in paths}))
        left = [f"the agent's own transcript {file}" for file in files if file.exists()]
        left += [] if self._db.scrub() else [NOT_SCRUBBED]
        return Forgotten(len(doomed), count, [*left, *self._db.out_of_reach])

    def take_back(self, caller: Caller, clients: Sequence[str]) -> ImportReport:
        """Remove all that was imported from these clients, so that it can be imported again. The
        counts are under `updated`. What was forgotten stays so, and so does one that had a
        text purged."""
        self._check(caller)
        report, theirs = ImportReport(), among(conversations.c.client, "clients")
        with self._db.write() as tx:
            found = select(conversations.c.num).where(
                theirs, conversations.c.forgotten_at.is_(None)
            )
            nums = tx.column(found, clients=listed(clients))
            purged = tx.column(found.where(conversations.c.is_purged), clients=listed(clients))
            erase(tx, caller, purged, for_good=True)
            erase(tx, caller, sorted({*nums} - {*purged}), for_good=False)
            report.updated["conversation"] = len(nums)
            tx.delete_among(transcripts.c.client, clients)
            if memory_files.CLIENT in clients:
                report.updated["fact"] = memory_files.take_back(self._db, self._facts, caller)
        report.notices += [] if self._db.scrub() else [NOT_SCRUBBED]
        return report

    def _check(self, caller: Caller) -> None:
        if caller.view.remote or caller.read_only:
            raise InvalidInput("this caller cannot import or erase conversations")
        if not self.can_be_kept:
            raise InvalidInput(
                "conversations stay on this machine, so a database server keeps none; "
                "name a file with --store"
            )

    def _placer(self, caller: Caller, directory: Path, is_named: bool) -> Placer:
        """A store for many projects takes them all. A repository's own store, or a source that was
        chosen, takes only this project's conversations, unless the transcripts were named."""
        excluded, project = excluded_folders(self._settings), main_checkout(directory)
        location = self._db.location
        is_the_projects = project and Path(str(location)).resolve().is_relative_to(project)
        has_chosen = caller.source_id != (caller.folder and caller.folder.source_id)
        if has_chosen or (is_the_projects and not caller.folder):
            return Placer(caller, excluded, None, None if is_named else project or directory)
        return Placer(caller, excluded, self._source_of)
