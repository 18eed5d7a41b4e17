"""The sessions that one connection has started. A write that names none goes to the latest."""

from dataclasses import replace
from typing import TYPE_CHECKING

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import NotFound
from aidememo_store.memory.sessions.values import Session

if TYPE_CHECKING:
    from aidememo_store.store import Store


class ActiveSessions:
    def __init__(self, store: "Store") -> None:
        self._store = store
        self.by_source: dict[str | None, str] = {}
        """The latest started comes last."""

    def start(self, session: Session) -> None:
        self.by_source.pop(session.source_id, None)
        self.by_source[session.source_id] = session.id

    def in_active_session(self, caller: Caller) -> Caller:
        """The caller, in the latest session started in its source, unless that has been closed.
        A caller without a source takes the latest of all."""
        source_id = caller.source_id or next(reversed(self.by_source), None)
        if (session_id := self.by_source.get(source_id)) is None:
            return caller
        try:
            is_open = not self._store.sessions.get(caller, session_id).closed
        except NotFound:
            is_open = False
        return replace(caller, session_id=session_id) if is_open else caller
