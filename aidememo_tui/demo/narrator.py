"""Writes the demo's story as its actors would have."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from aidememo_mcp.budget import REPLY_BYTES
from aidememo_mcp.connection import Connection
from aidememo_mcp.tools.catalog import TOOLS
from aidememo_store.base.caller import Caller
from aidememo_store.base.settings import Settings
from aidememo_store.base.times import parse_duration
from aidememo_store.memory.facts.values import Draft
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief, HandoffStep
from aidememo_store.work.learning.values import Ending


class Narrator:
    """Keeps the clock and the session, so that the story reads as one."""

    def __init__(self, path: Path, now: int) -> None:
        self.now = self._time = now
        # Comparing by words alone keeps the start quick, and the same on every machine.
        self.store = Store(path, Settings({"search": {"model": "off"}}), clock=lambda: self._time)
        self.known: dict[str, str] = {}
        """The ids of the facts that later chapters rely on."""
        self.session = ""
        self.actor = Caller()

    def at(self, ago: str, source_id: str, actor_id: str) -> None:
        self._time = self.now - parse_duration(ago)
        self.actor = Caller(source_id, actor_id)

    def ticket(self, reference: str, title: str, body: str, continues: bool = False) -> None:
        parent_id = self.session if continues else None
        started = self.store.sessions.start_from_ticket(
            self.actor, title, body, reference, parent_id
        )
        self.session = started.session.id

    def fact(
        self, type_: str, text: str, about: str, tags: str = "", replaces: str = "", **more: Any
    ) -> str:
        self._time += parse_duration("2m")
        draft = Draft(text, type_, about.split(","), tags.split(), session_id=self.session)
        draft = replace(draft, **more)
        return self.store.facts.add(self.actor, draft, replaces).receipts[0].id

    def send(self, to_actor: str, focus: str, done_when: str, **options: Any) -> str:
        brief = Brief(self.session, to_actor, focus, done_when, **options)
        handoff = self.store.handoffs.dispatch(self.actor, brief).handoff
        assert handoff
        return handoff.id

    def look_up(self, tool: str, query: str) -> None:
        """As an agent on stdio would, so that Activity shows what it was told."""
        connection = Connection(self.store, self.actor, REPLY_BYTES, "stdio")
        connection.call(
            TOOLS[f"aidememo_{tool}"], {"query": query, "topic": query, "bm25_only": True}
        )
        self.store.activity.calls.flush()

    def take(self, handoff_id: str, step: HandoffStep) -> None:
        self.store.work.steps.take(self.actor, [handoff_id], step)

    def accept(self, handoff_id: str) -> None:
        self.take(handoff_id, HandoffStep("accept", claim_id=f"{self.actor.actor_id}-run"))

    def give_back(self, handoff_id: str, fact_id: str, outcome: str, *used: str) -> None:
        relied_on = [self.known[name] for name in used]
        step = HandoffStep("return", result_fact_id=fact_id, outcome=outcome, facts_used=relied_on)
        self.take(handoff_id, step)

    def run(self, name: str, task: str, *used: str, error: str | None = None) -> None:
        relied_on = [self.known[name] for name in used]
        self.store.work.runs.start(self.actor, name, task, self.session or None, relied_on)
        self._time += parse_duration("3m")
        self.store.work.runs.finish(
            self.actor, name, Ending("failure" if error else "success", error=error)
        )

    def vote(self, name: str, helpful: bool, reason: str) -> None:
        self.store.work.votes.cast(self.actor, self.known[name], helpful, reason=reason)
