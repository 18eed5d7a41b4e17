"""The agents that are listed: what each holds, how it connects, and what it would be told."""

import shlex
from dataclasses import replace
from typing import NamedTuple

from aidememo_mcp.budget import REPLY_BYTES, encode
from aidememo_mcp.connection import Connection
from aidememo_mcp.tools import recall
from aidememo_store.activity.calls.values import RecordedCall, SeenAgent
from aidememo_store.base.caller import Caller
from aidememo_store.upkeep.sources.values import OUTSIDE_GIT
from aidememo_store.work.handoffs.values import Handoff, HandoffStatus
from aidememo_tui.seat import Seat

PROGRAMS = "claude", "codex", "gemini"
_WITHOUT_A_BUDGET = "sdk", "cli"
_ERRORS_READ = 200


class ConnectedAgent(NamedTuple):
    actor_id: str | None
    source_id: str | None
    seen: SeenAgent | None = None
    """None for one that has made no call."""
    holds: tuple[Handoff, ...] = ()
    """The handoffs that it has accepted and not finished, the longest held first."""
    last_error: RecordedCall | None = None
    is_only_offered: bool = False

    @property
    def key(self) -> tuple[str | None, ...]:
        last = self.seen and self.seen.last
        return (self.actor_id, last.source_id, last.transport) if last else (self.actor_id,)

    @property
    def program(self) -> str | None:
        """The one that its name gives away."""
        return next((name for name in PROGRAMS if name in (self.actor_id or "").lower()), None)

    def command(self, seat: Seat, program: str) -> str:
        options = ["--target", program]
        if self.actor_id not in (None, program):
            options += ["--actor-id", str(self.actor_id)]
        # In the personal store, a stdio agent takes the source of the repository that it runs in.
        if not seat.store.is_personal:
            options += ["--store", str(seat.store.location)]
            options += ["--source-id", self.source_id] if self.source_id else []
        return shlex.join(["aidememo", "mcp-install", *options])

    def context(self, seat: Seat, topic: str, form: str) -> str:
        """What `aidememo_context` would return to it now."""
        unlimited = self.seen and self.seen.last.transport in _WITHOUT_A_BUDGET
        caller = Caller(self.source_id, self.actor_id)
        preview = Connection(seat.store, caller, None if unlimited else REPLY_BYTES, transport=None)
        reply = preview.call(recall.context, {"topic": topic.strip() or None, "format": form})
        return reply if isinstance(reply, str) else encode(reply)


def load_agents(seat: Seat, named: list[str]) -> list[ConnectedAgent]:
    """Those that have called, those that have only written or accepted, and those on offer."""
    calls, source_id = seat.store.activity.calls, _default_source(seat)
    handoffs = (card.handoff for card in seat.desk().everything)
    held = [one for one in handoffs if one.status == HandoffStatus.ACCEPTED and not one.held_by]
    held.sort(key=lambda handoff: handoff.accepted_at or 0)
    errors = calls.errors(seat.caller, _ERRORS_READ)

    def called(seen: SeenAgent) -> ConnectedAgent:
        last = seen.last
        its = (
            h for h in held if h.to_actor == last.actor_id and last.source_id in ("", h.source_id)
        )
        failed = (e for e in errors if (e.actor_id, e.source_id) == (last.actor_id, last.source_id))
        # The personal store refuses a call without a source, so what is copied has to name one.
        home = last.source_id or (source_id if seat.store.is_personal else None)
        return ConnectedAgent(last.actor_id, home, seen, tuple(its), next(failed, None))

    agents = list(map(called, calls.agents(seat.caller)))
    shown = {handoff.id for agent in agents for handoff in agent.holds}
    others = [handoff for handoff in held if handoff.id not in shown]
    wrote = (one.actor_id for one in reversed(calls.feed(seat.caller)) if one.who == one.actor_id)
    known = {None, seat.caller.actor_id, *(agent.actor_id for agent in agents)}
    active = [one.to_actor for one in others] + [name for name in wrote if name not in known]
    offered = [name for name in (*PROGRAMS, *named) if name not in known]
    for name in dict.fromkeys([*active, *offered]):
        holds = tuple(handoff for handoff in others if handoff.to_actor == name)
        agents.append(ConnectedAgent(name, source_id, None, holds, None, name not in active))
    return agents


def _default_source(seat: Seat) -> str | None:
    if seat.caller.source_id or seat.home_source not in (None, OUTSIDE_GIT):
        return seat.caller.source_id or seat.home_source
    lately = [entry.source_id for entry in reversed(seat.store.activity.calls.feed(seat.caller))]
    sources = (*lately, *seat.store.sources(replace(seat.caller, no_global=True)))
    return next((name for name in sources if name and name != OUTSIDE_GIT), seat.home_source)
