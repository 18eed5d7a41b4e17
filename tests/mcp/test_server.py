import json
import subprocess
import sys

import pytest
from jsonschema import Draft202012Validator

from aidememo_mcp.connection import Connection
from aidememo_mcp.server import build_server
from tests.mcp.agents import Agent, Refused

READERS = {
    "context",
    "query",
    "search",
    "aggregate",
    "session_canvas",
    "profile_export",
    "fact_get",
}
WRITERS = {"workflow_start", "handoff", "handoff_inbox", "fact_add", "fact_add_many"}


@pytest.fixture
def server(store, agent):
    return build_server(lambda *_: Connection(store, agent), concurrency=1)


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


def test_each_tool_says_whether_it_writes(tools):
    hints = {name: tool.annotations.read_only_hint for name, tool in tools.items()}
    assert hints == dict.fromkeys(READERS, True) | dict.fromkeys(WRITERS, False)


def test_the_core_tools_cost_an_agent_under_ten_kilobytes(tools):
    del tools["fact_get"]
    listed = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools.values()]
    assert len(json.dumps(listed, separators=(",", ":"))) < 10_000


def test_declaring_the_tools_loads_no_database_code():
    script = "import sys, aidememo_mcp.stdio; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"sqlalchemy", "numpy", "textual"}.isdisjoint(loaded)


async def test_read_only_tools_write_nothing(server, store):
    async with Agent(server) as agent:
        started = await agent.workflow_start(title="Redis")
        head, ids = store.changes.head(), {"session": started["session_id"]}
        for name in READERS:
            await getattr(agent, name)(query="a", topic="a", id=started["ticket_fact_id"], **ids)
    assert store.changes.head() == head


async def test_each_error_names_its_kind(server, store):
    async with Agent(server) as agent:
        with pytest.raises(Refused, match=r"^unknown_tool"):
            await agent.forget()
        with pytest.raises(Refused, match=r"^invalid_input: content is blank"):
            await agent.fact_add(content=" ")
        with pytest.raises(Refused, match=r"^not_found"):
            await agent.fact_get(id="0" * 26)
        store.path.unlink()
        with pytest.raises(Refused, match=r"^unavailable"):
            await agent.fact_add(content="x")
