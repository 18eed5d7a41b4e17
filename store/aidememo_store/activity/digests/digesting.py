"""Brings one source's digests and patterns up to date, a short transaction at a time.

Like the embedder, it follows the change log and adds nothing to it.
"""

from contextlib import suppress
from datetime import date
from typing import Any

from sqlalchemy import ClauseElement, ColumnElement, Table, bindparam, func, select, true, update

from aidememo_store.activity.digests import origins
from aidememo_store.activity.digests.calendar import END_OF_TIME, SLOT, Calendar
from aidememo_store.activity.digests.days import encoded, make_day
from aidememo_store.activity.digests.events import add_events
from aidememo_store.activity.digests.patterns import relearn
from aidememo_store.activity.digests.progress import DigestProgress, load_progress, save_progress
from aidememo_store.activity.digests.sightings import Subject, recount, replace_sightings, seen_in
from aidememo_store.activity.digests.tables import (
    days,
    events,
    kept_days,
    pattern_feedback,
    patterns,
    sightings,
)
from aidememo_store.activity.digests.values import COMMIT, Refreshed
from aidememo_store.base.change_names import ChangeKind
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.times import SECOND
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.work.learning.tables import learned

_EVENTS_PER_STEP, _DAYS_PER_STEP = 4000, 200
# Changes that tell us nothing are read again each time, until there are this many.
_LONGEST_SILENCE = 5000


@prepared
def _counts() -> ClauseElement:
    def of(table: Table, what: ColumnElement[int], *where: ColumnElement[bool]) -> Any:
        own = table.c.source_id == bindparam("source")
        return select(what).where(own, *where).scalar_subquery()

    return select(
        func.coalesce(of(events, func.max(events.c.num)), 0),
        of(kept_days, func.count()),
        of(pattern_feedback, func.count()),
        of(days, func.count(), days.c.stale == true()),
        of(learned, func.count(), learned.c.expires_at <= bindparam("now")),
    )


def is_behind(tx: Transaction, source_id: str, calendar: Calendar) -> bool:
    progress = load_progress(tx, source_id)
    [counts] = tx.rows(_counts(), source=source_id, now=tx.now)
    return (
        tuple(counts) != (progress.event_num, progress.kept_days, progress.feedback, 0, 0)
        or progress.zone not in ("", calendar.signature)
        or tx.last_seq() - progress.seq > _LONGEST_SILENCE
        or bool(origins.changes_after(tx, source_id, progress.seq))
    )


def advance(tx: Transaction, source_id: str, calendar: Calendar) -> Refreshed:
    progress, added = _read_log(tx, source_id, load_progress(tx, source_id))
    [(event_num, kept, feedback, *_)] = tx.rows(_counts(), source=source_id, now=tx.now)
    stale = set()
    if (progress.zone, progress.kept_days) != (calendar.signature, kept):
        stale = _mark_all_stale(tx, source_id, calendar)
        progress = progress._replace(event_num=0, zone=calendar.signature, kept_days=kept)
    _mark_stale(tx, source_id, stale | dates_after(tx, source_id, progress.event_num, calendar))
    remade = _remake_stale(tx, source_id, calendar)
    relearn(tx, source_id, calendar)
    progress = progress._replace(event_num=event_num, feedback=feedback, refreshed_at=tx.now)
    save_progress(tx, source_id, progress)
    return Refreshed(added, remade)


def _read_log(
    tx: Transaction, source_id: str, progress: DigestProgress
) -> tuple[DigestProgress, int]:
    made = origins.changes_after(tx, source_id, progress.seq)
    moves = (change.seq for change in made if change.kind == ChangeKind.SOURCE)
    if (moved_seq := max(moves, default=0)) > progress.moved_seq:
        return _read_log(tx, source_id, DigestProgress(moved_seq=moved_seq, error=progress.error))
    seq = made[-1].seq if len(made) == origins.BATCH else tx.last_seq()
    return progress._replace(seq=seq), add_events(tx, source_id, origins.events_of(tx, made))


def _mark_all_stale(tx: Transaction, source_id: str, calendar: Calendar) -> set[str]:
    """Mark every digest stale; each answers until it is remade. Returns the kept days' dates."""
    tx.run(update(days).filter_by(source_id=source_id).values(stale=True))
    tx.delete(sightings, source_id=source_id)
    tx.run(update(patterns).filter_by(source_id=source_id).values(holds=False))
    dates = set()
    for text in tx.column(select(kept_days.c.date).filter_by(source_id=source_id)):
        with suppress(InvalidInput):
            dates.add(calendar.parse_day(text, "date", tx.now).isoformat())
    return dates


def dates_after(tx: Transaction, source_id: str, num: int, calendar: Calendar) -> set[str]:
    """The dates of the events after `num`, and of the handoffs that a new commit stands for."""
    own = events.c.source_id == source_id
    newer = select(events.c.at, events.c.origin.like(f"{COMMIT}%")).where(own, events.c.num > num)
    rows = tx.rows(newer)
    moments = [at for at, _ in rows]
    if commits := [at for at, is_commit in rows if is_commit and 0 <= at < END_OF_TIME]:
        around = events.c.at >= min(commits), events.c.began_at < max(commits) + SECOND
        moments += tx.column(select(events.c.at).where(own, *around))
    slots = {at - at % SLOT for at in moments if 0 <= at < END_OF_TIME}
    return {calendar.date_of(slot).isoformat() for slot in slots}


def _mark_stale(tx: Transaction, source_id: str, dates: set[str]) -> None:
    named = (days.c.source_id == source_id) & among(days.c.date, "dates")
    known = tx.column(select(days.c.date).where(named), dates=listed(dates))
    tx.run(update(days).where(named).values(stale=True), dates=listed(known))
    tx.insert_many(days, source_id=source_id, date=sorted(dates.difference(known)), stale=True)


def _remake_stale(tx: Transaction, source_id: str, calendar: Calendar) -> int:
    """Remake some stale days, the newest first as people ask for those. Returns how many."""
    stale = select(days.c.date).filter_by(source_id=source_id, stale=True)
    changed, remade, digested = set[Subject](), 0, 0
    for key in tx.column(stale.order_by(days.c.date.desc()).limit(_DAYS_PER_STEP)):
        digest, shipped = make_day(tx, source_id, date.fromisoformat(key), calendar)
        tx.delete(days, source_id=source_id, date=key)
        if digest.events:
            tx.insert(days, source_id=source_id, date=key, digest=encoded(digest), stale=False)
        changed |= replace_sightings(tx, source_id, key, seen_in(digest, shipped))
        remade, digested = remade + 1, digested + digest.events
        if digested >= _EVENTS_PER_STEP:
            break
    recount(tx, source_id, changed)
    return remade
