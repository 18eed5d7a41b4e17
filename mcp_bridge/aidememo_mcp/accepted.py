"""The handoffs that one connection has accepted. Until it returns one, it writes there."""

from dataclasses import replace
from typing import TYPE_CHECKING

from aidememo_store.caller import Caller
from aidememo_store.errors import InvalidInput
from aidememo_store.handoffs.values import Handoff, Status

if TYPE_CHECKING:
    from aidememo_store.store import Store


class Accepted:
    def __init__(self, store: "Store") -> None:
        self._store = store
        self._handoffs: dict[str, Handoff] = {}

    def remember(self, handoff: Handoff) -> None:
        self._handoffs[handoff.id] = handoff

    def as_accepted(self, caller: Caller, handoff_id: str) -> Handoff | None:
        """The handoff as it was when this connection accepted it, if it did."""
        if not self._handoffs:
            return None
        return self._handoffs.get(self._store.handoffs.get(caller, handoff_id).id)

    def worker(self, caller: Caller, session_id: str | None, actor_id: str | None) -> Caller:
        """The caller, in the session and the role of the handoff that it is working on."""
        if not self._handoffs:
            return caller.naming(actor_id=actor_id)
        working = self._open()
        if session_id and working:
            named = self._store.sessions.get(caller, session_id).id
            working = [h for h in working if h.session_id == named] or working
        elif len({handoff.session_id for handoff in working}) > 1:
            sessions = ", ".join(handoff.session_id for handoff in working)
            raise InvalidInput(f"several handoffs are open; name the session: {sessions}")
        if len({handoff.to_actor for handoff in working}) == 1:
            caller = replace(caller, session_id=working[0].session_id, actor_id=working[0].to_actor)
        return caller.naming(actor_id=actor_id)

    def _open(self) -> list[Handoff]:
        """Asks the store, because a handoff can also be returned from a shell or the workbench."""
        still_open = []
        for then in list(self._handoffs.values()):
            now = self._store.handoffs.get(Caller(then.source_id), then.id)
            if now.status == Status.COMPLETED:
                self._handoffs.pop(then.id, None)
            elif (now.claim_id, now.result_fact_id) == (then.claim_id, then.result_fact_id):
                still_open.append(now)
        return still_open
