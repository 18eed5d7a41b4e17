"""The main job, on real parts: an agent hands off work, and a person accepts and returns it."""

import json
import os
import re
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.helpers.terminal import Terminal


@asynccontextmanager
async def python_agent(server):
    """The official Python client. Yields `call(tool, **arguments)`."""
    async with httpx2.AsyncClient(headers=server.get("headers"), trust_env=False) as http:
        if "url" in server:
            transport = streamable_http_client(server["url"], http_client=http)
        else:
            transport = StdioServerParameters(**server)
        async with Client(transport) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(f"aidememo_{tool}", arguments)
                assert not result.is_error, result.content[0].text
                return json.loads(result.content[0].text)

            yield call


async def play(aidememo, transport, agent=python_agent):
    """Everything is at its defaults but the port: the personal store, in a repository."""
    repository = Path("shop").absolute()
    subprocess.run(["git", "init", "-q", repository], check=True)
    env = {**os.environ, "TERM": "xterm-256color", "LOGNAME": "alice"}
    with Terminal([aidememo, "--port", "0"], cwd=repository, env=env) as alice:
        alice.sees("you: alice", "Nothing is waiting for you", "bridge ● :")
        if transport == "http":
            port = re.search(r"bridge ● :(\d+)", alice.text)[1]
            token = (Path.home() / ".aidememo/bridge-token").read_text().strip()
            server = {
                "url": f"http://127.0.0.1:{port}/mcp?source_id=project:shop&actor_id=codex",
                "headers": {"Authorization": f"Bearer {token}"},
            }
        else:
            args = ["mcp", "--actor-id", "codex"]
            server = {"command": aidememo, "args": args, "cwd": str(repository), "env": env}
        async with agent(server) as call:
            session_id = await _agent_hands_off(call)
            _person_accepts_and_returns(alice)
            [sent] = (await call("handoff_inbox", action="outbox"))["assignments"]
            assert (sent["status"], sent["outcome"]) == ("completed", "succeeded")
            assert (sent["to_actor"], sent["held_by"]) == ("oncall", "alice")
            evidence = await call("fact_get", id=sent["result_fact_id"])
            assert evidence["content"] == sent["result"]["content"] == "p99 is 140 ms"
            assert (evidence["source_id"], evidence["entities"]) == ("project:shop", [session_id])
        alice.send("q")
        assert alice.exit_code() == 0


async def _agent_hands_off(call):
    earlier = [
        {"content": "Lesson: Redis timeouts came from cached DNS", "entities": ["Redis"]},
        {"content": "The failover caused 25 minutes of downtime"},
    ]
    await call("fact_add_many", items=earlier)
    started = await call("workflow_start", title="Fix Redis timeouts", source="SHOP-412")
    assert [hit["content"] for hit in started["prior_lessons"]] == [earlier[0]["content"]]
    session_id = started["session_id"]
    for content in ("We decided to cache DNS in the pod", "Workers had 1h of downtime"):
        await call("fact_add", content=content, session_id=session_id)
    brief = {"focus": "Watch the peak", "done_when": "p99 is under 200 ms"}
    await call("handoff", session=session_id, to_actor="oncall", dispatch=True, **brief)
    return session_id


def _person_accepts_and_returns(alice):
    alice.sees("Watch the peak · Fix Redis timeouts", "○ pending", "1 needs you")
    alice.send("c")
    alice.sees("you: alice +oncall")
    alice.sees("│ decision   We decided to cache DNS in the pod", "Handoff codex → oncall")
    alice.send("a")
    alice.sees("◐ accepted")

    # Each burst arrives at once, as it does over a slow link.
    alice.send("3/redis type:lessom\x7fn")
    alice.sees("1 found", "lesson     Lesson: Redis timeouts came from cached DNS")
    alice.send("\x15downtime")
    alice.sees("Σ 1 h 25 min")
    alice.send("enter")
    alice.sees("e Edit")
    alice.send("r", "p99 is 140 ms", "ctrl+s")
    alice.sees("✓ returned", "✓ Returned · alice as oncall")
