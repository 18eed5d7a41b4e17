"""The agents that the Bridge screen lists: how each connects, and what it would be told."""

import shlex
from dataclasses import replace
from typing import NamedTuple

from aidememo_mcp.budget import REPLY_BYTES, encode
from aidememo_mcp.connection import Connection
from aidememo_mcp.tools import recall
from aidememo_store.activity.calls.values import SeenAgent
from aidememo_store.base.caller import Caller
from aidememo_store.upkeep.sources.values import OUTSIDE_GIT
from aidememo_tui.seat import Seat

PROGRAMS = "claude", "codex"
_WITHOUT_A_BUDGET = "sdk", "cli"


class ConnectedAgent(NamedTuple):
    actor_id: str | None
    source_id: str | None
    seen: SeenAgent | None = None
    """None for one that is only offered."""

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


def clients(seat: Seat, named: list[str]) -> list[ConnectedAgent]:
    """Recent agents, then those of the usual and the named ones that have not called yet."""
    source_id = _default_source(seat)
    # The personal store refuses a call without a source, so what is copied has to name one.
    fallback = source_id if seat.store.is_personal else None
    recent = [
        ConnectedAgent(agent.last.actor_id, agent.last.source_id or fallback, agent)
        for agent in seat.store.activity.calls.agents(seat.caller)
    ]
    known = {client.actor_id for client in recent}
    offered = (name for name in dict.fromkeys([*PROGRAMS, *named]) if name not in known)
    return recent + [ConnectedAgent(name, source_id) for name in offered]


def _default_source(seat: Seat) -> str | None:
    if seat.caller.source_id or seat.home_source not in (None, OUTSIDE_GIT):
        return seat.caller.source_id or seat.home_source
    lately = [entry.source_id for entry in reversed(seat.store.activity.calls.feed(seat.caller))]
    sources = (*lately, *seat.store.sources(replace(seat.caller, no_global=True)))
    return next((name for name in sources if name and name != OUTSIDE_GIT), seat.home_source)
