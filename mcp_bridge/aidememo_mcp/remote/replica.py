"""A replica that people work in: reads are local, and each step of a handoff goes to the server."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import httpx2

from aidememo_mcp.remote.client import Client
from aidememo_mcp.remote.profiles import Profile
from aidememo_mcp.remote.team import Done, Team
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, StoreError
from aidememo_store.base.progress import Progress
from aidememo_store.base.settings import Settings, home
from aidememo_store.memory.facts.values import Draft
from aidememo_store.store import Store
from aidememo_store.team.remote.values import SharedFact
from aidememo_store.team.replica.values import LARGEST_PAGE
from aidememo_store.work.handoffs.desk import lay_out
from aidememo_store.work.handoffs.people import People
from aidememo_store.work.handoffs.service import Handoffs
from aidememo_store.work.handoffs.values import Brief, Desk, Handoff, Packet, Status

# A person waits for each of these.
_TIMEOUT = httpx2.Timeout(10, connect=3)


def replica_of(profile: Profile) -> Path:
    return home() / "replicas" / f"{profile.name}.sqlite"


class TeamStore(Store):
    """Opens without the server, unless it has never been pulled."""

    def __init__(self, profile: Profile, settings: Settings) -> None:
        super().__init__(replica_of(profile), settings)
        self.remote = Team(Client(profile, _TIMEOUT))
        self.handoffs = _TeamHandoffs(self)
        self.work.people = _TeamPeople(self)
        self._name, self.project_id = profile.name or "", profile.project_id or ""
        try:
            self.team.replica.require_for(self._name, self.project_id)
            self.actor_id = self.team.replica.begin(self._name, self.remote.client.get).actor_id
        except BaseException:
            self.close()
            raise

    def pull(self, progress: Progress) -> None:
        self.team.replica.pull(self._name, self.remote.client.get, LARGEST_PAGE, progress)

    def step(self, caller: Caller, command: Callable[[Team], Done]) -> Done:
        if caller.read_only:
            raise InvalidInput("this workbench is read-only")
        # This refuses a token that has since been bound to another actor.
        self._catch_up()
        done = command(self.remote)
        # The step is taken, and the next pull will show it.
        with suppress(StoreError):
            self._catch_up()
        return done

    def close(self) -> None:
        super().close()
        self.remote.client.close()

    def _catch_up(self) -> None:
        self.team.replica.catch_up(self._name, self.remote.client.get, LARGEST_PAGE)


class _TeamHandoffs(Handoffs):
    def __init__(self, store: TeamStore) -> None:
        super().__init__(store._db, store.facts, store.sessions, store.location, store.settings)
        self._step = store.step

    def dispatch(self, caller: Caller, brief: Brief, **options: Any) -> Packet:
        packet = self.preview(caller, brief, **options)
        if packet.brief.to_actor is None:
            raise InvalidInput("sending a handoff needs a recipient (to_actor)")
        done = self._step(caller, lambda team: team.dispatch(brief))
        return replace(packet, handoff=done.handoff, notices=done.receipt.notices)

    def judge(self, caller: Caller, *given: Any, **options: Any) -> Handoff:
        return self._step(caller, lambda team: team.judge(*given, **options)).handoff

    def send_back(self, caller: Caller, handoff_id: str) -> Handoff:
        return self._step(caller, lambda team: team.send_back(handoff_id)).handoff

    def answer(self, caller: Caller, handoff_id: str, text: str) -> Handoff:
        return self._step(caller, lambda team: team.answer(handoff_id, text)).handoff

    def cancel(
        self, caller: Caller, handoff_ids: Sequence[str], reason: str | None = None
    ) -> list[Handoff]:
        return _handoffs(self._step(caller, lambda team: team.cancel(handoff_ids, reason)))

    def release(
        self,
        caller: Caller,
        handoff_ids: Sequence[str],
        reason: str | None = None,
        claim_id: str | None = None,
    ) -> list[Handoff]:
        return _handoffs(self._step(caller, lambda team: team.release(handoff_ids, reason)))

    def reassign(
        self, caller: Caller, handoff_ids: Sequence[str], to_actor: str, reason: str | None = None
    ) -> tuple[list[Handoff], list[str]]:
        done = self._step(caller, lambda team: team.reassign(handoff_ids, to_actor, reason))
        return _handoffs(done), done.receipt.notices


class _TeamPeople(People):
    """The person is the token's actor, and covers no other."""

    def __init__(self, store: TeamStore) -> None:
        super().__init__(store._db, store.facts, store.handoffs)
        self._step, self._holds = store.step, store.remote.holds

    def desk(self, caller: Caller) -> Desk:
        actor, desk = caller.require_actor("a desk"), super().desk(caller)
        listed = [self._as_held(card.handoff, actor) for card in desk.everything]
        return lay_out(listed, actor, [], None, desk.now)

    def accept(self, caller: Caller, handoff_id: str, cover: bool = False) -> Handoff:
        return self._step(caller, lambda team: team.accept(handoff_id)).handoff

    def decline(self, caller: Caller, handoff_id: str, reason: str) -> Handoff:
        return self._step(caller, lambda team: team.decline(handoff_id, reason)).handoff

    def ask(self, caller: Caller, handoff_id: str, question: str) -> Handoff:
        return self._step(caller, lambda team: team.ask(handoff_id, question)).handoff

    def give_back(
        self,
        caller: Caller,
        handoff_id: str,
        result: Draft | str,
        outcome: str,
        facts_used: Sequence[str] = (),
    ) -> tuple[Handoff, list[str]]:
        if facts_used:
            raise InvalidInput("a replica takes no votes; return it without facts_used")
        sent = result if isinstance(result, str) else SharedFact(result.content, result.fact_type)
        done = self._step(caller, lambda team: team.give_back(handoff_id, sent, outcome))
        return done.handoff, done.receipt.notices

    def _as_held(self, handoff: Handoff, actor: str) -> Handoff:
        """Several people may have tokens for one actor. Only the claim tells them apart."""
        if handoff.status != Status.ACCEPTED or handoff.to_actor != actor:
            return handoff
        other = f"another {actor}" if handoff.holder == actor else handoff.holder
        return replace(handoff, held_by=actor if self._holds(handoff) else other)


def _handoffs(done: Done) -> list[Handoff]:
    return [record.handoff for record in done.records]
