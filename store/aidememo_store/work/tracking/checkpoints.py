"""`store.work.checkpoints`."""

from dataclasses import replace

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.ids import SESSION_PREFIX, id_at
from aidememo_store.base.limits import check_counts
from aidememo_store.base.redaction import Redactor, redaction_notices, safe_to_hash
from aidememo_store.base.text import plural, quoted
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.sessions.names import name_session
from aidememo_store.memory.sessions.reading import SESSION_IDS, names_a_session
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.memory.sessions.values import Session
from aidememo_store.work.sessions.service import Sessions
from aidememo_store.work.tracking.checkpoint_rows import (
    append_checkpoint,
    insert_checkpoint,
    load_checkpoint,
    load_history,
)
from aidememo_store.work.tracking.checkpoint_rules import advanced
from aidememo_store.work.tracking.feature_rows import load_page
from aidememo_store.work.tracking.summary import load_checklist
from aidememo_store.work.tracking.tables import checkpoints
from aidememo_store.work.tracking.values import (
    HISTORY_LENGTH,
    LISTED_FEATURES,
    Checklist,
    Checkpoint,
    CheckpointUpdate,
    ProgressChange,
    ProgressStatus,
    SavedProgress,
)

_FEATURES_NAMED = 5


class Checkpoints:
    """A session's progress. The session is given by its id or name, and None means the one that the
    caller is working in."""

    def __init__(self, db: Database, sessions: Sessions) -> None:
        self._db = db
        self._sessions = sessions

    def create(self, caller: Caller, name: str, change: ProgressChange) -> SavedProgress:
        """Start a session that answers to this name."""
        redactor = Redactor()
        with self._db.write() as tx:
            session = self._start(tx, caller, name)
            blank = Checkpoint(session.id, session.title)
            new = advanced(blank, change, redactor)
            new = append_checkpoint(tx, caller, ChangeAction.START, blank, new)
        return SavedProgress(session, new, True, redaction_notices(redactor.kinds))

    def update(
        self, caller: Caller, session_id: str | None, change: ProgressChange
    ) -> SavedProgress:
        redactor = Redactor()
        with self._db.write() as tx:
            session = self._sessions.get(caller, session_id)
            old = load_checkpoint(tx, session.id)
            new = advanced(old, change, redactor)
            if changed := new != old:
                if new.status is ProgressStatus.COMPLETED and old.status is not new.status:
                    _refuse_open_features(tx, session.id)
                action = ChangeAction.UPDATE if old.revision else ChangeAction.START
                new = append_checkpoint(tx, caller.in_source(session.source_id), action, old, new)
        return SavedProgress(session, new, changed, redaction_notices(redactor.kinds))

    def checklist(
        self, caller: Caller, session_id: str | None = None, limit: int = LISTED_FEATURES
    ) -> Checklist:
        """Its checkpoint, which is blank until the first update, and `limit` of its features."""
        check_counts(limit=limit)
        with self._db.read() as tx:
            return load_checklist(tx, self._sessions.get(caller, session_id).id, limit)

    def history(
        self, caller: Caller, session_id: str | None = None, limit: int = HISTORY_LENGTH
    ) -> list[CheckpointUpdate]:
        """The updates of a session's progress, newest first."""
        check_counts(limit=limit)
        with self._db.read() as tx:
            return load_history(tx, self._sessions.get(caller, session_id).id, limit)

    def restore_session(self, caller: Caller, name: str, *, origin: str, created_at: int) -> str:
        """For importers: the id of the named session that stands for another tool's, started
        unless it is here. `origin` is any text that identifies that one on every run."""
        # Not by its time, which a tool's features and its progress need not agree on.
        session_id = SESSION_PREFIX + id_at(0, of=(caller.source_id, origin))
        with self._db.write() as tx:
            if not tx.has(sessions, id=session_id):
                self._start(tx, caller, name, session_id, created_at)
        return session_id

    def restore(
        self, caller: Caller, session_id: str, state: ProgressChange, *, updated_at: int
    ) -> bool:
        """For importers: add a state as of its own time, so that later work here still wins.
        Returns whether it was new."""
        revision = id_at(updated_at, of=(session_id, safe_to_hash(state)))
        with self._db.write() as tx:
            if tx.has(checkpoints, id=revision):
                return False
            session = self._sessions.get(caller, session_id)
            blank = Checkpoint(session.id, revision=revision, updated_at=updated_at)
            new = advanced(blank, state, Redactor())
            insert_checkpoint(
                tx, caller.in_source(session.source_id), ChangeAction.IMPORT, None, new
            )
            return True

    def _start(
        self,
        tx: Transaction,
        caller: Caller,
        name: str,
        session_id: str | None = None,
        created_at: int | None = None,
    ) -> Session:
        if not (cleaned := Redactor().name(name, "name")):
            raise InvalidInput("name is blank")
        if cleaned != name.strip():
            raise InvalidInput("that name holds a credential; choose another")
        if names_a_session(cleaned):
            raise InvalidInput(f"{quoted(cleaned)} is a session's id; update its progress instead")
        try:
            SESSION_IDS.num(tx, replace(caller, all_sources=False).view, cleaned)
        except NotFound:
            started = self._sessions.start(
                caller, cleaned, session_id=session_id, created_at=created_at
            )
            name_session(tx, started.session, cleaned)
            return started.session
        raise InvalidInput(
            f"the session {quoted(cleaned)} exists; update it, or choose another name"
        )


def _refuse_open_features(tx: Transaction, session_id: str) -> None:
    page = load_page(tx, session_id, _FEATURES_NAMED)
    if count := page.total - page.complete:
        named = ", ".join(quoted(feature.id) for feature in page.features[:count])
        raise InvalidInput(
            f"progress cannot be completed with {plural(count, 'unverified feature')}: "
            f"{named}{', …' * (count > _FEATURES_NAMED)}"
        )
