from dataclasses import replace

from aidememo_store.base.caller import Caller
from aidememo_store.memory.facts.values import Edit
from aidememo_store.work.handoffs.values import Brief
from tests.helpers.support import add
from tests.store.upkeep.purge.spreading import traces
from tests.tui.driving import NARROW, at_the_workbench, setup_for

LEAK = "Quzx7Horses"


async def search(alice, text):
    await alice.press("3", "slash")
    await alice.type(text)
    await alice.press("enter")


async def test_a_search_that_finds_no_fact_leads_to_all_that_holds_the_text(store, agent):
    store.facts.edit(agent, fact_id := add(store, agent, f"Use {LEAK}"), Edit("Use the vault"))
    store.activity.calls.record(Caller("shop", "claude"), "cli", "search", "vault", [fact_id])
    session = store.sessions.start(agent, "Work").session.id
    store.handoffs.dispatch(agent, Brief(session, "oncall", f"Try {LEAK}"))
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await search(alice, LEAK)
        await alice.sees("0 found", "Looking for a leak?")
        await alice.press("X")
        await alice.sees("1 fact", "1 handoff", "claude (shop)", "oncall (shop)")
        assert traces(store)
        await alice.type("purge")
        await alice.press("enter")
        await alice.sees("Purged the text")
        assert LEAK not in alice.shown
    assert traces(store) == []


async def test_one_of_the_facts_that_a_search_found_is_purged_alone(store, agent):
    for n in range(2):
        add(store, agent, f"Deployment {n}")
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await search(alice, "deployment")
        await alice.press("X")
        await alice.type("purge")
        await alice.press("enter")
        await alice.sees("Purged 1 fact")
    assert store.facts.count(agent) == 1


async def test_a_typed_text_is_shown_before_it_is_purged_and_is_no_draft(store, agent, home):
    add(store, agent, f"Use {LEAK}")
    kept = add(store, agent, "Selected, but sound")
    async with at_the_workbench(replace(setup_for(store), home=home), NARROW) as alice:
        await alice.press("3", "X", "shift+tab")
        await alice.type(LEAK)
        await alice.press("tab")
        await alice.type("purge")
        alice.app.drafts.keep()
        await alice.press("enter")
        await alice.sees("It is in 1 fact")
        assert traces(store)
        assert not (home / "drafts").exists()
        await alice.press("enter")
        await alice.sees("Purged the text")
    assert [fact.id for fact in store.facts.newest(agent)] == [kept]
