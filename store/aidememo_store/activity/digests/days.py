"""Makes one day's digest from its events, and reads digests back."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date

from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.activity.digests.calendar import Calendar
from aidememo_store.activity.digests.events import events_between
from aidememo_store.activity.digests.kept_days import read_day
from aidememo_store.activity.digests.tables import days, kept_days
from aidememo_store.activity.digests.values import (
    ANSWERS,
    COMMIT,
    COUNTERS,
    HELIX,
    HIGHLIGHTS,
    SHIPPED,
    Digest,
    Event,
    EventKind,
    ToolUse,
)
from aidememo_store.base.caller import View
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.ids import short_id
from aidememo_store.base.redaction import Redactor
from aidememo_store.base.text import one_line
from aidememo_store.db.statements import prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible

_MESSAGE_LENGTH = 200


def make_day(
    tx: Transaction, source_id: str, day: date, calendar: Calendar
) -> tuple[Digest, Counter[str]]:
    """Make a day's digest, and count how often each file was shipped on it."""
    start = calendar.start_of(day)
    found = events_between(tx, source_id, start, calendar.end_of(day))
    counted = _without_repeated_ships(found)
    digest = _summed(day.isoformat(), counted)
    if kept := tx.lookup(kept_days.c.digest, source_id=source_id, date=digest.key):
        digest.include(_rest_of(kept, digest, found, start))
    ships = (event for event in counted if event.kind == EventKind.SHIP)
    return digest, Counter(name for ship in ships for name in ship.files)


def _highlight(event: Event) -> str:
    subject = event.message.partition("\n")[0]
    if not subject and event.handoff_id:
        subject = f"handoff {short_id(event.handoff_id)}"
    return (SHIPPED + one_line(subject)[:_MESSAGE_LENGTH]).strip()


def _committed(found: Iterable[Event]) -> Counter[str]:
    return Counter(_highlight(event) for event in found if event.origin.startswith(COMMIT))


def _without_repeated_ships(found: Sequence[Event]) -> Sequence[Event]:
    """Drop the ships that Helix or an agent reported, if git has them as commits too."""
    reported = [e for e in found if e.kind == EventKind.SHIP and not e.origin.startswith(COMMIT)]
    committed, repeated = _committed(found if reported else ()), set()
    for event in reported if committed else ():
        if committed[highlight := _highlight(event)]:
            committed[highlight] -= 1
            repeated.add(event.origin)
    return [event for event in found if event.origin not in repeated]


def _summed(key: str, found: Sequence[Event]) -> Digest:
    kinds = Counter(event.kind for event in found)
    ships = [event for event in found if event.kind == EventKind.SHIP]
    digest = Digest(
        key,
        ships=len(ships),
        files_touched=sum(ship.files_count for ship in ships),
        approvals=kinds[EventKind.APPROVAL],
        rejections=kinds[EventKind.REJECTION],
        aborts=kinds[EventKind.ABORT],
        ship_intents=kinds[EventKind.SHIP_INTENT],
    )
    described = [ship for ship in ships if ship.message or ship.handoff_id]
    digest.timed_highlights = [(ship.at, _highlight(ship)) for ship in described[:HIGHLIGHTS]]
    for event in found:
        if event.tool and event.kind in ANSWERS:
            use = ToolUse(1, int(event.kind == EventKind.APPROVAL))
            digest.tools[event.tool] = digest.tools.get(event.tool, ToolUse()).plus(use)
    return digest


def _rest_of(kept: str, digest: Digest, found: Sequence[Event], start: int) -> Digest:
    """What a day that Helix digested holds beyond the events that we have of it."""
    from_helix = Counter(event.kind for event in found if event.origin.startswith(HELIX))
    if from_helix.keys() - {EventKind.SHIP_INTENT}:
        return Digest(digest.key)
    try:
        rest = read_day(digest.key, json.loads(kept), start, Redactor())
    except (InvalidInput, ValueError):
        # An export that was edited by hand must not stop every later refresh.
        return Digest(digest.key)
    rest.ship_intents = max(rest.ship_intents - from_helix[EventKind.SHIP_INTENT], 0)
    committed = _committed(found)
    if repeated := (committed & Counter(rest.highlights)).total():
        rest.ships = max(rest.ships - repeated, 0)
        rest.files_touched = max(rest.files_touched - digest.files_touched, 0)
        rest.timed_highlights = [one for one in rest.timed_highlights if one[1] not in committed]
    return rest


def encoded(digest: Digest) -> str:
    counts = [getattr(digest, name) for name in COUNTERS]
    return json.dumps([counts, digest.tools, digest.timed_highlights], ensure_ascii=False)


def _decoded(key: str, text: str) -> Digest:
    counts, tools, highlights = json.loads(text)
    digest = Digest(key, *counts)
    digest.tools = {tool: ToolUse(*use) for tool, use in tools.items()}
    digest.timed_highlights = list(map(tuple, highlights))
    return digest


@prepared
def _between(view: View) -> ClauseElement:
    return (
        select(days.c.date, days.c.digest)
        .where(visible(days, view), days.c.digest.is_not(None))
        .where(days.c.date >= bindparam("first"), days.c.date <= bindparam("last"))
        .order_by(days.c.date, days.c.source_id)
    )


@prepared
def _dates(view: View) -> ClauseElement:
    found = select(days.c.date).distinct().where(visible(days, view), days.c.digest.is_not(None))
    return found.order_by(days.c.date)


def digests_between(tx: Transaction, view: View, first: str, last: str) -> list[Digest]:
    """The days' digests, oldest first. A view of several sources gets their sum."""
    found: list[Digest] = []
    for key, text in tx.rows(_between(view), first=first, last=last):
        if found and found[-1].key == key:
            found[-1].include(_decoded(key, text))
        else:
            found.append(_decoded(key, text))
    return found


def active_dates(tx: Transaction, view: View) -> list[str]:
    return tx.column(_dates(view))
