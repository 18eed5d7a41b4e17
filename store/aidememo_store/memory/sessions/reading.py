"""Finds sessions."""

import re

from aidememo_store.base.caller import View
from aidememo_store.base.errors import NotFound
from aidememo_store.base.ids import SESSION_PREFIX, ULID_LENGTH
from aidememo_store.base.text import quoted
from aidememo_store.db.lookup import IdLookup
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.sessions.tables import sessions


class _IdOrNameLookup(IdLookup):
    def num(self, tx: Transaction, view: View, reference: str, also_given: bool = True) -> int:
        try:
            return super().num(tx, view, reference, also_given)
        except NotFound:
            from aidememo_store.memory.sessions.names import session_named

            if num := session_named(tx, view, reference):
                return num
        where = f" in source {quoted(view.source_id)}" if view.source_id else ""
        raise NotFound(f"no session {quoted(reference)}{where}")


SESSION_IDS = _IdOrNameLookup(sessions, "session", SESSION_PREFIX)

# AideMemo keeps sessions as entities, so its callers may name one wherever an entity goes.
names_a_session = re.compile(rf"{SESSION_PREFIX}[0-9A-Z]{{{ULID_LENGTH}}}", re.IGNORECASE).fullmatch


def session_home(tx: Transaction, view: View, session_id: str) -> tuple[int, str | None]:
    """A visible session's number and source."""
    num = SESSION_IDS.num(tx, view, session_id)
    return num, tx.lookup(sessions.c.source_id, num=num) or None
