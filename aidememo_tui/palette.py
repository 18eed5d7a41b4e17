"""The command palette. Its commands are the bindings, so the two cannot drift apart."""

import asyncio
from collections.abc import Callable
from functools import partial

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from aidememo_store.base.errors import StoreError
from aidememo_store.memory.facts.values import Fact
from aidememo_store.memory.sessions.values import Session
from aidememo_store.search.values import Match
from aidememo_store.work.handoffs.values import HandoffCard
from aidememo_tui import look
from aidememo_tui.actions import Action, actions_on
from aidememo_tui.background import workbench
from aidememo_tui.dialogs.action_menu import action_lines, best_matches
from aidememo_tui.dialogs.fact_view import open_fact
from aidememo_tui.dialogs.picker import closest
from aidememo_tui.messages import HandoffWanted, SessionWanted
from aidememo_tui.seat import Seat

_SHORTEST_QUERY = 3
_RECORDS, _SESSIONS = 6, 2000


class Commands(Provider):
    def _possible(self) -> list[Action]:
        return [a for a in actions_on(self.screen) if a.is_possible and a.id != "app.palette"]

    async def discover(self) -> Hits:
        possible = self._possible()
        for action, line in zip(possible, action_lines(possible), strict=True):
            yield DiscoveryHit(line, action.run, action.name)

    async def search(self, query: str) -> Hits:
        possible = self._possible()
        lines = action_lines(possible)
        for place, score in best_matches(query, possible):
            yield Hit(score, lines[place], possible[place].run, possible[place].name)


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
                (
                    "turn" if fact.turn else "fact",
                    fact.text,
                    fact.id,
                    partial(open_fact, app.home, fact.id),
                ),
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
