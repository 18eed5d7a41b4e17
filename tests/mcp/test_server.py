import json
import os
import subprocess
import sys

import pytest
from jsonschema import Draft202012Validator
from mcp import StdioServerParameters

from aidememo_mcp.connection import Connection
from aidememo_mcp.running_calls import InOrder
from aidememo_mcp.server import build_server
from tests.helpers.support import AIDEMEMO
from tests.mcp.agents import Agent, Refused
from tests.mcp.probing import declared

READERS = {
    *("context", "query", "search", "aggregate", "session_canvas", "profile_export", "fact_get"),
    *("fact_list", "recent", "pinned_context", "entity_get", "entity_list", "traverse", "path"),
    *("session_start", "overview", "doctor"),
}
ADDERS = {
    *("workflow_start", "handoff", "handoff_inbox", "fact_add", "fact_add_many", "fact_pin"),
    *("feedback", "extract", "track", "curate", "activity"),
}
DESTROYERS = {
    "fact_supersede",
    "fact_edit",
    "fact_archive",
    "entity_describe",
    "relation",
    "behavior",
}


@pytest.fixture
def server(store, agent):
    return build_server(lambda *_: Connection(store, agent), InOrder())


@pytest.fixture
async def tools(server):
    async with Agent(server) as agent:
        listed = (await agent.client.list_tools()).tools
    return {tool.name.removeprefix("aidememo_"): tool for tool in listed}


def assert_plain(schema):
    assert schema["type"] in ("object", "array", "string", "integer", "number", "boolean")
    assert set(schema).isdisjoint(("$ref", "$defs", "anyOf", "oneOf", "allOf", "nullable"))
    if schema["type"] == "array":
        assert_plain(schema["items"])
    assert set(schema.get("required", ())) <= set(schema.get("properties", ()))
    for part in schema.get("properties", {}).values():
        assert_plain(part)


def test_schemas_use_only_what_every_client_accepts(tools):
    for tool in tools.values():
        Draft202012Validator.check_schema(tool.input_schema)
        assert_plain(tool.input_schema)


def test_each_tool_says_whether_it_writes_or_destroys(tools):
    hints = {
        name: (tool.annotations.read_only_hint, tool.annotations.destructive_hint)
        for name, tool in tools.items()
    }
    kinds = (READERS, (True, None)), (ADDERS, (False, False)), (DESTROYERS, (False, True))
    assert hints == {name: hint for names, hint in kinds for name in names}


def listed_bytes(tools):
    listed = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]
    return len(json.dumps({"tools": listed}, separators=(",", ":")))


def test_all_tools_fit_in_22_kilobytes(tools):
    assert len(tools) == 34
    assert listed_bytes(tools.values()) < 22_000


async def test_the_core_tools_cost_an_agent_under_ten_kilobytes(store):
    args = ["--store", str(store.location), "mcp", "--tools", "core"]
    async with Agent(StdioServerParameters(command=AIDEMEMO, args=args, env=os.environ)) as agent:
        core = (await agent.client.list_tools()).tools
        with pytest.raises(Refused, match=r"^unknown_tool.*among the core tools"):
            await agent.doctor()
    assert len(core) == 11
    assert listed_bytes(core) < 10_000


async def test_the_http_server_can_serve_the_core_tools_alone(store):
    words = [AIDEMEMO, "mcp-serve", store.location, "--no-auth", "--port", "0", "--tools", "core"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        try:
            async with Agent(process.stderr.readline().split()[-1]) as agent:
                assert len((await agent.client.list_tools()).tools) == 11
        finally:
            process.terminate()


def test_declaring_the_tools_loads_no_database_code():
    script = "import sys, aidememo_mcp.stdio; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"sqlalchemy", "numpy", "textual"}.isdisjoint(loaded)


async def test_read_only_tools_write_nothing(server, store):
    async with Agent(server) as agent:
        started = await agent.workflow_start(title="Redis")
        await agent.fact_add(content="Jobs time out", entities=["Redis"])
        head, ids = store.changes.head(), {"session": started["session_id"]}
        ids |= dict.fromkeys(("name", "entity", "from", "to"), "Redis")
        for name in READERS:
            given = declared(name, query="a", topic="a", id=started["ticket_fact_id"], **ids)
            await getattr(agent, name)(**given)
    assert store.changes.head() == head


async def test_each_error_names_its_kind(server, store):
    async with Agent(server) as agent:
        with pytest.raises(Refused, match=r"^unknown_tool"):
            await agent.forget()
        with pytest.raises(Refused, match=r"^invalid_input: content is blank"):
            await agent.fact_add(content=" ")
        with pytest.raises(Refused, match=r"^not_found"):
            await agent.fact_get(id="0" * 26)
        store.location.unlink()
        with pytest.raises(Refused, match=r"^unavailable"):
            await agent.fact_add(content="x")
