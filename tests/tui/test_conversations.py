"""An agent's conversation in the workbench."""

import pytest

from tests.helpers.checkouts import checkout
from tests.helpers.conversations import fix_the_pool, import_history
from tests.tui.driving import NARROW, at_the_workbench, setup_for


@pytest.fixture(autouse=True)
def chat(store, tmp_path):
    chat = fix_the_pool(checkout(tmp_path / "shop"))
    import_history(store)
    return chat


async def test_the_canvas_follows_a_conversation(store, chat):
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.sees("Conversation · Claude Code · main", "Turn 1", "pool.py", "1 turn")
        chat.ask("Now measure how long it holds")
        import_history(store)
        await alice.sees("Turn 2", "2 turns")


async def test_one_key_keeps_a_turn_as_a_fact_and_one_forgets_it(store, person):
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("slash")
        await alice.type("exhausted")
        await alice.sees("turn", "1 found")
        await alice.press("enter", "p")
        await alice.sees("That is a turn, not a fact. N makes one of it.")
        await alice.press("enter")
        await alice.sees("Turn …", "The retry loop never released", "Mended")
        await alice.press("N", "ctrl+s")
        [fact] = store.facts.newest(person)
        assert (fact.source, fact.source_id) == ("claude:one#turn-1", "project:shop")
        assert fact.content.startswith("The retry loop never released")
        await alice.press("ctrl+x")
        await alice.sees("Forget this conversation?", "Its 1 turn will be erased")
        await alice.press("enter")
        await alice.sees("Forgotten.")
        await alice.sees("1 found")
        assert "no fact" not in alice.shown
    assert [hit.fact.id for hit in store.search.find(person, "exhausted").hits] == [fact.id]


async def test_a_found_turn_hands_off_its_own_conversation(store, agent):
    store.clock.now += 10**9
    store.sessions.start(agent, "Later work")
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("slash")
        await alice.type("exhausted")
        await alice.sees("1 found")
        await alice.press("enter", "h")
        await alice.sees("Hand off: Find out why")
