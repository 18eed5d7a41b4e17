"""The window of a session's facts that a canvas or a packet shows."""

from collections.abc import Callable

from sqlalchemy import ClauseElement, bindparam, func, select

from aidememo_store.caller import View
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.filters import Scope, condition, resolve_filter
from aidememo_store.facts.reading import load_facts, select_occurrences
from aidememo_store.facts.tables import facts, occurrences
from aidememo_store.facts.values import FactFilter, Occurrence
from aidememo_store.limits import check_counts
from aidememo_store.sessions.values import Entry, Session, Thread


@prepared
def _members(scope: Scope) -> ClauseElement:
    latest = func.max(occurrences.c.num)
    return (
        select(latest, occurrences.c.fact_num)
        .join_from(occurrences, facts)
        .where(occurrences.c.session_num == bindparam("session"), condition(scope, by_key=True))
        .group_by(occurrences.c.fact_num)
        .order_by(latest)
    )


@prepared
def _occurrences() -> ClauseElement:
    return (
        select_occurrences()
        .where(occurrences.c.session_num == bindparam("session"), among(occurrences.c.num, "nums"))
        .order_by(occurrences.c.num)
    )


def load_thread(
    tx: Transaction, view: View, session: Session, limit: int, include_superseded: bool
) -> Thread:
    check_counts(limit=limit)
    scope = resolve_filter(tx, view, FactFilter(current_only=not include_superseded))
    members = tx.rows(_members(scope), session=session.num)
    shown = members[max(len(members) - limit, 0) :]
    rows = tx.rows(_occurrences(), session=session.num, nums=listed(row[0] for row in shown))
    loaded = load_facts(tx, [row[1] for row in shown])
    entries = list(map(Entry, loaded, map(Occurrence._make, rows)))
    return Thread(session, entries, len(members) - len(entries))


def fit_thread(
    thread: Thread, render: Callable[[Thread], str], max_bytes: int | None
) -> tuple[Thread, str]:
    """Render the thread, leaving out as many of its oldest facts as it takes to fit."""
    text = render(thread)
    while max_bytes and thread.entries and (size := len(text.encode())) > max_bytes:
        dropped = max(len(thread.entries) * (size - max_bytes) // size // 2, 1)
        thread = thread._replace(entries=thread.entries[dropped:], omitted=thread.omitted + dropped)
        text = render(thread)
    return thread, text
