"""`aidememo mcp` as a real process."""

import asyncio
import json
import os
import subprocess

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.limits import REQUEST_BYTES
from aidememo_store.base.settings import personal_store
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from tests.helpers.support import AIDEMEMO
from tests.mcp.agents import Refused, over_stdio

pytestmark = pytest.mark.usefixtures("either_way")


def request(id_, method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": id_, "method": method, "params": params})


def tool_call(id_, name, **arguments):
    return request(id_, "tools/call", name=f"aidememo_{name}", arguments=arguments)


HELLO = request(0, "initialize", clientInfo={"name": "sdk", "version": "1"})


def exchange(*lines, **env):
    """Send everything and close the input at once. Gives the replies and the log."""
    done = subprocess.run(
        [AIDEMEMO, "--store", "new.sqlite", "mcp"],
        input="\n".join(lines),
        env=os.environ | env,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        timeout=60,
    )
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    replies = list(map(json.loads, done.stdout.splitlines()))
    assert all(reply["jsonrpc"] == "2.0" for reply in replies)
    return replies, done.stderr


def test_calls_in_flight_are_answered_in_order_and_logs_stay_off_stdout():
    writes = [
        tool_call(n, "fact_add", content=f"Redis {n} DB_PASSWORD=zzotter") for n in range(2, 12)
    ]
    search = tool_call(12, "search", query="redis")
    replies, log = exchange(HELLO, request(1, "tools/list"), *writes, search, AIDEMEMO_LOG="debug")
    assert [reply["id"] for reply in replies] == list(range(13))
    assert replies[0]["result"]["serverInfo"]["name"] == "aidememo"
    assert json.loads(replies[-1]["result"]["content"][0]["text"])["total"] == 10
    assert "DEBUG" in log
    assert "zzotter" not in log


def test_a_call_needs_no_handshake():
    [reply], _ = exchange(request(1, "tools/call", name="aidememo_context", arguments=None))
    assert json.loads(reply["result"]["content"][0]["text"])["recent"] == []


def test_bad_lines_are_refused_and_the_server_goes_on():
    replies, _ = exchange(
        HELLO,
        "",
        "{not json",
        "[]",
        tool_call(1, "fact_add", content="x" * REQUEST_BYTES),
        json.dumps({"params": "x" * REQUEST_BYTES, "jsonrpc": "2.0", "id": 5}),
        request(2, "resources/eat"),
        request(3, "tools/call"),
        json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        request(4, "ping"),
    )
    codes = [(reply["id"], reply.get("error", {}).get("code")) for reply in replies]
    assert sorted(codes, key=str) == [
        (0, None),
        (1, -32600),
        (2, -32601),
        (3, -32602),
        (4, None),
        (5, -32600),
        (None, -32600),
        (None, -32700),
    ]


def test_a_malformed_request_gets_one_reply_and_a_notification_none():
    replies, _ = exchange(
        tool_call(1, "fact_add", content="half of \ud83d"),
        tool_call("two", "fact_add", content="Latin-1: X").replace("X", "\udce9"),
        json.dumps({"jsonrpc": "1.0", "id": 3, "method": "ping"}),
        json.dumps({"jsonrpc": "2.0", "id": 4, "method": "tools/call", "params": 5}),
        request("\ud800", "ping"),
        json.dumps({"jsonrpc": "2.0", "method": "notifications/x", "params": {"a": "\ud800"}}),
        request(1.5, "ping"),
        tool_call(5, "recent"),
    )
    assert [reply["id"] for reply in replies] == [1, "two", 3, 4, None, None, 5]
    assert all("not valid Unicode" in reply["error"]["message"] for reply in replies[:2])
    assert json.loads(replies[-1]["result"]["content"][0]["text"])["facts"] == []


async def test_a_store_that_cannot_open_is_a_tool_error(tmp_path):
    (tmp_path / "notes.md").write_text("# Notes\n" * 100)
    async with over_stdio(tmp_path / "notes.md") as agent:
        with pytest.raises(Refused, match=r"unavailable: .* is not an AideMemo Workbench store"):
            await agent.context()


async def test_accept_write_and_return_need_no_session_or_actor(store, agent):
    session_id = store.sessions.start(agent, "Work").session.id
    handoff_id = store.handoffs.dispatch(agent, Brief(session_id, "oncall")).handoff.id
    async with over_stdio(store.location) as worker:
        await worker.handoff_inbox(action="accept", handoff_id=handoff_id, actor_id="oncall")
        result = await worker.fact_add(content="It was DNS")
        await worker.handoff_inbox(
            action="return", handoff_id=handoff_id, result_fact_id=result["id"], outcome="succeeded"
        )
    assert store.handoffs.get(agent, handoff_id).result_fact_id == result["id"]


async def test_agents_in_two_repositories_do_not_see_each_others_facts(tmp_path):
    for folder in ("a/shop", "b/shop"):
        subprocess.run(["git", "init", "-q", folder], check=True)
    async with over_stdio(cwd="a/shop") as first, over_stdio(cwd="b/shop") as second:
        ours = await first.fact_add(content="Redis is the queue")
        await second.fact_add(content="Redis is the cache")
        found = await second.search(query="redis")
        assert [hit["content"] for hit in found["results"]] == ["Redis is the cache"]
        with pytest.raises(Refused, match=r"^not_found"):
            await second.fact_get(id=ours["id"])
    with Store(personal_store()) as store:
        assert store.sources(Caller()) == ["project:shop", "project:shop-2"]
        assert store.facts.count(Caller()) == 2


@pytest.mark.slow
async def test_four_processes_add_fifty_facts_each(store):
    async def work(name):
        async with over_stdio(store.location, actor_id=name) as agent:
            for n in range(50):
                await agent.fact_add(content=f"Fact {n} of {name}", entities=["Shared"])

    await asyncio.gather(*map(work, "abcd"))
    assert store.facts.count(Caller()) == 200
