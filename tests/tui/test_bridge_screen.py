import json

from aidememo_mcp.budget import REPLY_BYTES, encode
from aidememo_mcp.connection import Connection
from aidememo_mcp.tools import recall
from aidememo_store.base.settings import personal_store
from aidememo_store.store import Store
from aidememo_tui.launch import bridge_starter
from tests.helpers.support import add
from tests.tui.driving import NARROW, at_the_workbench, setup_for


async def test_the_token_is_copied_and_never_shown(store, agent, home):
    add(store, agent, "A fact")
    setup = setup_for(store, source_id="shop", start_bridge=bridge_starter(0, home))
    async with at_the_workbench(setup) as alice:
        await alice.press("5", "down", "down", "Y")
        token = (home / "bridge-token").read_text().strip()
        await alice.press("left")
        await alice.sees("It needs a token")
        assert token not in alice.shown
        entry = json.loads(alice.app.clipboard)["mcpServers"]["aidememo"]
    assert entry["headers"] == {"Authorization": f"Bearer {token}"}
    assert entry["url"].endswith("/mcp?source_id=shop&actor_id=claude")


async def test_the_commands_are_the_readmes_and_the_source_is_a_project(agent, clock):
    with Store(personal_store(), clock=clock) as store:
        add(store, agent, "A fact of the shop")
        async with at_the_workbench(setup_for(store), NARROW) as alice:
            await alice.press("5", "down", "down", "y")
            assert alice.app.clipboard == "aidememo mcp-install --target claude"
            assert alice.app.screen.rows.selected.source_id == "shop"
            await alice.press("n", *"bot", "enter", "y", "down", "enter")
            assert alice.app.clipboard == "aidememo mcp-install --target codex --actor-id bot"
            await alice.press("y", "down", "down", "enter")
            assert alice.app.clipboard == "aidememo mcp-install --target gemini --actor-id bot"
            await alice.press("Y")
            await alice.sees("No bridge: it was started with --no-bridge")
            await alice.press("left", "enter")
            await alice.sees("A fact of the shop")
            await alice.press("escape")
            assert alice.app.screen.rows.has_focus


async def test_the_preview_is_the_tools_reply_and_is_not_recorded(store, agent, person):
    add(store, agent, "Redis [/b] is slow")
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("5", "right")
        reply = Connection(store, agent, REPLY_BYTES, "stdio").call(recall.context, {})
        store.activity.calls.record(agent, "stdio", "search", error="the query is blank")
        store.activity.calls.flush()
        await alice.sees("● codex", "the query is blank", "Redis [/b] is slow")
        await alice.press("tab", "V")
        await alice.sees("format=full", f"{len(encode(reply).encode())} bytes")
    assert [seen.calls for seen in store.activity.calls.agents(person)] == [2]
