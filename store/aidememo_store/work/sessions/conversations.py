"""Shows agents' conversations as sessions, and their turns among a session's facts."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.base.caller import View
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.values import Occurrence
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.memory.sessions.values import Session, Thread, ThreadEntry
from aidememo_store.memory.turns.reading import (
    conversations_of,
    latest_turns,
    load_conversations,
    remembered,
)
from aidememo_store.memory.turns.tables import conversations
from aidememo_store.memory.turns.values import Conversation
from aidememo_store.memory.turns.wording import as_fact, whole_text
from aidememo_store.work.sessions.loading import load_sessions


@prepared
def _latest(view: View) -> ClauseElement:
    found = select(conversations.c.num).where(remembered(view), ~conversations.c.is_subagent)
    return found.order_by(conversations.c.active_at.desc()).limit(bindparam("limit", 0))


@prepared
def _subagents(view: View) -> ClauseElement:
    theirs = among(conversations.c.citation, "citations"), conversations.c.is_subagent
    found = select(conversations.c.num).where(*theirs, remembered(view, by_key=True))
    return found.order_by(conversations.c.started_at)


def as_sessions(tx: Transaction, view: View, nums: Sequence[int]) -> list[Session]:
    """The sessions of these conversations, with what has been written in them."""
    found = load_conversations(tx, nums)
    rows = tx.select_among(sessions.c.id, [one.id for one in found], "num")
    written = {one.id: one for one in load_sessions(tx, view, [num for (num,) in rows])}
    return [_as_session(one, written.get(one.id)) for one in found]


def with_conversations(tx: Transaction, view: View, found: Sequence[Session]) -> list[Session]:
    """These sessions, each with the title and the time of its conversation if it has one."""
    had = {one.id: one for one in conversations_of(tx, view, [one.id for one in found])}
    return [_as_session(had[one.id], one) if one.id in had else one for one in found]


def among_recent(tx: Transaction, view: View, found: list[Session], limit: int) -> list[Session]:
    """The latest of these sessions and of the conversations. Subagents get what room is left."""
    latest = as_sessions(tx, view, tx.column(_latest(view), limit=limit))
    every = {one.id: one for one in (*with_conversations(tx, view, found), *latest)}
    chosen = sorted(every.values(), key=lambda one: -one.active_at)[:limit]
    below = [one for one in subagents_of(tx, view, chosen) if one.id not in every]
    return [*chosen, *below][:limit]


def subagents_of(tx: Transaction, view: View, parents: Sequence[Session]) -> list[Session]:
    had = (one.conversation for one in parents if one.conversation)
    citations = listed(one.citation for one in had if not one.is_subagent)
    return as_sessions(tx, view, tx.column(_subagents(view), citations=citations))


def with_turns(
    tx: Transaction, view: View, thread: Thread, limit: int, longest: int | None = None
) -> Thread:
    """The latest of the thread's facts and of its conversation's turns."""
    if (conversation := thread.session.conversation) is None:
        return thread
    entries = [
        ThreadEntry(
            as_fact(turn, whole_text(turn, longest)),
            Occurrence(
                turn.num, turn.num, conversation.id, conversation.client, None, turn.at, None
            ),
        )
        for turn in latest_turns(tx, conversation.num, limit)
    ]
    every = sorted([*thread.entries, *entries], key=lambda entry: entry.occurrence.num)
    shown = every[max(len(every) - limit, 0) :]
    omitted = thread.omitted + len(thread.entries) + conversation.turn_count - len(shown)
    subagents = subagents_of(tx, view, [thread.session])
    return thread._replace(entries=shown, omitted=omitted, subagents=subagents)


def _as_session(conversation: Conversation, written: Session | None) -> Session:
    session = written or Session(
        num=conversation.num,
        id=conversation.id,
        source_id=conversation.source_id,
        actor_id=conversation.client,
        title="",
        source=None,
        parent_id=None,
        created_at=0,
        fact_count=0,
        active_at=0,
        closed=False,
    )
    return replace(
        session,
        title=conversation.title,
        source=conversation.citation,
        parent_id=conversation.parent_id,
        created_at=conversation.started_at,
        active_at=max(conversation.active_at, session.active_at if session.fact_count else 0),
        conversation=conversation,
    )
