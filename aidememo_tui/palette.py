"""The command palette. Its commands are the bindings, so the two cannot drift apart."""

import asyncio
from collections.abc import Callable
from functools import partial

from textual.binding import ActiveBinding
from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from aidememo_store.base.errors import StoreError
from aidememo_store.memory.facts.values import Fact
from aidememo_store.memory.sessions.values import Session
from aidememo_store.search.values import Match
from aidememo_store.work.handoffs.values import HandoffCard
from aidememo_tui import keys, look
from aidememo_tui.background import workbench
from aidememo_tui.dialogs.fact_view import open_fact
from aidememo_tui.dialogs.picker import closest
from aidememo_tui.messages import HandoffWanted, SessionWanted
from aidememo_tui.seat import Seat

_SHORTEST_QUERY = 3
_RECORDS, _SESSIONS = 6, 2000


class Commands(Provider):
    def _available(self) -> list[ActiveBinding]:
        by_action = {
            active.binding.action: active
            for active in reversed(self.screen.active_bindings.values())
            if active.enabled and active.binding.id in keys.DECLARED and not active.binding.system
        }
        by_action.pop("command_palette", None)
        return list(reversed(by_action.values()))

    def _entry(self, active: ActiveBinding) -> Content:
        binding = active.binding
        return Content.assemble(
            (f"{self.app.get_key_display(binding):>7}  ", look.KEY),
            binding.description.ljust(14),
            (binding.tooltip, f"not bold {look.MUTED}"),
        )

    def _run(self, active: ActiveBinding) -> Callable[[], object]:
        return partial(self.app.run_action, active.binding.action, active.node)

    async def discover(self) -> Hits:
        for active in self._available():
            yield DiscoveryHit(self._entry(active), self._run(active), active.binding.description)

    async def search(self, query: str) -> Hits:
        available = self._available()
        texts = [f"{active.binding.description} {active.binding.tooltip}" for active in available]
        for place, score in closest(query, texts):
            active = available[place]
            named = active.binding.description.casefold().startswith(query.casefold())
            weight = score if named else score * 0.9
            yield Hit(weight, self._entry(active), self._run(active), active.binding.description)


class Records(Provider):
    """Opens a session, a handoff or a fact by its name or id."""

    async def search(self, query: str) -> Hits:
        app = workbench(self.screen)
        if app.seat is None or len(query) < _SHORTEST_QUERY:
            return
        try:
            sessions, cards, facts = await asyncio.to_thread(_candidates, app.seat, query)
        except StoreError:
            return
        post = app.home.post_message
        named: list[tuple[str, str, str, Callable[[], object]]] = [
            *(("session", s.title, s.id, partial(post, SessionWanted(s.id))) for s in sessions),
            *(
                ("handoff", f"{h.title} → {h.to_actor}", h.id, partial(post, HandoffWanted(h.id)))
                for h in (card.handoff for card in cards)
            ),
        ]
        texts = [f"{title} {record_id}" for _, title, record_id, _ in named]
        found = [(named[place], score) for place, score in closest(query, texts)[:_RECORDS]]
        found += [
            (
                ("fact", fact.text, fact.id, partial(open_fact, app.home, fact.id)),
                0.75 - rank / 100,
            )
            for rank, fact in enumerate(facts)
        ]
        for (kind, title, record_id, run), score in found:
            entry = Content.assemble(
                (f"{kind:>7}  ", look.MUTED), look.line(title[:70], "not bold")
            )
            yield Hit(score * 0.85, entry, run, record_id)


def _candidates(seat: Seat, query: str) -> tuple[list[Session], list[HandoffCard], list[Fact]]:
    store, caller = seat.store, seat.caller
    hits = store.search.find(caller, query, limit=_RECORDS, keywords_only=True, typing=True).hits
    facts = [hit.fact for hit in hits if hit.match in (Match.ID, Match.EXACT)]
    return (
        store.sessions.recent(caller, _SESSIONS),
        store.work.people.desk(caller).everything,
        facts,
    )
