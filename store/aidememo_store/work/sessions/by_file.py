"""Finds the sessions that had to do with a file."""

from sqlalchemy import select

from aidememo_store.base.caller import View
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.citing import citing
from aidememo_store.memory.facts.filters import Scope, condition
from aidememo_store.memory.facts.tables import facts, occurrences
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.memory.sessions.values import Session
from aidememo_store.memory.turns.reading import touching
from aidememo_store.work.sessions.conversations import as_sessions, with_conversations
from aidememo_store.work.sessions.loading import load_sessions


def sessions_touching(tx: Transaction, view: View, file: str) -> list[Session]:
    """The conversations that read or changed it, and the sessions with a fact that cites it; the
    most recently active first."""
    written_in = (
        select(sessions.c.num)
        .join(occurrences, occurrences.c.session_num == sessions.c.num)
        .join(facts, facts.c.num == occurrences.c.fact_num)
        .where(among(facts.c.num, "nums"), condition(Scope(view, current_only=False), by_key=True))
        .where(visible(sessions, view, by_key=True))
        .distinct()
    )
    nums = tx.column(written_in, nums=listed(citing(tx, view, [file])))
    found = with_conversations(tx, view, load_sessions(tx, view, nums))
    found += as_sessions(tx, view, sorted({*touching(tx, view, [file]).values()}))
    return sorted({one.id: one for one in found}.values(), key=lambda one: -one.active_at)
