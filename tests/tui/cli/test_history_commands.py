"""Agents' conversations, through the commands, the tools and the SDK."""

import pytest

from aidememo_agent import AideMemoClient
from aidememo_mcp.connection import Connection
from aidememo_store.base.caller import Caller
from aidememo_store.base.settings import personal_store
from aidememo_store.store import Store
from aidememo_tui.cli.calls import call_tool
from tests.helpers.checkouts import checkout
from tests.helpers.conversations import fix_the_pool


@pytest.fixture
def cli(bare_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(shop := checkout(tmp_path / "shop"))
    fix_the_pool(shop)
    return bare_cli


def test_import_search_open_and_forget(cli):
    imported = "1 conversation, 1 turn, 1 mended error\n"
    assert cli("import", "--from", "claude-code", "--dry-run") == f"Would import: {imported}"
    assert cli("import", "--from", "claude") == f"Imported: {imported}"
    assert cli("import", "--from", "claude") == "Nothing new in 1 transcript.\n"
    [hit] = cli.json("search", "pool exhausted")
    assert (hit["source"], hit["turn"]["edited"]) == ("claude:one", ["src/pool.py"])
    assert cli.json("search", "pool", "--no-turns") == []
    assert "- ran `pytest tests/test_pool.py` ✗ exit 1" in cli("fact", "get", hit["fact_id"])
    [session] = cli.json("session", "list", "--file", "pool.py")
    assert (session["name"], session["turn_count"]) == (hit["turn"]["session_id"], 1)
    assert "give --yes" in cli.error("session", "forget", "claude:one")
    assert cli("session", "forget", "claude:one", "--yes").endswith("runs dry': 1 turn.\n")
    assert "no captured conversation" in cli.error("session", "forget", "claude:one", "--yes")
    cli("import", "--from", "claude")
    assert cli.json("search", "pool") == []


def test_tools_and_the_sdk_give_the_same_turn(cli):
    cli("import", "--from", "claude")
    with AideMemoClient() as client:
        [hit] = client.search("pool exhausted", turns=True)
        assert client.search("pool exhausted", turns=False) == []
    with Store(personal_store()) as store:
        agent = Connection(store, Caller("project:shop", "codex"))
        whole = call_tool(agent, "fact_get", id=hit["fact_id"])
        listed = call_tool(agent, "track", action="session_list", file="pool.py")["sessions"]
        totals = call_tool(agent, "aggregate", query="pool")
    assert "never released" in whole["content"]
    assert whole["turn"] == hit["turn"]
    assert [one["conversation"] for one in listed] == ["claude:one"]
    assert totals["matched"] == 0
