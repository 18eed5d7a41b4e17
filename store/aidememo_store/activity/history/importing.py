"""One import of one client's transcripts: reads what is new, and stores it in batches."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from aidememo_store.activity.history.drafts import ConversationDraft
from aidememo_store.activity.history.placing import Placer
from aidememo_store.activity.history.readers.catalog import reader_of
from aidememo_store.activity.history.readers.reader import Reading, Transcript
from aidememo_store.activity.history.saving import ConversationWriter, session_id_of, turn_id_of
from aidememo_store.activity.history.tables import transcripts
from aidememo_store.base.errors import StoreError
from aidememo_store.base.ids import id_at
from aidememo_store.base.imported import ImportReport
from aidememo_store.base.progress import Progress
from aidememo_store.base.redaction import redaction_notices
from aidememo_store.base.text import plural
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.turns.values import CLIENT_TITLES
from aidememo_store.repo.checkouts.identity import decoded, encoded

# A batch holds up other writers, and waits in memory.
_STEPS_PER_WRITE = 4000


class Bookmark(NamedTuple):
    """A row of `transcripts`."""

    folder: str = ""
    stamp: str = ""
    is_left_out: bool = False
    resume_at: int = 0
    resume_turn: str | None = None


class HistoryImport:
    def __init__(self, db: Database, client: str, placer: Placer, report: ImportReport) -> None:
        self._db, self._client, self._placer, self._report = db, client, placer, report
        self._reader = reader_of(client)
        self._waiting: list[tuple[Transcript, Reading]] = []
        self._oddities, self._redacted = Counter[str](), dict[str, None]()
        with db.read() as tx:
            rows = tx.select(transcripts, "path", "part", *Bookmark._fields, client=client)
        self._bookmarks = {(path, part): Bookmark(*rest) for path, part, *rest in rows}

    @property
    def is_first(self) -> bool:
        return not self._bookmarks

    def unread(self, found: Iterable[Transcript]) -> list[Transcript]:
        """Those with something new, in the order in which to read them."""
        unread = []
        for one in found:
            mark = self._bookmark(one)
            if mark.stamp != one.stamp or (
                mark.is_left_out and self._placer.wants(decoded(mark.folder))
            ):
                unread.append(one)
            else:
                self._oddities["left out"] += mark.is_left_out
                self._report.skipped["conversation"] += not mark.is_left_out
        return self._reader.oldest_first(unread)

    def run(self, unread: Sequence[Transcript], progress: Progress) -> None:
        stage, steps = f"Reading {CLIENT_TITLES[self._client]}", 0
        for done, transcript in enumerate(unread):
            progress(stage, done, len(unread))
            try:
                reading = self._read(transcript)
            except (OSError, StoreError) as error:
                self._report.refuse(transcript.path, getattr(error, "strerror", None) or str(error))
                continue
            self._waiting.append((transcript, reading))
            steps += sum(1 + len(turn.steps) for one in reading.conversations for turn in one.turns)
            if steps > _STEPS_PER_WRITE:
                steps = self._write()
        self._write()
        progress(stage, len(unread), len(unread))
        self._report.notices += [*self._notices(), *redaction_notices(tuple(self._redacted))]

    def _bookmark(self, transcript: Transcript) -> Bookmark:
        return self._bookmarks.get((encoded(transcript.path), transcript.part), Bookmark())

    def _read(self, transcript: Transcript) -> Reading:
        mark = self._bookmark(transcript)
        if mark.resume_at:
            reading = self._reader.read(transcript, mark.resume_at)
            for own in reading.conversations[:1]:
                if any(turn_id_of(self._client, one.key) == mark.resume_turn for one in own.turns):
                    own.folder = decoded(mark.folder)
                    return reading
        return self._reader.read(transcript, 0)

    def _write(self) -> int:
        """Store the waiting readings. Returns how many steps wait now."""
        placer, waiting, self._waiting = self._placer, self._waiting, []
        wanted = [
            one for _, read in waiting for one in read.conversations if placer.wants(one.folder)
        ]
        # Git is asked before the write begins. Of two checkouts with one name, one that is still
        # there comes first, and so keeps it.
        for draft in sorted(wanted, key=lambda one: not os.path.lexists(one.folder)):
            if draft.turns:
                # In doubt it was a project, whose conversations no other's agent should find.
                in_git = bool(draft.branch or draft.origin) or not self._reader.names_branches
                placer.writer(draft.folder, in_git, draft.origin)
        if waiting:
            with self._db.write() as tx:
                for transcript, reading in waiting:
                    self._save(tx, transcript, reading)
        return 0

    def _save(self, tx: Transaction, transcript: Transcript, reading: Reading) -> None:
        client, placer = self._client, self._placer
        own = reading.conversations[0] if reading.conversations else ConversationDraft("")
        mark = Bookmark(encoded(own.folder), transcript.stamp)
        if own.id and not placer.wants(own.folder):
            mark = mark._replace(is_left_out=True)
            self._oddities["left out"] += 1
        else:
            for draft in reading.conversations:
                if placer.wants(draft.folder):
                    allowed = [
                        one for one in draft.turns if not any(map(placer.excludes, one.folders))
                    ]
                    self._oddities["turn"] += len(draft.turns) - len(allowed)
                    writer = placer.writer(draft.folder) if draft.turns else placer.caller
                    ConversationWriter(tx, writer, client, self._report).save(
                        replace(draft, turns=allowed), transcript.changed_at
                    )
                    self._redacted |= dict.fromkeys(draft.redactor.kinds)
            self._oddities["broken"] += reading.broken
            if own.turns:
                resume_turn = turn_id_of(client, own.turns[-1].key)
                mark = mark._replace(resume_at=reading.resume_at, resume_turn=resume_turn)
        key = id_at(0, of=(client, transcript.path, transcript.part))
        tx.delete(transcripts, id=key)
        tx.insert(
            transcripts,
            id=key,
            client=client,
            path=encoded(transcript.path),
            part=transcript.part,
            conversation_id=session_id_of(client, own.id),
            **mark._asdict(),
        )

    def _notices(self) -> Iterator[str]:
        if count := self._oddities["broken"]:
            yield f"Passed over {plural(count, 'damaged line')}."
        if count := self._oddities["turn"]:
            yield f"Left out {plural(count, 'turn')} that worked in an excluded folder."
        if count := self._oddities["left out"]:
            only_in = self._placer.only_in
            where = f"outside {only_in}, or in" if only_in else "in"
            yield f"Left out {plural(count, 'conversation')} that ran {where} an excluded folder."
