"""A client that is given no actor gets one from its own name."""

import json
import subprocess
from pathlib import Path

import httpx2
import pytest

from aidememo_mcp.addresses import LOOPBACK, listen
from aidememo_mcp.client_names import ACTORS, actor_for
from aidememo_mcp.http import HttpBridge
from aidememo_mcp.installers.clients import CLIENTS
from aidememo_store.base.caller import Caller
from tests.helpers.servers import reply_of, tool_call
from tests.helpers.stand_in import send
from tests.helpers.support import AIDEMEMO

CLAUDE = {"name": "claude-code", "version": "2"}
NEWER = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": CLAUDE,
    "io.modelcontextprotocol/clientCapabilities": {},
}


def test_known_agents_get_the_installers_names_and_others_their_own():
    assert set(ACTORS.values()) <= set(CLIENTS)
    assert actor_for("codex-mcp-client") == "codex"
    assert actor_for(" Zed\n") == "Zed"
    assert [actor_for(name) for name in ("mcp", "unknown", " ")] == [None] * 3


@pytest.mark.slow
@pytest.mark.parametrize("generation", ["handshake", "each request"])
@pytest.mark.parametrize(("flags", "actor"), [([], "claude"), (["--actor-id", "mine"], "mine")])
def test_the_inbox_works_on_stdio(store, agent, generation, flags, actor):
    handoff = send(store, agent, actor)
    messages = [inbox := tool_call("handoff_inbox")]
    if generation == "handshake":
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": CLAUDE}
        messages.insert(0, {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello})
    else:
        inbox["params"]["_meta"] = NEWER
    lines = "".join(f"{json.dumps(message)}\n" for message in messages)
    server = [AIDEMEMO, "--store", store.location, "mcp", *flags]
    assert handoff.id in subprocess.check_output(server, input=lines, text=True)


def test_the_handshake_tells_which_rules_the_client_has_loaded(store, agent):
    Path("CLAUDE.md").write_text("## Staging\n- Deploy on weekdays.")
    Path("AGENTS.md").write_text("## Staging\n- Tag from main.")
    store.repo.wiki.ingest(agent, [Path("CLAUDE.md"), Path("AGENTS.md")])
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": CLAUDE}
    messages = [
        {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello},
        tool_call("context", format="text"),
    ]
    lines = "".join(f"{json.dumps(message)}\n" for message in messages)
    server = [AIDEMEMO, "--store", store.location, "mcp", "--actor-id", "mine"]
    told = subprocess.check_output(server, input=lines, text=True)
    assert ("Staging: Tag from main." in told, "weekdays" in told) == (True, False)


def test_over_http_the_address_comes_first(store):
    bridge = HttpBridge(store, Caller(), *listen(LOOPBACK, 0, None))
    bridge.start()

    def author(content, actor_id=None, meta=None, **headers):
        call = tool_call("fact_add", content=content)
        call["params"] |= {"_meta": meta} if meta else {}
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        url = bridge.address.url("shop", actor_id)
        sent = httpx2.post(url, json=call, headers=headers, trust_env=False, verify=False)
        return reply_of(sent)["actor_id"]

    try:
        assert author("One", user_agent="codex-mcp-client/1") == "codex"
        assert author("Two", "mine", user_agent="codex-mcp-client/1") == "mine"
        assert author("Three", user_agent="curl/8") is None
        newer = {"mcp_protocol_version": "2026-07-28", "mcp_method": "tools/call"}
        assert author("Four", meta=NEWER, mcp_name="aidememo_fact_add", **newer) == "claude"
    finally:
        bridge.stop()
