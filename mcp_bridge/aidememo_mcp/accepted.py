"""The handoffs that one connection has accepted. Until it returns one, it writes there."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING

from aidememo_mcp.daemon.surroundings import surroundings
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.work.handoffs.values import Handoff, HandoffStatus

if TYPE_CHECKING:
    from aidememo_store.store import Store
    from aidememo_store.work.handoffs.claims import Claimant

_attempt = attrgetter("claim_id", "result_fact_id", "returned_at")
"""Changes when a handoff is returned as failed, or taken over."""


@dataclass(frozen=True)
class AcceptedState:
    handoffs: list[Handoff] = field(default_factory=list)
    finished: list[str] = field(default_factory=list)
    claims: dict[str, str | None] = field(default_factory=dict)


class AcceptedHandoffs:
    def __init__(self, store: "Store", outlives_a_call: bool) -> None:
        """Only a connection that outlives a call can hold a claim of its own."""
        self._store = store
        self._outlives_a_call = outlives_a_call
        self._handoffs: dict[str, Handoff] = {}
        self._remote: dict[str, Handoff] = {}
        self._finished: set[str] = set()

    @cached_property
    def claimant(self) -> "Claimant | None":
        from aidememo_store.work.handoffs.claims import Claimant

        if not self._outlives_a_call:
            return None
        served = surroundings.get()
        return Claimant(self._store.handoffs.claim_files, served.claim_locks if served else None)

    def state(self) -> AcceptedState:
        claimant = vars(self).get("claimant")
        claims = dict(claimant.claims) if claimant else {}
        return AcceptedState([*self._handoffs.values()], sorted(self._finished), claims)

    def restore(self, state: AcceptedState) -> None:
        """Go on where another daemon left off. It may have locked a claim that it never told of."""
        self._handoffs = {handoff.id: handoff for handoff in state.handoffs}
        self._finished = set(state.finished)
        if claimant := self.claimant:
            claimant.claims.update(state.claims)
            claimant.unlock_all_but([handoff.claim_id or "" for handoff in state.handoffs])

    def close(self) -> None:
        """Let other connections take over what is still open."""
        if claimant := vars(self).get("claimant"):
            claimant.unlock_all_but()

    def remember(self, handoff: Handoff) -> None:
        self._handoffs[handoff.id] = handoff
        self._finished.discard(handoff.id)

    def remember_remote(self, handoff: Handoff) -> None:
        """Remember a handoff that a server keeps, with its session and source in this store."""
        self._remote[handoff.id] = handoff
        self._finished.discard(handoff.id)

    @property
    def is_empty(self) -> bool:
        return not (self._handoffs or self._remote)

    def follow_renames(self, new_names: Mapping[str, str]) -> None:
        for held in (self._handoffs, self._remote):
            for handoff in [one for one in held.values() if one.source_id in new_names]:
                held[handoff.id] = replace(handoff, source_id=new_names[handoff.source_id or ""])

    def remote_claim(self, now: Handoff) -> str | None:
        """The claim with which this connection accepted it, if it did."""
        return self._remote[now.id].claim_id if now.id in self._remote else None

    def follow_remote(self, now: Handoff) -> None:
        """Finish a remote handoff if this sight of it shows that it is no longer ours."""
        is_ours = now.state == HandoffStatus.ACCEPTED and now.claim_id == self.remote_claim(now)
        if now.id in self._remote and not is_ours:
            self.finish(now)

    def finish(self, handoff: Handoff) -> None:
        """Stop writing to its session. Its claim is remembered, to refuse a late return."""
        self._finished.add(handoff.id)
        if self.claimant and (
            ours := self._handoffs.get(handoff.id) or self._remote.get(handoff.id)
        ):
            self.claimant.unlock(ours.claim_id)

    def as_accepted(self, handoff_id: str) -> Handoff | None:
        """The handoff as it was when this connection accepted it, if it did."""
        for source_id in {handoff.source_id for handoff in self._handoffs.values()}:
            with suppress(NotFound):
                return self._handoffs.get(
                    self._store.handoffs.get(Caller(source_id), handoff_id).id
                )
        return None

    def worker(
        self,
        caller: Caller,
        session_id: str | None,
        actor_id: str | None,
        source_id: str | None = None,
    ) -> Caller:
        """The caller, in the source, session and role of the handoff that it is working on,
        except for those that the call names."""
        caller = caller.naming(source_id)
        working = [
            h for h in self._still_open() if not source_id or h.source_id == caller.source_id
        ]
        here = [
            h
            for h in working
            if not session_id or self._session_in(h.source_id, session_id) == h.session_id
        ]
        if len(sessions := dict.fromkeys(handoff.session_id for handoff in here)) > 1:
            raise InvalidInput(
                f"several handoffs are open; name the session: {', '.join(sessions)}"
            )
        if here:
            caller = replace(caller, source_id=here[0].source_id, session_id=here[0].session_id)
        elif working and session_id and not self._session_in(caller.source_id, session_id):
            # Such as one that it started while working on the handoff.
            homes = (h.source_id for h in working if self._session_in(h.source_id, session_id))
            caller = replace(caller, source_id=next(homes, caller.source_id))
        if len(roles := {handoff.to_actor for handoff in here or working}) == 1:
            caller = replace(caller, actor_id=roles.pop())
        return caller.naming(actor_id=actor_id)

    def receivers(
        self, caller: Caller, actor_id: str | None, source_id: str | None
    ) -> list[Caller]:
        """The caller in each source and role in which it has a handoff open, except for those
        that the call names."""
        places = dict.fromkeys(
            replace(caller, source_id=handoff.source_id, actor_id=handoff.to_actor)
            for handoff in self._still_open()
            if not source_id or handoff.source_id == caller.source_id
        )
        return [receiver.naming(actor_id=actor_id) for receiver in places]

    def _session_in(self, source_id: str | None, reference: str) -> str | None:
        """The whole id of the session, if that source has it."""
        try:
            return self._store.sessions.get(Caller(source_id), reference).id
        except NotFound:
            return None

    def _still_open(self) -> list[Handoff]:
        """List the accepted handoffs that are still open.

        A worker does not know that its claim was released until its return is refused. Unless it
        has other work, it writes to the session until then, so that its findings are kept there.
        """
        still_open = [one for one in self._remote.values() if one.id not in self._finished]
        taken_away = []
        for then in list(self._handoffs.values()):
            if then.id in self._finished:
                continue
            try:
                now = self._store.handoffs.get(Caller(then.source_id), then.id)
            except NotFound:
                continue
            if now.offer_num != then.offer_num and now.judged_at == then.judged_at:
                taken_away.append(then)
            elif now.status == HandoffStatus.COMPLETED or now.offer_num != then.offer_num:
                self.finish(then)
            elif _attempt(now) == _attempt(then):
                still_open.append(now)
        return still_open or taken_away[-1:]
