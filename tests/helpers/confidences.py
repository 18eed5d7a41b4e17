"""A source in which one actor keeps something to itself, on work that it shares with another."""

from types import SimpleNamespace

from aidememo_store.base.caller import Caller
from aidememo_store.memory.facts.values import Edit
from aidememo_store.work.handoffs.values import Brief
from aidememo_store.work.learning.values import Ending
from tests.helpers import steps
from tests.helpers.support import add

OWNER, CONFIDANT, OUTSIDER = (Caller("shop", name) for name in ("claude", "gemini", "codex"))
# One for each place that holds a private fact's words. No probe has any of them.
CANARIES = "zanzibar quetzal marzipan obsidian tamarind halcyon vermilion labyrinth kumquat"
NEAR_MISSES = "zanzibor", "marzipam", "zanz"


def leaked(text):
    return [word for word in CANARIES.split() if word in text.lower()]


def keep_secrets(store):
    session = store.sessions.start_from_ticket(OWNER, "Redis is slow").session.id
    public = add(store, OWNER, "Redis took 2 hours", entities=["Redis"], session_id=session)
    sent = store.handoffs.dispatch(OWNER, Brief(session, "codex", "Check")).handoff.id
    asked = store.handoffs.dispatch(OUTSIDER, Brief(session, "claude", "Look")).handoff.id
    steps.accept(store, OWNER, asked)
    about = {"entities": ["Redis", "Marzipan"], "tags": ["obsidian"], "session_id": session}
    about |= {"source": "tamarind", "metadata": {"why": "halcyon"}, "kind": "gotcha"}
    text = "Redis took 2 hours and $40 at {}"
    private = add(store, OWNER, text.format("quetzal"), visibility="private", **about)
    store.facts.edit(OWNER, private, Edit(text.format("zanzibar"), title="Redis vermilion"))
    store.facts.pin(OWNER, private)
    shared = add(store, OWNER, text.format("zanzibar!"), shared_with=["gemini"], **about)
    old, binned = (add(store, OWNER, f"Redis {n} zanzibar", visibility="private") for n in "ab")
    store.facts.supersede(OWNER, old, public)
    store.facts.delete(OWNER, binned)
    store.graph.describe(OWNER, "Marzipan", summary="kumquat")
    store.graph.relate(OWNER, "Redis", "feeds", "Marzipan")
    store.work.runs.start(OWNER, "r1", session_id=session, facts_used=[private, public])
    store.work.runs.finish(OWNER, "r1", Ending("success"))
    store.work.votes.cast(OWNER, private, True, reason="labyrinth")
    steps.give_back(store, OWNER, asked, private, "succeeded", facts_used=[shared])
    store.activity.calls.record(OWNER, "cli", "search", "zanzibar", [private])
    store.activity.calls.flush()
    hidden = private, shared, old, binned
    return SimpleNamespace(session=session, public=public, sent=sent, asked=asked, hidden=hidden)
