from aidememo_store.workspaces.values import Where
from aidememo_tui.demo.notes import add_note
from tests.checkouts import checkout
from tests.tui.driving import NARROW, at_the_workbench, setup_for


async def test_a_note_appears_live_with_its_changes_and_its_diff(store, agent, tmp_path):
    shop = checkout(tmp_path / "shop", "app.py")
    store.notes.save(agent, Where(shop), "dns", "Goal: [/bold] measure\nFiles: app.py")
    (shop / "app.py").unlink()
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("left")
        await alice.sees("Notes 1", "[/bold] measure", "missing app.py")
        store.notes.save(agent, Where(shop), "dns", "Goal: [/bold] cache")
        await alice.sees("version 2", "Nothing has changed")
        await alice.press("d")
        await alice.sees("Version 1 → 2", "[measure")
        await alice.press("left")
        await alice.sees("Version 1 of 2", "Missing    app.py")
        await alice.press("escape", "x")
        await alice.sees("Removed shop/dns", "· removed")
    assert store.notes.newest(agent, None) == []


async def test_one_key_turns_a_note_into_a_handoff(store, agent):
    add_note(store, agent)
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("left", "h")
        await alice.sees("Hand off: redis-timeout", "Enclosed Note", "Send  ^s")
        await alice.type("bob")
        await alice.press("ctrl+s")
        await alice.sees("Sent to bob", "--note=shop/redis-timeout")
    [card] = store.handoffs.board(agent.naming(actor_id="bob")).cards
    assert "Write the incident review" in card.handoff.note
    assert store.notes.newest(agent, None)[0].session_id == card.handoff.session_id
