"""A refresh: each workspace's new commits, then the log, digests and patterns of each source."""

import json
import time
from collections.abc import Iterator, Sequence

from sqlalchemy import ClauseElement, select, union

from aidememo_store.activity.digests import commits
from aidememo_store.activity.digests.calendar import Calendar
from aidememo_store.activity.digests.digesting import advance, is_behind
from aidememo_store.activity.digests.events import add_events
from aidememo_store.activity.digests.progress import load_progress, save_progress
from aidememo_store.activity.digests.tables import digest_marks, events, kept_days
from aidememo_store.activity.digests.values import Refreshed
from aidememo_store.base.caller import View
from aidememo_store.base.git.checkout import is_checkout
from aidememo_store.base.git.running import Unreadable
from aidememo_store.db.database import Database
from aidememo_store.db.statements import prepared
from aidememo_store.db.tables import actors
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.repo.workspaces.registry import workspaces_in
from aidememo_store.repo.workspaces.values import Workspace

# Writers that wait for SQLite's lock only look now and then.
_PAUSE_SECONDS = 0.02


@prepared
def _every_source() -> ClauseElement:
    tables = actors, sessions, events, kept_days, digest_marks
    return union(*(select(table.c.source_id).distinct() for table in tables))


def refresh_steps(db: Database, view: View, calendar: Calendar) -> Iterator[Refreshed]:
    """Refresh in steps. Each is stored before it is yielded, so the next refresh can go on."""
    found = workspaces_in(db, view)
    with db.read() as tx:
        sources = [view.source_id] if view.source_id else tx.column(_every_source())
    for source_id in sorted({*sources, *(one.source_id for one in found)}):
        own = [one for one in found if one.source_id == source_id]
        yield from _read_workspaces(db, source_id, own, calendar)
        yield from _digest(db, source_id, calendar)


def _digest(db: Database, source_id: str, calendar: Calendar) -> Iterator[Refreshed]:
    pause = 0.0
    while True:
        with db.read() as tx:
            if not is_behind(tx, source_id, calendar):
                return
        time.sleep(pause)
        with db.write() as tx:
            done = advance(tx, source_id, calendar)
        yield done
        pause = _PAUSE_SECONDS


def _read_workspaces(
    db: Database, source_id: str, workspaces: Sequence[Workspace], calendar: Calendar
) -> Iterator[Refreshed]:
    with db.read() as tx:
        progress = load_progress(tx, source_id)
    read, tips, errors = json.loads(progress.tips), {}, []
    for workspace in workspaces:
        name = str(workspace.path)
        tips[name] = read.get(name, [])
        try:
            now = commits.tips_of(workspace)
            if now == tips[name] or commits.is_replaced(workspace):
                continue
            for batch in commits.new_commits(db, workspace, now, tips[name]):
                with db.write() as tx:
                    added = add_events(tx, source_id, batch)
                yield Refreshed(added)
                yield from _digest(db, source_id, calendar)
            tips[name] = now
        except Unreadable as error:
            # Checkouts move and are thrown away, and nobody asked for this one to be read.
            if workspace.known_as != "checkout" or is_checkout(workspace.path):
                errors.append(str(error))
    trouble = "; ".join(errors) or None
    if (tips, trouble) != (read, progress.error):
        with db.write() as tx:
            progress = load_progress(tx, source_id)._replace(tips=json.dumps(tips), error=trouble)
            save_progress(tx, source_id, progress)
    yield Refreshed(errors=tuple(errors))
