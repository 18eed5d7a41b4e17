"""The window of a session's facts that a canvas or a packet shows."""

from collections.abc import Callable

from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.base.caller import View
from aidememo_store.base.limits import check_counts
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.counts import select_total
from aidememo_store.memory.facts.filters import Scope, condition
from aidememo_store.memory.facts.reading import load_facts, select_occurrences
from aidememo_store.memory.facts.tables import facts, occurrences
from aidememo_store.memory.facts.values import Occurrence
from aidememo_store.memory.sessions.values import Session, Thread, ThreadEntry


@prepared
def _latest(scope: Scope) -> ClauseElement:
    """A session's facts, newest first, each by its last occurrence."""
    held, later = occurrences.c, occurrences.alias().c
    again = later.fact_num == held.fact_num, later.num > held.num
    repeated = select(later.num).where(*again, later.session_num + 0 == held.session_num)
    passing = select(facts.c.num).where(facts.c.num == held.fact_num, condition(scope, by_key=True))
    return (
        select(held.num, held.fact_num)
        .where(held.session_num == bindparam("session"), passing.exists(), ~repeated.exists())
        .order_by(held.num.desc())
        .limit(bindparam("limit", 0))
    )


@prepared
def _total(scope: Scope) -> ClauseElement:
    return select_total(scope, bindparam("session"))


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
    scope = Scope(view, current_only=not include_superseded)
    shown = tx.rows(_latest(scope), session=session.num, limit=limit)[::-1]
    rows = tx.rows(_occurrences(), session=session.num, nums=listed(num for num, _ in shown))
    loaded = load_facts(tx, [fact_num for _, fact_num in shown])
    entries = list(map(ThreadEntry, loaded, map(Occurrence._make, rows)))
    omitted = tx.value(_total(scope), session=session.num) - len(entries)
    return Thread(session, entries, omitted, tx.zone())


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
