"""`store.repo.notes.starts`: the commit and the modified paths that each session began with."""

import threading
from contextlib import suppress
from pathlib import Path

from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.base.caller import Caller, View
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import StoreError
from aidememo_store.base.git.checkout import is_checkout, top_of
from aidememo_store.db.database import Database
from aidememo_store.db.statements import prepared
from aidememo_store.db.visibility import visible
from aidememo_store.memory.sessions.values import Session
from aidememo_store.repo.notes import snapshots
from aidememo_store.repo.notes.locating import is_local
from aidememo_store.repo.notes.tables import session_starts
from aidememo_store.repo.notes.values import Snapshot
from aidememo_store.repo.workspaces.repos import find_repo
from aidememo_store.repo.workspaces.values import Where

# Long enough for the reply to leave, and far shorter than an agent takes to make its first edit.
_HEAD_START_SECONDS = 0.01


@prepared
def _of_session(view: View) -> ClauseElement:
    found = select(*session_starts.c[snapshots.COLUMNS]).where(visible(session_starts, view))
    return found.where(session_starts.c.session_id == bindparam("session"))


class SessionStarts:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._lock = threading.Lock()
        self._waiting: dict[Path, list[tuple[Caller, Session]]] = {}
        self._recorder: threading.Thread | None = None

    def record_soon(self, caller: Caller, session: Session, directory: Path | None) -> None:
        """Record the working tree in the background. A failure is passed over."""
        if caller.bound or directory is None or (worktree := top_of(directory)) is None:
            return
        with self._lock, suppress(RuntimeError):
            self._waiting.setdefault(worktree, []).append((caller, session))
            if self._recorder is None:
                recorder = threading.Timer(_HEAD_START_SECONDS, self._record_waiting)
                # The program must not end before it, whichever thread started it.
                recorder.daemon = False
                recorder.start()
                self._recorder = recorder

    def wait(self) -> None:
        if recorder := self._recorder:
            recorder.join()

    def place_of(
        self, caller: Caller, where: Where, session: Session
    ) -> tuple[Where, Snapshot | None]:
        """Where the session's work is, and its start if that was in the same repository."""
        self.wait()
        with self._db.read() as tx:
            row = tx.first(_of_session(caller.view), session=session.id)
        if (start := snapshots.from_columns(*row) if row else None) is None:
            return where, None
        is_there = is_checkout(start.worktree)
        if where.directory is None and is_local(caller, where) and is_there:
            where = where._replace(directory=start.worktree)
        repo = find_repo(self._db, caller.in_source(session.source_id), where)
        if repo is None or repo.worktree is None:
            return where, None
        if start.head:
            return where, start if snapshots.has_commit(repo.worktree, start.head) else None
        return where, start if start.worktree == repo.worktree else None

    def _record_waiting(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._recorder = None
                    return
                worktree, started = self._waiting.popitem()
            with suppress(StoreError):
                columns = snapshots.to_columns(snapshots.take_snapshot(worktree))
                with self._db.write() as tx:
                    for caller, session in started:
                        tx.log(
                            caller.in_source(session.source_id),
                            ChangeKind.REPO,
                            ChangeAction.START,
                        )
                        named = {"session_id": session.id, "source_id": session.source_id or ""}
                        tx.insert(session_starts, **named, **columns)
