"""The one stream that every origin feeds."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import ClauseElement, ColumnElement, bindparam, case, func, select

from aidememo_store.activity.digests.tables import events
from aidememo_store.activity.digests.values import ANSWERS, COMMIT, Event, EventKind, EventReport
from aidememo_store.base import limits
from aidememo_store.base.caller import View
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.redaction import Redactor
from aidememo_store.base.text import quoted
from aidememo_store.base.times import DAY, SECOND, Zone, parse_time
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Row, Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.sessions.tables import sessions

_FILES = Event._fields.index("files")


def parse_kind(name: str) -> str:
    try:
        return EventKind(name.strip().lower().replace("-", "_")).value
    except ValueError:
        raise InvalidInput(f"unknown kind {quoted(name)}; use {', '.join(EventKind)}") from None


def checked(report: EventReport, origin: str, redactor: Redactor, now: int, zone: Zone) -> Event:
    at = now if report.at is None else parse_time(report.at, "at", now, zone)
    if not 0 <= at <= now + DAY:
        raise InvalidInput(f"at {quoted(str(report.at))} is before 1970 or in the future")
    limits.check_batch(len(report.files))
    limits.check_counts(files_count=report.files_count)
    files = list(dict.fromkeys(filter(None, (redactor.name(one, "file") for one in report.files))))
    return Event(
        origin,
        at,
        parse_kind(report.kind),
        message=redactor.brief(report.message, "message") or "",
        tool=redactor.name(report.tool, "tool") or "",
        intent=redactor.name(report.intent, "intent") or "",
        files=files,
        files_count=max(report.files_count or 0, len(files)),
    )


def require_detail(event: Event) -> None:
    if event.kind in (*ANSWERS, EventKind.ABORT):
        if not event.tool:
            raise InvalidInput(f"{event.kind} needs a tool")
    elif not (event.message or (event.kind == EventKind.SHIP_INTENT and event.intent)):
        raise InvalidInput(f"{event.kind} needs a message")


@prepared
def _known() -> ClauseElement:
    return select(events.c.origin).where(
        events.c.source_id == bindparam("source"), among(events.c.origin, "origins")
    )


def known_origins(tx: Transaction, source_id: str, origins: Iterable[str]) -> set[str]:
    return set(tx.column(_known(), source=source_id, origins=listed(origins)))


def unknown(tx: Transaction, source_id: str, found: Sequence[Event]) -> list[Event]:
    known = known_origins(tx, source_id, (event.origin for event in found))
    # Of two with one origin, the earlier counts.
    new = {event.origin: event for event in reversed(found) if event.origin not in known}
    return list(new.values())[::-1]


def add_events(tx: Transaction, source_id: str, found: Sequence[Event]) -> int:
    """Store the events that the source lacks. Returns how many were new."""
    if new := unknown(tx, source_id, found):
        columns: dict[str, Any] = dict(zip(Event._fields, zip(*new, strict=True), strict=True))
        columns |= {"source_id": source_id, "files": ["\n".join(event.files) for event in new]}
        first = tx.last_num(events) + 1
        tx.insert_many(events, num=range(first, first + len(new)), **columns)
    return len(new)


def _between() -> list[ColumnElement[bool]]:
    """The conditions for events in a span. A handoff whose work was committed is left out."""
    commit = events.alias()
    committed = select(commit.c.num).where(
        commit.c.source_id == events.c.source_id,
        # Git keeps whole seconds.
        commit.c.at > events.c.began_at - SECOND,
        commit.c.at <= events.c.at,
        commit.c.origin.like(f"{COMMIT}%"),
    )
    counts = events.c.began_at.is_(None) | ~committed.exists()
    return [events.c.at >= bindparam("start"), events.c.at < bindparam("end"), counts]


@prepared
def _in_order() -> ClauseElement:
    found = select(*events.c[Event._fields]).where(events.c.source_id == bindparam("source"))
    return found.where(*_between()).order_by(events.c.at, events.c.num)


@prepared
def _newest(view: View, of_kind: bool) -> ClauseElement:
    title = select(sessions.c.title).where(
        sessions.c.id == events.c.session_id, sessions.c.source_id == events.c.source_id
    )
    message = case(
        (events.c.message == "", func.coalesce(title.scalar_subquery(), "")),
        else_=events.c.message,
    )
    found = select(*(message if name == "message" else events.c[name] for name in Event._fields))
    found = found.where(visible(events, view), *_between())
    if of_kind:
        found = found.where(events.c.kind == bindparam("kind"))
    return found.order_by(events.c.at.desc(), events.c.num.desc()).limit(bindparam("limit", 0))


def events_between(tx: Transaction, source_id: str, start: int, end: int) -> list[Event]:
    return list(map(_event, tx.rows(_in_order(), source=source_id, start=start, end=end)))


def newest_events(
    tx: Transaction, view: View, start: int, end: int, kind: str | None, limit: int
) -> list[Event]:
    """The newest events in a span. One without a message shows its session's title."""
    statement = _newest(view, kind is not None)
    return list(map(_event, tx.rows(statement, start=start, end=end, kind=kind, limit=limit)))


def _event(row: Row) -> Event:
    files = row[_FILES].split("\n") if row[_FILES] else ()
    return Event._make((*row[:_FILES], files, *row[_FILES + 1 :]))
