"""A team's handoffs, as one profile's actor. It needs no local store."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Self

from aidememo_mcp.parameters import read_arguments
from aidememo_mcp.remote import wire
from aidememo_mcp.remote.client import HttpClient, segment
from aidememo_mcp.remote.command_ids import claim_mark, kept_command_id
from aidememo_mcp.remote.profiles import ServerProfile
from aidememo_mcp.tool import Json
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.ids import HANDOFF_PREFIX, new_id
from aidememo_store.base.text import quoted
from aidememo_store.team.remote.values import (
    CommandReceipt,
    ProjectHandoff,
    SharedFact,
    SharedSession,
    digest,
)
from aidememo_store.work.handoffs import machine, steps
from aidememo_store.work.handoffs.desk import lay_out
from aidememo_store.work.handoffs.values import (
    Brief,
    Desk,
    Handoff,
    HandoffStatus,
    HandoffStep,
    StepResult,
)

_WITH_OUR_CLAIM = *wire.CLAIMED_STEPS, "decline"


@dataclass(frozen=True)
class CommandReply(StepResult):
    """A server's reply to a command: its receipt, and its handoffs as they are now."""

    receipt: CommandReceipt
    records: list[ProjectHandoff]

    @classmethod
    def of(cls, reply: Json) -> Self:
        records = list(map(wire.record_from, [reply, *wire.parsed(list[Json], reply, "others")]))
        receipt = wire.parsed(CommandReceipt, reply, "receipt")
        again = ["The server had already done this, so nothing changed."] * receipt.recovered
        return cls([one.handoff for one in records], receipt.notices + again, receipt, records)


class TeamClient:
    """Reads handoffs on a team's server and takes their steps there, as its token's actor.

    Every command is safe to run again after `Unreachable`, also from a new process. Claims belong
    to `holder` on this machine, so two machines that share a token cannot both hold a handoff.
    """

    def __init__(self, client: HttpClient, holder: str = "") -> None:
        self.client = client
        self.profile = client.profile
        self._holder = holder
        self.known_actor: str | None = None
        """The token's, once the server has said."""

    @classmethod
    def of(cls, profile: ServerProfile, holder: object = "") -> Self:
        return cls(HttpClient(profile), str(holder))

    @property
    def actor_id(self) -> str:
        if self.known_actor is None:
            self.known_actor = wire.parsed(str, self.client.get("/identity"), "actor_id")
        return self.known_actor

    def as_its_actor(self, caller: Caller) -> Caller:
        """Give the caller the token's actor, so that it is the same in its store and on the
        server."""
        if caller.actor_id not in (None, self.actor_id):
            raise InvalidInput(
                f"the token of profile '{self.profile.name}' is for {quoted(self.actor_id)}, "
                f"but the actor here is {quoted(caller.actor_id or '')}; unset AIDEMEMO_ACTOR_ID"
            )
        return caller.naming(actor_id=self.actor_id)

    def get(self, handoff_id: str) -> ProjectHandoff:
        return wire.record_from(self.client.get(f"/handoffs/{segment(handoff_id)}"))

    def box(self, box: str, **query: object) -> tuple[list[ProjectHandoff], int | None]:
        """A page of the inbox or the outbox, and the `before_seq` of the next."""
        reply = self.client.get("/handoffs", box=box, **query)
        found = wire.parsed(list[Json], reply, "assignments")
        return list(map(wire.record_from, found)), reply.get("next_before_seq")

    def desk(self) -> Desk:
        """The whole project's handoffs, in their lanes."""
        reply = self.client.get("/desk")
        actor_id, now = wire.parsed(str, reply, "actor_id"), wire.parsed(int, reply, "now")
        return lay_out(wire.parsed(list[Handoff], reply, "handoffs"), actor_id, [], None, now)

    def packet(self, handoff_id: str) -> tuple[str, SharedSession]:
        """Fetch a handoff's packet: its Markdown, and its session with the facts."""
        reply = self.client.get(f"/handoffs/{segment(handoff_id)}/packet")
        session = read_arguments(wire.SESSION, wire.parsed(Json, reply, "session"))
        return wire.parsed(str, reply, "content"), wire.session_from(session)

    def holds(self, handoff: Handoff) -> bool:
        """Whether its latest claim was made here."""
        return (handoff.claim_id or "").endswith(claim_mark(self._holder, handoff))

    def dispatch(self, brief: Brief) -> CommandReply:
        """Send a session that is already on the server."""
        payload = wire.brief_json(brief) | {"handoff_id": new_id(HANDOFF_PREFIX)}
        return self.deliver(payload | {"unless_open": True})

    def deliver(self, payload: Json) -> CommandReply:
        return CommandReply.of(self.client.post("/handoffs", digest(payload), payload))

    def why_not(self, caller: Caller, handoff: Handoff, action: str) -> str:
        step = steps.trial_step(action)
        if action in _WITH_OUR_CLAIM:
            step = replace(step, claim_id=self._claim(handoff, action))
        token = replace(caller, bound=True, operator=False, all_sources=False)
        return steps.refusal(
            handoff, machine.StepRequest(step, token, 0, machine.ClaimHolder.UNKNOWN)
        )

    def take(
        self,
        caller: Caller,
        handoff_ids: Sequence[str],
        step: HandoffStep,
        result: SharedFact | None = None,
    ) -> CommandReply:
        """Take a step on the server. A return may upload a `result` from the member's own store."""
        if caller.read_only:
            raise InvalidInput("a read-only caller cannot change a handoff")
        if step.facts_used:
            raise InvalidInput("a team's server takes no votes; return it without facts_used")
        if step.result:
            result = SharedFact(step.result.content, step.result.fact_type)
        first, *others = handoff_ids
        if step.action in _WITH_OUR_CLAIM:
            handoff = self.get(first).handoff
            claim_id = step.claim_id or self._claim(handoff, step.action)
            first, step = handoff.id, replace(step, claim_id=claim_id)
        path = f"/handoffs/{segment(first)}/{step.action}"
        payload = {name: getattr(step, name) for name in wire.STEP}
        payload |= {"others": others, "result": result and asdict(result)}
        if step.action in wire.CLAIMED_STEPS:
            # Its claim makes a repeat recognisable, but every heartbeat is a new one.
            command_id = new_id() if step.action == "heartbeat" else digest(path, payload)
            return CommandReply.of(self.client.post(path, command_id, payload))
        # One may mean a step such as an answer twice, so its words cannot be its id.
        with kept_command_id(self.profile.name, path, payload) as command_id:
            return CommandReply.of(self.client.post(path, command_id, payload))

    def require_held(self, handoff: Handoff, claim_id: str | None) -> None:
        """Refuse a handoff that is not ours. Our claim may have returned it already."""
        claim_id = claim_id or self._claim(handoff, "return")
        if claim_id != handoff.claim_id:
            machine.require_held(handoff, claim_id)

    def _claim(self, handoff: Handoff, action: str) -> str | None:
        """The claim made here, or else a new one. Accepting after a failure is a new attempt."""
        is_retry = action == "accept" and handoff.state != HandoffStatus.ACCEPTED
        if self.holds(handoff) and not is_retry:
            return handoff.claim_id
        return f"claim-{handoff.attempt_count + 1}-{claim_mark(self._holder, handoff)}"
