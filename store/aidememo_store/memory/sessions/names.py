"""The names that sessions can be addressed by."""

from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.base.caller import View
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import one_line, quoted
from aidememo_store.db.statements import prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.sessions.tables import session_names, sessions
from aidememo_store.memory.sessions.values import Session

_CANDIDATES_NAMED = 3


@prepared
def _named(view: View) -> ClauseElement:
    return (
        select(sessions.c.num, sessions.c.id)
        .join_from(session_names, sessions, sessions.c.id == session_names.c.session_id)
        .where(session_names.c.folded == bindparam("folded"), visible(sessions, view, by_key=True))
        .order_by(sessions.c.num)
        .limit(_CANDIDATES_NAMED)
    )


def session_named(tx: Transaction, view: View, name: str) -> int | None:
    rows = tx.rows(_named(view), folded=_folded(name))
    if len(rows) > 1:
        examples = ", ".join(session_id for _, session_id in rows)
        raise InvalidInput(f"several sessions are named {quoted(name)}; give an id: {examples}")
    return next((num for num, _ in rows), None)


def name_session(tx: Transaction, session: Session, name: str) -> None:
    home = {"session_id": session.id, "source_id": session.source_id or ""}
    tx.insert(session_names, **home, name=name, folded=_folded(name))


def _folded(name: str) -> str:
    return one_line(name).casefold()
