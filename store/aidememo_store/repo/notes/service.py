"""`store.repo.notes`."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.git.running import Unreadable
from aidememo_store.base.limits import FACT_BYTES, LARGEST_COUNT, check_counts
from aidememo_store.base.redaction import Redactor, redaction_notices
from aidememo_store.base.text import as_typed, plural, quoted
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.sessions.values import Session
from aidememo_store.repo.notes import wording
from aidememo_store.repo.notes.locating import (
    NoteLocator,
    address_to_save,
    is_local,
    own_worktree,
    refuse_unknown_repo,
    split_name,
)
from aidememo_store.repo.notes.resuming import resume
from aidememo_store.repo.notes.rows import (
    NoteHistory,
    append,
    find_histories,
    history_at,
    latest,
    load,
)
from aidememo_store.repo.notes.snapshots import take_snapshot
from aidememo_store.repo.notes.starts import SessionStarts
from aidememo_store.repo.notes.tables import NoteAction
from aidememo_store.repo.notes.values import (
    ADVISED_BYTES,
    Note,
    NoteAddress,
    ResumedNote,
    SavedNote,
    Snapshot,
)
from aidememo_store.repo.workspaces.repos import find_repo
from aidememo_store.repo.workspaces.values import NO_REPO, Where
from aidememo_store.work.sessions.service import Sessions

if TYPE_CHECKING:
    from aidememo_store.repo.notes.folders import NoteFolders


def cleaned(text: str, redactor: Redactor) -> str:
    """Check and redact a note's text."""
    if not (text := redactor.text(as_typed(text), "the note", FACT_BYTES).strip()):
        raise InvalidInput("the note is blank")
    return text


class Notes:
    """Handoff notes. A `name` is a topic of the caller's repository, or `repo/topic`."""

    def __init__(self, db: Database, sessions: Sessions) -> None:
        self._db = db
        self._sessions = sessions
        self.starts = SessionStarts(db)

    @cached_property
    def folders(self) -> "NoteFolders":
        from aidememo_store.repo.notes.folders import NoteFolders

        return NoteFolders(self._db, self)

    def check_name(self, name: str) -> None:
        """Refuse a bad name, before anybody types a whole note under it."""
        if Redactor().name(name, "topic") != (name.strip() or None):
            raise InvalidInput("the topic looks like a credential; choose another")
        split_name(Where(), name)

    def save(
        self, caller: Caller, where: Where, name: str, text: str, session_id: str | None = None
    ) -> SavedNote:
        """Adds a version, unless the text and the working tree are as they were."""
        self.check_name(name)
        refuse_unknown_repo(self._db, caller, where, name)
        redactor, (where, topic) = Redactor(), split_name(where, name)
        text = cleaned(text, redactor)
        session = self._sessions.get(caller, session_id) if session_id else None
        address = address_to_save(self._db, caller, where, topic)
        snapshot, notices = self._snapshot(caller, where, address)
        session = session or self._session(caller, caller.session_id)
        linked = session.id if session and session.source_id == address.source_id else None
        if (session or caller.session_id) and not linked:
            notices.append("The session is not in the note's source, so it was not linked.")
        with self._db.write() as tx:
            history = history_at(tx, caller.view, address)
            was = latest(tx, history) if history.versions else None
            if changed := not was or (was.text, was.snapshot) != (text, snapshot):
                append(tx, caller, history, NoteAction.SAVE, text, snapshot, linked)
            elif history.removed:
                append(tx, caller, history, NoteAction.RESTORE, session_id=linked)
            elif linked not in (None, history.session_id):
                append(tx, caller, history, NoteAction.LINK, session_id=linked)
            note = latest(tx, history_at(tx, caller.view, address))
        if was and was.text != text and was.actor_id not in (None, note.actor_id):
            notices.append(
                f"The text by {quoted(was.actor_id or '')} stays as version {was.version}."
            )
        if (size := len(text.encode())) > ADVISED_BYTES:
            advice = f"One under {ADVISED_BYTES:,} is easier to take up: leave out diffs and logs."
            notices.insert(0, f"Saved, but the note is {size:,} bytes. {advice}")
        return SavedNote(note, changed, redaction_notices(redactor.kinds) + notices)

    def get(
        self,
        caller: Caller,
        where: Where,
        name: str,
        prev: bool = False,
        version: int | None = None,
    ) -> Note:
        """The latest version, the one before it, or the one with a number."""
        if prev and version is not None:
            raise InvalidInput("give either prev or version")
        address = self._find(caller, where, name).address
        with self._db.read() as tx:
            count = len((history := history_at(tx, caller.view, address)).versions)
            if not 1 <= (number := count - prev if version is None else version) <= count:
                wanted = "earlier version" if prev else f"version {number}"
                raise NotFound(f"{address.name} has no {wanted}: it has {plural(count, 'version')}")
            return load(tx, [(history, number)])[0]

    def history(self, caller: Caller, address: NoteAddress) -> list[Note]:
        """All versions of a note, oldest first. Empty once the note is purged."""
        with self._db.read() as tx:
            history = history_at(tx, caller.view, address)
            return load(tx, [(history, n + 1) for n in range(len(history.versions))])

    def newest(
        self, caller: Caller, where: Where | None, removed: bool = False, limit: int = LARGEST_COUNT
    ) -> list[Note]:
        """List notes, newest first; without `where`, of every repository. Removed ones are last."""
        check_counts(limit=limit)
        locator = None if where is None else NoteLocator(self._db, caller, where)
        with self._db.read() as tx:
            found = [
                history
                for history in find_histories(tx, caller.view)
                if history.versions and (removed or not history.removed)
                if locator is None or locator.holds(history.address)
            ]
            found.sort(key=lambda one: (not one.removed, one.versions[-1]), reverse=True)
            return load(tx, [(one, len(one.versions)) for one in found[:limit]])

    def resume(self, caller: Caller, where: Where, note: Note) -> ResumedNote:
        return resume(self._db, caller, where, note, self._session(caller, note.session_id))

    def template(self, caller: Caller, where: Where, session_id: str | None = None) -> str:
        """The sections, with `State:` as the session found the working tree."""
        session = self._sessions.get(caller, session_id) if session_id else None
        if session := session or self._session(caller, caller.session_id):
            with suppress(Unreadable):
                if start := self.starts.place_of(caller, where, session)[1]:
                    return wording.template(start, is_recorded=True)
        repo = find_repo(self._db, caller, where)
        address = NoteAddress(caller.source_id, repo.key if repo else NO_REPO, "")
        return wording.template(self._snapshot(caller, where, address)[0], is_recorded=False)

    def set_removed(self, caller: Caller, note: Note, removed: bool = True) -> Note:
        """Takes it off the list, or puts it back. It can be read either way."""
        with self._db.write() as tx:
            if (history := _existing(tx, caller, note)).removed != removed:
                append(tx, caller, history, NoteAction.REMOVE if removed else NoteAction.RESTORE)
        return replace(note, removed=removed)

    def session_of(self, caller: Caller, note: Note) -> Session:
        """The note's session. If it has none, one is started for it."""
        with self._db.write() as tx:
            history = _existing(tx, caller, note)
            if session := self._session(caller, history.session_id):
                return session
            # Not the note's own words: a purge of the note could not reach them there.
            title, writer = note.address.topic, caller.in_source(note.address.source_id)
            session = self._sessions.start(writer, title).session
            append(tx, caller, history, NoteAction.LINK, session_id=session.id)
            return session

    def purge(self, caller: Caller, where: Where, name: str) -> tuple[NoteAddress, list[str]]:
        """Erases every version, and the copies in handoffs. Also returns what it cannot reach."""
        from aidememo_store.repo.notes.purging import purge

        caller.require_operator("purging")
        address = self._find(caller, where, name, purged=True).address
        return address, purge(self._db, caller, address)

    def _find(self, caller: Caller, where: Where, name: str, purged: bool = False) -> NoteHistory:
        where, topic = split_name(where, name)
        locator = NoteLocator(self._db, caller, where)
        with self._db.read() as tx:
            found = find_histories(tx, caller.view, topic)
            if history := locator.choose(one for one in found if one.versions or purged):
                return history
            raise locator.not_found(topic, find_histories(tx, caller.view))

    def _snapshot(
        self, caller: Caller, where: Where, address: NoteAddress
    ) -> tuple[Snapshot | None, list[str]]:
        worktree = own_worktree(self._db, caller, where, address)
        try:
            return take_snapshot(worktree) if worktree else None, []
        except Unreadable as error:
            why = error if is_local(caller, where) else "git cannot read the workspace"
            return None, [f"Saved without a git snapshot: {why}."]

    def _session(self, caller: Caller, session_id: str | None) -> Session | None:
        with suppress(NotFound):
            return self._sessions.get(caller, session_id) if session_id else None
        return None


def _existing(tx: Transaction, caller: Caller, note: Note) -> NoteHistory:
    if not (history := history_at(tx, caller.view, note.address)).versions:
        raise NotFound(f"no note {quoted(note.address.name)}")
    return history
