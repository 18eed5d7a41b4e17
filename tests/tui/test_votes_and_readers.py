"""Votes, badges, readers and runs in the workbench."""

from dataclasses import replace

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.memory.facts.values import Draft
from aidememo_store.work.handoffs.values import Brief
from aidememo_store.work.learning.values import Ending
from aidememo_store.work.tracking.values import FeatureChange
from tests.helpers import steps
from tests.helpers.support import add
from tests.tui.driving import NARROW, at_the_workbench, setup_for

CLAUDE, ELSEWHERE = Caller("shop", "claude"), Caller("ledger", "claude")


def texts(store, caller):
    return sorted(fact.text for fact in store.facts.newest(caller))


def votes(store, caller):
    return [(fact.helpful, fact.harmful) for fact in store.facts.newest(caller)]


async def test_marked_facts_are_voted_on_and_the_other_key_changes_the_vote(store, agent):
    for text in ("Third pool", "Second pool", "First pool"):
        add(store, agent, text)
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("3", "space", "space", "plus")
        await alice.sees("▲1 First pool", "note       Third pool", "proven at +0.50")
        await alice.press("minus")
        assert votes(store, agent) == [(0, 1), (0, 1), (0, 0)]
        alice.app.clear_notifications()
        await alice.press("escape", "slash")
        await alice.type("first")
        await alice.sees("▼1 First pool", "votes and decay -")
        await alice.press("enter", "enter")
        await alice.sees("flagged at -0.50", "▼ harmful by alice")
        await alice.press("0", "enter")
    assert votes(store, agent) == [(0, 0), (0, 1), (0, 0)]


@pytest.mark.slow
async def test_a_private_capsule_is_edited_shared_published_and_taken_back(store, agent):
    about = {"kind": "gotcha", "user_id": "ann", "metadata": {"ticket": "[/bold]"}}
    add(store, agent, "End it with a dot", title="Slow DNS", visibility="private", **about)
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("3")
        await alice.sees("[private] Slow DNS: End it with a dot")
        await alice.press("enter")
        await alice.sees("only codex", "gotcha", "ann", '{"ticket": "[/bold]"}')
        await alice.press("e", "shift+tab", "end", "!", "enter", "P", "enter")
        await alice.type("claude")
        await alice.press("enter")
        await alice.sees("Read by       only claude, codex")
        assert texts(store, CLAUDE) == ["Slow DNS!: End it with a dot"]
        await alice.press("P", "down", "down", "enter")
        await alice.sees("Every agent of every source", "User: ann")
        assert texts(store, ELSEWHERE) == []
        await alice.press("enter", "e", "!", "ctrl+s")
        await alice.sees("Read by       every source")
        assert texts(store, ELSEWHERE) == ["Slow DNS!: End it with a dot!"]
        await alice.press("P", "enter")
        await alice.sees("Read by       only claude, codex")
        assert texts(store, ELSEWHERE) == []
        await alice.press("u")
    assert texts(store, ELSEWHERE) == ["Slow DNS!: End it with a dot!"]


async def test_superseding_keeps_a_facts_readers_and_is_undone(store, agent, person):
    add(store, agent, "Mine", visibility="private")
    add(store, replace(person, source_id="shop"), "Ours", visibility="global")
    async with at_the_workbench(setup_for(store, source_id="shop"), NARROW) as alice:
        await alice.press("3", "S", "2", "ctrl+s", "end", "S", "2", "ctrl+s")
        assert (texts(store, agent), texts(store, CLAUDE)) == (["Mine2", "Ours2"], ["Ours2"])
        assert texts(store, ELSEWHERE) == ["Ours2"]
        assert alice.app.seat.sources() == ["shop"]
        await alice.press("u", "u")
    assert (texts(store, agent), texts(store, ELSEWHERE)) == (["Mine", "Ours"], ["Ours"])


@pytest.mark.slow
async def test_a_new_fact_takes_its_readers_and_a_global_one_is_confirmed(store, agent):
    to_readers = ["tab"] * 5
    async with at_the_workbench(setup_for(store, source_id="shop"), NARROW) as alice:
        await alice.press("n", "A", *to_readers, "right", "right", "ctrl+s")
        await alice.sees("name the actors")
        await alice.press("enter")
        await alice.type("codex")
        await alice.press("enter", "n", "B", *to_readers, "left", "enter")
        await alice.sees("every source will read this")
        assert texts(store, ELSEWHERE) == []
        await alice.press("enter")
    assert [texts(store, one) for one in (agent, CLAUDE, ELSEWHERE)] == [["A", "B"], ["B"], ["B"]]


async def test_a_handoff_warns_of_hidden_evidence_and_unverified_features(store, agent):
    session = store.sessions.start(CLAUDE, "Tune the cache").session.id
    hunch = add(store, CLAUDE, "A hunch", session_id=session, visibility="private")
    handoff = store.handoffs.dispatch(CLAUDE, Brief(session, "codex")).handoff.id
    store.work.features.create(
        agent, "warm-start", FeatureChange(description="Starts warm"), session
    )
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("right", "right")
        await alice.sees("codex cannot see some of claude's facts")
        store.review.publishing.share(CLAUDE, hunch, "source")
        steps.accept(store, agent, handoff)
        result = add(store, agent, "Done", session_id=session, visibility="private")
        steps.give_back(store, agent, handoff, result, "succeeded")
        await alice.sees("Its sender, claude, cannot see this result", "[private] Done")
        await alice.sees("1 feature not verified: warm-start")
        assert "cannot see some" not in alice.shown
        store.review.publishing.share(agent, result, shared_with=["claude"])
        await alice.sees("[shared] Done")
        assert "cannot see" not in alice.shown
        await alice.press("plus")
    assert votes(store, agent)[0] == (1, 0)


async def test_a_return_cites_a_fact_and_its_run_is_listed_with_a_failed_one(store, agent):
    session = store.sessions.start(agent, "Tune the cache").session.id
    advice = store.facts.add(agent, Draft("Warm it first", session_id=session)).receipts[0].id
    store.work.runs.start(agent, "first-try", session_id=session, facts_used=[advice])
    store.work.runs.finish(agent, "first-try", Ending("failure", error="still cold"))
    store.handoffs.dispatch(agent, Brief(session, "alice"))
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("a", "r", "O", "K", "tab", "tab", "down", "space")
        await alice.sees("[x] ▼1 Warm it first")
        await alice.press("ctrl+s", "l")
        alice.app.clear_notifications()
        await alice.sees("✓ completed   alice", "relied on   ▲1 ▼1 Warm it first", "✗ failed")
        await alice.sees("reflection  Run first-try failed")
        await alice.press("down", "enter")
        await alice.sees("▲ helpful by alice in try 1 of handoff", "by codex in first-try")


async def test_a_read_only_workbench_shows_it_all_and_offers_no_write(store, agent):
    store.work.votes.cast(agent, add(store, agent, "For all", visibility="global"), True)
    before = store.changes.head()
    async with at_the_workbench(setup_for(store, read_only=True), NARROW) as alice:
        await alice.press("3", "plus", "enter", "minus", "P", "0")
        await alice.sees("▲ helpful by codex", "read-only")
        assert "Vote " not in alice.shown
        await alice.press("escape", "4", "a", "x", "ctrl+r", "C", "plus")
        await alice.sees("Publish 1", "Proven 1", "asked by codex")
        assert "Curate" not in alice.shown
    assert store.changes.head() == before
