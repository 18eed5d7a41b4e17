"""A backup is restored beside a workbench and its bridge."""

import httpx2
import pytest

from aidememo_store.backups.creating import create_backup
from aidememo_store.backups.restoring import restore_backup
from aidememo_tui.launch import bridge_starter
from tests.helpers.servers import reply_of, tool_call
from tests.helpers.support import add
from tests.tui.driving import at_the_workbench, setup_for


@pytest.mark.slow
async def test_both_follow_it_and_undo_takes_back_nobody_elses_write(store, agent, home):
    session_id = store.sessions.start(agent, "Work").session.id
    add(store, agent, "Redis is kept", session_id=session_id)
    backup = create_backup(store.location, "backups").destination
    setup = setup_for(store, source_id="shop", start_bridge=bridge_starter(0, home))
    async with at_the_workbench(setup) as alice:
        address = alice.app.bridge.address

        def call(tool, **arguments):
            response = httpx2.post(
                f"http://{address.authority}/mcp?source_id=shop&actor_id=codex",
                json=tool_call(tool, **arguments),
                headers={"Authorization": f"Bearer {address.token}"},
                trust_env=False,
            )
            return reply_of(response)

        await alice.press("n")
        alice.app.screen.text.text = "Redis is dropped"
        await alice.press("ctrl+s")
        assert call("search", query="redis")["total"] == 2
        restore_backup(store.location, backup, force=True)
        store.clock.now += 1
        # It takes the number that the person's write had.
        call("fact_add", content="Written since")
        await alice.sees("restored from a backup", "Written since")
        assert "dropped" not in alice.shown
        assert call("search", query="redis")["total"] == 1
        await alice.press("u")
        await alice.sees("no change to undo")
    assert [fact.content for fact in store.facts.newest(agent)] == [
        "Written since",
        "Redis is kept",
    ]
