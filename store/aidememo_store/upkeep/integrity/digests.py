"""The days, sightings, patterns and learned lines that are made from a source's events."""

from collections.abc import Sequence
from datetime import date

from sqlalchemy import Table, select, union

from aidememo_store.activity.digests.calendar import Calendar
from aidememo_store.activity.digests.days import encoded, make_day
from aidememo_store.activity.digests.digesting import advance, dates_after, is_behind
from aidememo_store.activity.digests.patterns import lines_to_learn
from aidememo_store.activity.digests.progress import load_progress, start_over
from aidememo_store.activity.digests.sightings import patterns_of, seen_in
from aidememo_store.activity.digests.tables import (
    DERIVED,
    days,
    digest_marks,
    kept_days,
    pattern_feedback,
    patterns,
    sightings,
)
from aidememo_store.db.transaction import Row, Transaction
from aidememo_store.work.learning.tables import learned


def misdigested(calendar: Calendar, tx: Transaction) -> list[str]:
    """The sources whose digests are wrong. What a refresh has yet to reach is no fault."""
    sources = union(*(select(table.c.source_id) for table in (*DERIVED, digest_marks)))
    return [source_id for source_id in tx.column(sources) if not _is_sound(tx, source_id, calendar)]


def digest_afresh(calendar: Calendar, tx: Transaction, sources: Sequence[str]) -> None:
    for source_id in sources:
        start_over(tx, source_id)
        while is_behind(tx, source_id, calendar):
            advance(tx, source_id, calendar)


def _is_sound(tx: Transaction, source_id: str, calendar: Calendar) -> bool:
    def rows(table: Table, *columns: str) -> set[Row]:
        return set(map(tuple, tx.select(table, *columns, source_id=source_id)))

    progress = load_progress(tx, source_id)
    if progress.seq > tx.last_seq():
        return False
    if (progress.zone, progress.kept_days) != (calendar.signature, len(rows(kept_days, "date"))):
        return True
    stored = tx.mapping(select(*days.c["date", "digest"]).filter_by(source_id=source_id))
    waiting = dates_after(tx, source_id, progress.event_num, calendar)
    waiting.update(key for key, is_stale in rows(days, "date", "stale") if is_stale)
    seen = rows(sightings, "date", "rule", "subject", "uses", "approvals")
    wanted: set[Row] = {(day, *use) for day, *use in seen if day in waiting}
    for key in (stored.keys() | dates_after(tx, source_id, 0, calendar)) - waiting:
        digest, shipped = make_day(tx, source_id, date.fromisoformat(key), calendar)
        if stored.get(key) != (encoded(digest) if digest.events else None):
            return False
        wanted.update((key, *what, *use) for what, use in seen_in(digest, shipped).items())
    subjects = {(rule, subject) for _, rule, subject, *_ in seen}
    holding = {(*row, holds) for *row, holds in rows(patterns, *patterns.c.keys()) if holds}
    if wanted != seen or holding != set(patterns_of(tx, source_id, subjects)):
        return False
    lines = rows(learned, "place", "line", "expires_at")
    # Feedback that has come since, or a line that has lapsed, changes which are chosen.
    has_lapsed = any(expires_at <= tx.now for *_, expires_at in lines)
    if has_lapsed or progress.feedback != len(rows(pattern_feedback, "num")):
        return True
    chosen = lines_to_learn(tx, source_id, calendar)
    return lines == {(row["place"], row["line"], row["expires_at"]) for row in chosen}
