"""The map through the SDK, and so through the tool."""

import pytest

from aidememo_agent import AideMemoUnavailable, Memory
from aidememo_mcp.budget import encode
from aidememo_mcp.connection import Connection
from aidememo_mcp.running_calls import InOrder
from aidememo_mcp.server import build_server
from aidememo_mcp.tools.behavior import behavior
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from tests.helpers.maps import Mapper, entry, shop_at
from tests.mcp.agents import Agent
from tests.mcp.test_server import listed_bytes


def test_the_sdk_keeps_a_map(store, tmp_path, monkeypatch):
    monkeypatch.chdir(top := shop_at(tmp_path / "shop"))
    with Memory.open(store_path=store.location) as memory:
        map_ = memory.behavior
        map_.save("cart/total", entry())
        assert map_.confirm("cart/total")["changed"]
        (hit,) = map_.affected(top / "cart/total.py")["entries"]
        map_.save("cart/total", hit["text"].replace("includes", "hides"))
        with pytest.raises(AideMemoUnavailable, match=r"\+Expect: Its total hides") as refused:
            map_.save("cart/total", hit["text"])
        assert refused.value.kind == "conflict"
        map_.remove("cart/total", branch="spike")
        assert map_.check(offline=True)["overlays"][0]["state"] == "gone"
        assert map_.drop("spike") == ["cart/total"]
        map_.restore(map_.history("cart/total")[1]["revision"])
        assert map_.promote("spike", force=True)["removed"] == ["cart/total"]
        assert map_.show()["entries"] == []


def test_over_http_only_a_registered_workspace_is_read_and_replies_are_bounded(store, tmp_path):
    shop = Mapper(store, shop_at(tmp_path / "shop"))
    for number in range(6):
        shop.add(f"cart/n{number}", "cart/gone.py", gotchas="x" * 1000)
    remote = Connection(store, Caller("team", "bot", bound=True), 4000, None)
    with pytest.raises(InvalidInput, match="no registered workspace"):
        remote.call(behavior, {"action": "show"})
    blind = remote.call(behavior, {"action": "check", "repo": "shop"})
    assert (blind["unchecked"], blind["flagged"]) == (["broken", "stale"], [])
    store.activity.digests.workspaces.register(shop.caller, shop.top)
    reply = remote.call(behavior, {"action": "affected", "paths": ["cart/gone.py"]})
    assert reply["entries"][0]["flags"] == ["broken"]
    assert reply["truncated"]["omitted"]["entries"] + len(reply["entries"]) == 6
    assert len(encode(reply)) <= 4000
    assert str(tmp_path) not in encode(reply)


async def test_the_tool_costs_an_agent_at_most_1100_bytes(store, agent):
    async with Agent(build_server(lambda *_: Connection(store, agent), InOrder())) as client:
        listed = (await client.client.list_tools()).tools
    assert listed_bytes(one for one in listed if one.name == behavior.name) <= 1100
