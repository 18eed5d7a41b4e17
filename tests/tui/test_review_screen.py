from aidememo_store.caller import Caller
from aidememo_store.facts.values import Amendment
from aidememo_store.handoffs.values import Brief
from aidememo_store.store import Store
from aidememo_store.times import DAY
from tests.support import add, exported, imported
from tests.tui.driving import NARROW, at_the_workbench, setup_for


async def test_each_list_is_settled_in_one_key(store, agent, person, clock):
    add(store, agent, "An old note")
    store.review.catch_up(person)
    clock.now += 61 * DAY
    sender = Caller("shop", "alice")
    session = store.sessions.start(sender, "Tune the cache").session
    handoff = store.handoffs.dispatch(
        sender, Brief(session.id, "codex", done_when="Hits > 90%")
    ).handoff
    store.handoffs.accept(agent, handoff.id)
    result = add(store, agent, "We chose LRU", fact_type="note", session_id=session.id)
    store.handoffs.give_back(agent, handoff.id, result, "succeeded")
    add(store, agent, "Nonsense")
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("4")
        await alice.sees("New 2", "Returned 1", "Mistyped 1", "Old 1")
        await alice.press("x", "a", "right")
        await alice.sees("Done when Hits > 90%", "Result    We chose LRU")
        await alice.press("a", "right", "a", "right", "a")
    assert not any(store.review.waiting(person).counts.values())
    assert store.handoffs.get(agent, handoff.id).verdict == "approved"
    kept = [(fact.content, fact.fact_type) for fact in store.facts.newest(agent)]
    assert kept == [("We chose LRU", "decision"), ("An old note", "note")]


async def test_an_actors_session_is_previewed_reverted_and_brought_back(store, agent):
    session = store.sessions.start(agent, "A bad day").session
    for text in ("Wrong one", "Wrong two"):
        add(store, agent, text, session_id=session.id)
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("4", "R")
        await alice.sees("A bad day", "2 facts to the bin")
        assert store.facts.count(agent) == 2
        await alice.press("ctrl+s")
        await alice.sees("You are up to date")
        assert store.facts.count(agent) == 0
        await alice.press("u")
        await alice.sees("New 2")


async def test_rejecting_a_result_starts_at_its_reason_and_sends_the_work_back(
    store, agent, person
):
    sender = Caller("shop", "alice")
    session = store.sessions.start(sender, "Tune the cache").session
    handoff = store.handoffs.dispatch(sender, Brief(session.id, "codex")).handoff
    store.handoffs.accept(agent, handoff.id)
    store.handoffs.give_back(
        agent, handoff.id, add(store, agent, "Done", session_id=session.id), "succeeded"
    )
    store.review.catch_up(person)
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("4", "x")
        await alice.type("no proof at all")
        await alice.press("enter")
    assert store.handoffs.get(agent, handoff.id).status == "pending"
    assert "no proof at all" in store.handoffs.packet(agent, handoff.id).markdown


async def test_a_conflict_shows_both_sides_and_is_settled_in_one_key(store, agent, clock, tmp_path):
    ids = [add(store, agent, f"The {name} pool is 10") for name in ("api", "db", "job")]
    with Store(tmp_path / "other.sqlite", clock=clock) as other:
        imported(other, exported(store))
        for side, size in ((store, "20"), (other, "30")):
            clock.now += 1000
            for fact_id in ids:
                side.facts.amend(agent, fact_id, Amendment(find="10", replace=size))
        imported(store, exported(other))
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("4")
        await alice.sees("Conflicts 3", "Now       The api pool is 30", "The api pool is 20")
        await alice.press("a", "x", "b")
        await alice.sees("No conflict is left")
    sizes = sorted(fact.content.split()[1::3] for fact in store.facts.newest(agent))
    assert sizes == [["api", "30"], ["db", "20"], ["job", "20"], ["job", "30"]]
