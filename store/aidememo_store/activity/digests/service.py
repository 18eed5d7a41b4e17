"""`store.activity.digests`. Every context loads this module, so the rest loads on first use."""

from collections.abc import Generator
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from aidememo_store.activity.digests.background import BackgroundRefresher
from aidememo_store.base.caller import Caller, View
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import InvalidInput, Unavailable
from aidememo_store.base.ids import new_id
from aidememo_store.base.progress import Progress, unwatched
from aidememo_store.base.redaction import Redactor, redaction_notices
from aidememo_store.base.settings import Settings
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import REPLICA_SEQS_FROM
from aidememo_store.work.learning.learned_lines import is_look_due, learned_lines, note_look

if TYPE_CHECKING:
    from aidememo_store.activity.digests.calendar import Calendar
    from aidememo_store.activity.digests.history import DigestHistory
    from aidememo_store.activity.digests.values import (
        DigestStatus,
        EventReport,
        Pattern,
        RecordedEvent,
        Refreshed,
    )
    from aidememo_store.base.imported import ImportReport
    from aidememo_store.repo.workspaces.registry import Workspaces

_UNASKED_LOCK_WAIT_MS = 250


class Digests:
    def __init__(self, db: Database, settings: Settings) -> None:
        self._db = db
        self._settings = settings
        self._due: set[str | None] = set()
        self._refresher = BackgroundRefresher(self._refresh_unasked)

    @cached_property
    def workspaces(self) -> "Workspaces":
        from aidememo_store.repo.workspaces.registry import Workspaces

        return Workspaces(self._db)

    def learned(self, caller: Caller) -> list[str]:
        """The `[learned]` lines as they stand. A refresh follows, for the next call."""
        with self._db.read() as tx:
            lines, is_due = learned_lines(tx, caller.view), is_look_due(tx, caller.view)
        if is_due and not caller.read_only:
            self._due.add(caller.view.source_id)
            self._refresher.soon(caller.view)
        return lines

    def history(self, caller: Caller, *, refresh: bool = True) -> "DigestHistory":
        """Refresh, and return a reader. A failed or slow refresh only leaves a notice."""
        from aidememo_store.activity.digests.history import DigestHistory

        notices = self._refresher.now(caller.view) if refresh and not caller.read_only else []
        return DigestHistory(self._db, caller, self._calendar, notices)

    def status(self, caller: Caller) -> "DigestStatus":
        """Count the digests and patterns, without a refresh."""
        return self.history(caller, refresh=False).status(self._refresher.failure(caller.view))

    def refresh(self, caller: Caller, progress: Progress = unwatched) -> "Refreshed":
        """Bring the digests up to date. An unreadable repository raises once the rest is stored."""
        from aidememo_store.activity.digests.refreshing import refresh_steps
        from aidememo_store.activity.digests.values import Refreshed

        if caller.read_only or self._is_replica():
            raise InvalidInput("digests are not refreshed in a read-only workbench or a replica")
        done = Refreshed()
        for step in refresh_steps(self._db, caller.view, self._calendar):
            done = done.plus(step)
            progress("Digesting days", done.days, None)
        if done.errors:
            raise Unavailable(f"{'; '.join(done.errors)}. Everything else is refreshed")
        return done

    def record(
        self, caller: Caller, report: "EventReport", *, from_hook: bool = False
    ) -> "RecordedEvent":
        """Record a reported event. Only a hook on this machine may report a person's answer."""
        from aidememo_store.activity.digests import events, tables
        from aidememo_store.activity.digests.values import ANSWERS, RecordedEvent

        redactor, source_id = Redactor(), caller.source_id or ""
        origin = f"report:{redactor.name(report.key, 'key') or new_id()}"
        event = events.checked(report, origin, redactor, self._db.clock(), self._db.zone)
        event = event._replace(actor_id=caller.actor_id, source_id=source_id)
        if event.kind in ANSWERS and (caller.bound or not from_hook):
            raise InvalidInput(
                f"{event.kind} is a person's answer; a hook reports it with 'activity record'"
            )
        events.require_detail(event)
        with self._db.write() as tx:
            if is_new := bool(events.add_events(tx, source_id, [event])):
                tx.log(caller, ChangeKind.EVENT, ChangeAction.RECORD, tx.last_num(tables.events))
        self._refresher.soon(caller.view)
        return RecordedEvent(event, is_new, redaction_notices(redactor.kinds))

    def give_feedback(self, caller: Caller, pattern_id: str, accept: bool) -> "Pattern":
        """Accept or reject a pattern. Agents' next context reflects it."""
        from aidememo_store.activity.digests.patterns import add_answer, relearn

        caller.require_operator("a verdict on a pattern")
        history = self.history(caller, refresh=False)
        with self._db.write() as tx:
            pattern = history.pattern(pattern_id)
            action = ChangeAction.ACCEPT if accept else ChangeAction.REJECT
            tx.log(caller.in_source(pattern.source_id), ChangeKind.PATTERN, action)
            add_answer(tx, pattern, accept, caller.actor_id)
            relearn(tx, pattern.source_id, self._calendar)
            return history.pattern(pattern_id)

    def import_helix(self, caller: Caller, path: Path, dry_run: bool = False) -> "ImportReport":
        """Import Helix's data from a workspace or its `.aide` folder."""
        from aidememo_store.activity.digests.helix import import_helix

        report = import_helix(self._db, caller, path, self._calendar, dry_run)
        if not dry_run:
            try:
                self.refresh(caller)
            except Unavailable as error:
                report.notices.append(f"{error}.")
        return report

    def close(self) -> None:
        """Give a refresh that a read has asked for a moment to finish."""
        self._refresher.close()

    @cached_property
    def _calendar(self) -> "Calendar":
        from aidememo_store.activity.digests.calendar import Calendar

        return Calendar(self._settings.zone())

    def _is_replica(self) -> bool:
        with self._db.read() as tx:
            return tx.last_seq() >= REPLICA_SEQS_FROM

    def _refresh_unasked(self, view: View) -> Generator[object, None, None]:
        """Refresh on connections of its own, which give way at once if the store is locked."""
        from aidememo_store.activity.digests.refreshing import refresh_steps

        if self._db.exists and not self._is_replica():
            db = Database(self._db.location, self._db.clock, _UNASKED_LOCK_WAIT_MS)
            with closing(db):
                yield from refresh_steps(db, view, self._calendar)
                if view.source_id in self._due:
                    self._due.discard(view.source_id)
                    with db.write() as tx:
                        note_look(tx, view)
