"""A replica that people work in: reads are local, and each step of a handoff goes to the server."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import httpx2

from aidememo_mcp.remote.client import HttpClient
from aidememo_mcp.remote.profiles import ServerProfile
from aidememo_mcp.remote.team_client import TeamClient
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, StoreError
from aidememo_store.base.progress import Progress
from aidememo_store.base.settings import Settings, home
from aidememo_store.store import Store
from aidememo_store.team.replica.values import LARGEST_PAGE
from aidememo_store.work.handoffs.desk import lay_out
from aidememo_store.work.handoffs.values import (
    Brief,
    Desk,
    Handoff,
    HandoffStatus,
    HandoffStep,
    Packet,
    StepResult,
)

# A person waits for each of these.
_TIMEOUT = httpx2.Timeout(10, connect=3)


def replica_of(profile: ServerProfile) -> Path:
    return home() / "replicas" / f"{profile.name}.sqlite"


class TeamReplica(Store):
    """A replica that keeps up with the steps taken through it. It opens without the server,
    unless it has never been pulled."""

    def __init__(self, profile: ServerProfile, settings: Settings) -> None:
        super().__init__(replica_of(profile), settings)
        self.remote = TeamClient(HttpClient(profile, _TIMEOUT))
        self._name, self.project_id = profile.name or "", profile.project_id or ""
        try:
            self.team.replica.require_for(self._name, self.project_id)
            self.actor_id = self.team.replica.begin(self._name, self.remote.client.get).actor_id
        except BaseException:
            self.close()
            raise

    def pull(self, progress: Progress) -> None:
        self.team.replica.pull(self._name, self.remote.client.get, LARGEST_PAGE, progress)

    def why_not(self, caller: Caller, handoff: Handoff, action: str) -> str:
        return self.remote.why_not(caller, handoff, action)

    def take(self, caller: Caller, handoff_ids: Sequence[str], step: HandoffStep) -> StepResult:
        with self._kept_current():
            return self.remote.take(caller, handoff_ids, step)

    def dispatch(self, caller: Caller, brief: Brief) -> Packet:
        """Send a session that is on the server."""
        if caller.read_only:
            raise InvalidInput("a read-only caller cannot send a handoff")
        packet = self.handoffs.preview(caller, brief)
        self.handoffs.check_sendable(packet.brief)
        with self._kept_current():
            sent = self.remote.dispatch(brief)
        return replace(packet, handoff=sent.handoff, notices=sent.receipt.notices)

    def desk(self, caller: Caller) -> Desk:
        """The desk of the token's actor, who covers no alias."""
        desk = self.work.people.desk(caller)
        listed = [self._as_held(card.handoff) for card in desk.everything]
        return lay_out(listed, self.actor_id, [], None, desk.now)

    def close(self) -> None:
        super().close()
        self.remote.client.close()

    @contextmanager
    def _kept_current(self) -> Iterator[None]:
        # This refuses a token that has since been bound to another actor.
        self.team.replica.catch_up(self._name, self.remote.client.get, LARGEST_PAGE)
        yield
        # The step is taken, and the next pull will show it.
        with suppress(StoreError):
            self.team.replica.catch_up(self._name, self.remote.client.get, LARGEST_PAGE)

    def _as_held(self, handoff: Handoff) -> Handoff:
        """Name the holder by the claim, since several people may have tokens for one actor."""
        actor = self.actor_id
        if handoff.status != HandoffStatus.ACCEPTED or handoff.to_actor != actor:
            return handoff
        other = f"another {actor}" if handoff.holder == actor else handoff.holder
        return replace(handoff, held_by=actor if self.remote.holds(handoff) else other)
