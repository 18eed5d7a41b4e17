"""Finds sessions."""

import re

from aidememo_store.base.caller import Caller, View
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import NotFound
from aidememo_store.base.ids import SESSION_PREFIX, ULID_LENGTH, short_id
from aidememo_store.base.text import quoted
from aidememo_store.db.lookup import IdLookup
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.memory.turns.presence import may_see_turns


class _IdOrNameLookup(IdLookup):
    def num(self, tx: Transaction, view: View, reference: str, also_given: bool = True) -> int:
        try:
            return super().num(tx, view, reference, also_given)
        except NotFound:
            from aidememo_store.memory.sessions.names import session_named

            if num := session_named(tx, view, reference):
                return num
            if may_see_turns(tx, view) and (num := _of_conversation(tx, view, reference)):
                return num
        where = f" in source {quoted(view.source_id)}" if view.source_id else ""
        raise NotFound(f"no session {quoted(reference)}{where}")


def _of_conversation(tx: Transaction, view: View, reference: str) -> int | None:
    """The number of a conversation's session. A write gives it a row, which may then travel to
    other stores, and so has a title that says nothing. Until then it is the conversation's."""
    from aidememo_store.memory.turns.reading import find_conversation
    from aidememo_store.memory.turns.values import CLIENT_TITLES

    if (found := find_conversation(tx, view, reference)) is None:
        return None
    if (num := tx.lookup(sessions.c.num, id=found.id)) or not tx.writing:
        return num or found.num
    num = tx.log(Caller(found.source_id, found.client), ChangeKind.SESSION, ChangeAction.START)
    tx.insert(
        sessions,
        num=num,
        id=found.id,
        short_id=short_id(found.id),
        source_id=found.source_id or "",
        actor_id=found.client,
        title=f"{CLIENT_TITLES[found.client]} conversation …{short_id(found.id)}",
        created_at=found.started_at,
    )
    return num


SESSION_IDS = _IdOrNameLookup(sessions, "session", SESSION_PREFIX)

# AideMemo keeps sessions as entities, so its callers may name one wherever an entity goes.
names_a_session = re.compile(rf"{SESSION_PREFIX}[0-9A-Z]{{{ULID_LENGTH}}}", re.IGNORECASE).fullmatch


def session_home(tx: Transaction, view: View, session_id: str) -> tuple[int, str | None]:
    """A visible session's number and source."""
    num = SESSION_IDS.num(tx, view, session_id)
    return num, tx.lookup(sessions.c.source_id, num=num) or None
