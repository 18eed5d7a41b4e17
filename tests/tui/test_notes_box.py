import pytest

from aidememo_mcp.remote.profiles import login
from aidememo_store.base.settings import Settings
from aidememo_store.repo.workspaces.values import Where
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from aidememo_tui.demo.notes import add_note
from aidememo_tui.team import team_setup
from tests.helpers.checkouts import checkout
from tests.helpers.servers import Server
from tests.tui.driving import NARROW, at_the_workbench, setup_for


async def test_a_note_appears_live_with_its_changes_and_its_diff(store, agent, tmp_path):
    shop = checkout(tmp_path / "shop", "app.py")
    store.repo.notes.save(agent, Where(shop), "dns", "Goal: [/bold] measure\nFiles: app.py")
    (shop / "app.py").unlink()
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("left")
        await alice.sees("Notes 1", "[/bold] measure", "missing: app.py")
        store.repo.notes.save(agent, Where(shop), "dns", "Goal: [/bold] cache")
        await alice.sees("version 2", "Nothing has changed")
        await alice.press("d")
        await alice.sees("Version 1 → 2", "[measure", "Older")
        await alice.press("left_square_bracket")
        await alice.sees("Version 1 of 2", "Missing    app.py")
        await alice.press("escape", "x")
        await alice.sees("Removed shop/dns", "· removed")
    assert store.repo.notes.newest(agent, None) == []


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
    assert store.repo.notes.newest(agent, None)[0].session_id == card.handoff.session_id


@pytest.mark.slow
async def test_a_replica_has_no_notes_but_its_packets_keep_theirs(location, agent):
    with Store(location) as store, Server(location, {"token": ("shop", "oncall")}) as server:
        add_note(store, agent)
        brief = Brief(to_actor="oncall")
        brief, _ = store.repo.enclosures.enclose(
            agent, Where(), brief, "redis-timeout", False, sending=True
        )
        store.handoffs.dispatch(agent, brief)
        setup = team_setup(login(server.url, "token", "team", "shop"), Settings())
        async with at_the_workbench(setup) as alice:
            await alice.sees("note shop/redis-timeout")
            await alice.press("left")
            assert (alice.app.home.handoffs.box, "Notes" in alice.shown) == ("everything", False)
            await alice.press("enter", "pagedown")
            await alice.sees("Write the incident review")
