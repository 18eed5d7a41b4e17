"""A worker's own server, and what a run says when the agent could not use it."""

import json

import pytest

from aidememo_agent.lane import launching
from aidememo_agent.lane.transcript import readable
from aidememo_agent.lane.values import WorkerLaneConfig
from aidememo_store.base.location import parse_location


def codex_call(tool, **outcome):
    item = {"type": "mcp_tool_call", "tool": f"aidememo_{tool}", "result": None, "error": None}
    return {"type": "item.completed", "item": item | outcome}


def claude_call(tool, content):
    use = {"type": "tool_use", "id": tool, "name": f"mcp__aidememo__aidememo_{tool}", "input": {}}
    result = {"type": "tool_result", "tool_use_id": tool, "is_error": True, "content": content}
    return [{"type": "assistant", "message": {"content": [block]}} for block in (use, result)]


def claude_start(status):
    servers = [{"name": "aidememo", "status": status}]
    return {"type": "system", "subtype": "init", "tools": ["Bash"], "mcp_servers": servers}


CANCELLED = codex_call("fact_edit", error={"message": "cancelled"})
PLUGIN_TOOL = "mcp__plugin_aidememo_aidememo__aidememo_fact_edit"
DENIALS = {
    "type": "result",
    "permission_denials": [{"tool_name": PLUGIN_TOOL}, {"tool_name": "Bash"}],
}


@pytest.mark.parametrize(
    ("events", "error", "denied"),
    [
        ([CANCELLED], "every call to the memory was denied", True),
        ([DENIALS], "every call to the memory was denied", True),
        (claude_call("fact_edit", "No such tool available"), "every call", True),
        ([claude_start("failed")], "none of the memory's tools", False),
        ([claude_start("pending")], None, False),
        ([codex_call("search", result={"content": []}), CANCELLED], None, True),
        ([*claude_call("search", '{"error_kind": "invalid_input"}'), DENIALS], None, True),
    ],
)
def test_a_run_without_the_memory_fails_and_any_denial_shows(
    job, store, agent, events, error, denied
):
    result = job(f"print(*map(json.dumps, {events!r}), sep='\\n'); answer()").run()
    assert result.status == ("failed" if error else "completed")
    assert error is None or error in result.error
    assert result.denied_tools == ["aidememo_fact_edit"] * denied
    fact = store.facts.get(agent, result.error_fact_id or result.result_fact_id)
    assert ("aidememo_fact_edit" in fact.content) == denied


@pytest.mark.parametrize(
    ("kind", "variable"), [("codex", "CODEX_HOME"), ("claude", "CLAUDE_CONFIG_DIR")]
)
def test_what_the_server_needs_is_kept_and_no_password_is_an_argument(
    handoff, tmp_path, monkeypatch, kind, variable
):
    given = {"PGPASSWORD": "otter", "HF_HOME": "/hub", "HTTPS_PROXY": "http://me:otter@proxy"}
    for name, value in (given | {variable: "account", "HF_TOKEN": "heron"}).items():
        monkeypatch.setenv(name, value)
    config = WorkerLaneConfig(handoff.id, "worker", kind, tmp_path)
    env = launching.environment(config, handoff, parse_location("postgresql://me:otter@db/memory"))
    assert env.items() >= (given | {variable: str(tmp_path / "account")}).items()
    assert "HF_TOKEN" not in env
    assert "otter" not in " ".join(launching.command_line(config, tmp_path, env))
    assert "PGPASSWORD" not in launching.environment(config, handoff, tmp_path / "memory.sqlite")


def test_codexs_events_are_put_in_words():
    events = [
        {"type": "turn.started"},
        {"type": "item.started", "item": {"command": "make test", "aggregated_output": ""}},
        {"type": "item.completed", "item": {"command": "make test", "aggregated_output": "3\nok"}},
        {"type": "item.completed", "item": {"changes": [{"path": "a.py", "kind": "update"}]}},
        {
            "type": "item.started",
            "item": {"tool": "aidememo_search", "arguments": {"query": "dns"}},
        },
        CANCELLED,
        {"type": "item.completed", "item": {"type": "agent_message", "text": "Done"}},
        {"type": "error", "message": "No quota"},
    ]
    assert readable("\n".join(map(json.dumps, events))).splitlines() == [
        "▸ make test",
        "  └ 3 ok",
        "▸ edit a.py",
        "▸ aidememo_search dns",
        "  └ cancelled",
        "Done",
        "No quota",
    ]
