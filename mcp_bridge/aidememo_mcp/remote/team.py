"""A team's handoffs, as one profile's actor. It needs no local store."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple, Self

from aidememo_mcp.parameters import read_arguments
from aidememo_mcp.remote import wire
from aidememo_mcp.remote.client import Client, segment
from aidememo_mcp.remote.command_ids import claim_mark, kept_command_id
from aidememo_mcp.remote.profiles import Profile
from aidememo_mcp.tool import Json
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.ids import HANDOFF_PREFIX, new_id
from aidememo_store.base.text import quoted
from aidememo_store.team.remote.values import Receipt, Record, SharedFact, SharedSession, digest
from aidememo_store.work.handoffs import machine
from aidememo_store.work.handoffs.desk import lay_out
from aidememo_store.work.handoffs.values import Brief, Desk, Handoff, Status, Step


class Done(NamedTuple):
    """A command's receipt, and its handoffs as they are now."""

    receipt: Receipt
    records: list[Record]

    @property
    def handoff(self) -> Handoff:
        return self.records[0].handoff

    @property
    def notices(self) -> list[str]:
        again = ["The server had already done this, so nothing changed."]
        return self.receipt.notices + (again if self.receipt.recovered else [])

    @classmethod
    def of(cls, reply: Json) -> "Done":
        found = [reply, *wire.parsed(list[Json], reply, "others")]
        return cls(wire.parsed(Receipt, reply, "receipt"), list(map(wire.record_from, found)))


class Team:
    """Every command is safe to run again after `Unreachable`, also from a new process.

    Claims belong to `holder` on this machine, so two machines that share a token cannot both
    hold a handoff.
    """

    def __init__(self, client: Client, holder: str = "") -> None:
        self.client = client
        self.profile = client.profile
        self._holder = holder
        self.known_actor: str | None = None
        """The token's, once the server has said."""

    @classmethod
    def of(cls, profile: Profile, holder: object = "") -> Self:
        return cls(Client(profile), str(holder))

    @property
    def actor_id(self) -> str:
        if self.known_actor is None:
            self.known_actor = wire.parsed(str, self.client.get("/identity"), "actor_id")
        return self.known_actor

    def as_its_actor(self, caller: Caller) -> Caller:
        """So that an agent is the same actor in its own store and on the server."""
        if caller.actor_id not in (None, self.actor_id):
            raise InvalidInput(
                f"the token of profile '{self.profile.name}' is for {quoted(self.actor_id)}, "
                f"but the actor here is {quoted(caller.actor_id or '')}; unset AIDEMEMO_ACTOR_ID"
            )
        return caller.naming(actor_id=self.actor_id)

    def get(self, handoff_id: str) -> Record:
        return wire.record_from(self.client.get(f"/handoffs/{segment(handoff_id)}"))

    def box(self, box: str, **query: object) -> tuple[list[Record], int | None]:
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
        """Its Markdown, and its session with the facts."""
        reply = self.client.get(f"/handoffs/{segment(handoff_id)}/packet")
        session = read_arguments(wire.SESSION, wire.parsed(Json, reply, "session"))
        return wire.parsed(str, reply, "content"), wire.session_from(session)

    def holds(self, handoff: Handoff) -> bool:
        """Whether its latest claim was made here."""
        return (handoff.claim_id or "").endswith(claim_mark(self._holder, handoff))

    def claim_on(self, handoff: Handoff) -> str:
        """Our claim; if we have none, the one that accepting would make."""
        return handoff.claim_id or "" if self.holds(handoff) else self._next_claim(handoff)

    def dispatch(self, brief: Brief) -> Done:
        """Send a session that is already on the server."""
        payload = wire.brief_json(brief) | {"handoff_id": new_id(HANDOFF_PREFIX)}
        return self.deliver(payload | {"unless_open": True})

    def deliver(self, payload: Json) -> Done:
        return Done.of(self.client.post("/handoffs", digest(payload), payload))

    def accept(self, handoff_id: str) -> Done:
        """Accepting again changes nothing, except that after a failure it is a new attempt."""
        handoff = self.get(handoff_id).handoff
        is_held = handoff.state == Status.ACCEPTED
        claim_id = self.claim_on(handoff) if is_held else self._next_claim(handoff)
        return self._post(handoff.id, "accept", {"claim_id": claim_id})

    def heartbeat(self, handoff_id: str, claim_id: str | None = None) -> Done:
        handoff, claim_id = self.held(handoff_id, claim_id)
        return self._post(handoff.id, "heartbeat", {"claim_id": claim_id}, new_id())

    def give_back(
        self, handoff_id: str, result: SharedFact | str, outcome: str, claim_id: str | None = None
    ) -> Done:
        """With a new fact, or the id of one that is on the server. All or nothing."""
        handoff, claim_id = self.held(handoff_id, claim_id)
        given = (
            {"result_fact_id": result} if isinstance(result, str) else {"result": asdict(result)}
        )
        return self._post(handoff.id, "return", {"claim_id": claim_id, "outcome": outcome, **given})

    def held(self, handoff_id: str, claim_id: str | None = None) -> tuple[Handoff, str]:
        """The handoff and our claim, which may have been used to return it already."""
        handoff = self.get(handoff_id).handoff
        claim_id = claim_id or self.claim_on(handoff)
        if claim_id != handoff.claim_id:
            machine.require_held(handoff, claim_id)
        return handoff, claim_id

    def decline(self, handoff_id: str, reason: str, claim_id: str | None = None) -> Done:
        handoff = self.get(handoff_id).handoff
        step = Step("decline", reason, claim_id or self.claim_on(handoff))
        return self.perform([handoff.id], step)

    def ask(self, handoff_id: str, question: str) -> Done:
        return self.perform([handoff_id], Step("ask", question))

    def answer(self, handoff_id: str, text: str) -> Done:
        return self.perform([handoff_id], Step("answer", text))

    def judge(
        self,
        handoff_id: str,
        approved: bool,
        reason: str | None = None,
        *,
        send_back: bool = False,
        result_fact_id: str | None = None,
        result_revision: int | None = None,
    ) -> Done:
        action = "approve" if approved else "reject"
        step = Step(
            action,
            reason,
            result_fact_id=result_fact_id,
            send_back=send_back,
            result_revision=result_revision,
        )
        return self.perform([handoff_id], step)

    def send_back(self, handoff_id: str) -> Done:
        return self.perform([handoff_id], Step("send-back"))

    def cancel(self, handoff_ids: Sequence[str], reason: str | None = None) -> Done:
        return self.perform(handoff_ids, Step("cancel", reason))

    def release(self, handoff_ids: Sequence[str], reason: str | None = None) -> Done:
        return self.perform(handoff_ids, Step("release", reason))

    def reassign(
        self, handoff_ids: Sequence[str], to_actor: str, reason: str | None = None
    ) -> Done:
        return self.perform(handoff_ids, Step("reassign", reason, to_actor=to_actor))

    def perform(self, handoff_ids: Sequence[str], step: Step) -> Done:
        """A step that one may mean twice, such as an answer, so its words cannot be its id."""
        first, *others = handoff_ids
        payload = asdict(step) | {"others": others}
        with kept_command_id(self.profile.name, first, payload) as command_id:
            return self._post(first, step.action, payload, command_id)

    def _next_claim(self, handoff: Handoff) -> str:
        return f"claim-{handoff.attempt_count + 1}-{claim_mark(self._holder, handoff)}"

    def _post(
        self, handoff_id: str, action: str, payload: Json, command_id: str | None = None
    ) -> Done:
        path = f"/handoffs/{segment(handoff_id)}/{action}"
        return Done.of(self.client.post(path, command_id or digest(path, payload), payload))
