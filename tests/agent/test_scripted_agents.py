"""The real agents use the memory, driven by a scripted model."""

import json
import os
from pathlib import Path

import pytest

from aidememo_mcp.installers import hooks
from aidememo_mcp.installers.clients import Claude, Codex
from aidememo_store.base.caller import Caller
from aidememo_store.store import Store
from tests.helpers.checkouts import checkout
from tests.helpers.clients import clients  # noqa: F401
from tests.helpers.stand_in import DONE, send
from tests.helpers.support import AIDEMEMO, add
from tests.installers.test_windows import Windows
from tests.scripted.agents import ScriptedAgents
from tests.scripted.steps import Answer, Memory, Say, Shell

pytestmark = pytest.mark.interop

CHECKOUT = Path(__file__).parents[2]
SHOP = "project:shop"
PLUGIN_SERVER = "plugin_aidememo_aidememo"
WORKERS = [("claude", "aidememo"), ("claude", PLUGIN_SERVER), ("codex", "aidememo")]
SET_UPS = pytest.mark.parametrize(("kind", "server"), WORKERS)
FINISH = Answer(DONE | {"facts_used": []})


@pytest.fixture
def box(clients, home):  # noqa: F811
    sandbox = clients.sandbox(home)
    (home / "bin" / "aidememo").symlink_to(AIDEMEMO)
    return sandbox


@pytest.fixture
def agents(box):
    return ScriptedAgents(box)


@pytest.fixture
def folder(tmp_path):
    """A subfolder of the repository `shop`."""
    (inside := checkout(tmp_path / "shop") / "src").mkdir()
    return inside


def install(box, kind, server="aidememo"):
    if server == PLUGIN_SERVER:
        box.run("claude", "plugin", "marketplace", "add", CHECKOUT)
        box.run("claude", "plugin", "install", "aidememo@aidememo")
    else:
        box.run(AIDEMEMO, "mcp-install", "--target", kind)
        box.run(AIDEMEMO, "hook", "install", "--target", kind)


def found(reply):
    return [hit["content"] for hit in reply["results"]]


def work(agents, store, kind, folder, steps):
    """Runs a handoff from `alice` to `worker` through the lane. Gives the run and its result."""
    handoff = send(store, Caller(SHOP, "alice"))
    lane = [str(Path(AIDEMEMO).with_name("aidememo-worker-lane")), handoff.id]
    flags = [
        "--actor-id",
        "worker",
        "--agent",
        kind,
        "--source-id",
        SHOP,
        "--store",
        store.location,
    ]
    run = agents.run([*lane, *flags, "--workspace", folder], steps, cwd=folder)
    return run, json.loads(run.stdout)


@pytest.mark.parametrize(("kind", "server"), [*WORKERS, ("gemini", "aidememo")])
def test_in_a_subfolder_it_writes_and_finds_in_its_project(
    agents, box, folder, tmp_path, kind, server
):
    install(box, kind, server)
    box.run(AIDEMEMO, "fact", "add", "Deploys are on Tuesdays", cwd=folder.parent)
    box.run(AIDEMEMO, "fact", "add", "Deploys are manual", cwd=checkout(tmp_path / "blog"))
    steps = [
        Shell("aidememo search deploys"),
        Memory("fact_add", {"content": "Deploys need a green build"}, server),
        Memory("search", {"query": "deploys"}, server),
        Shell("aidememo search deploys"),
        Say("Remembered."),
    ]
    run = agents.prompt(kind, steps, cwd=folder)
    assert run.told("Deploys are on Tuesdays") and not run.told("Deploys are manual")
    assert "on Tuesdays" in run.results[0] and "manual" not in run.results[0]
    assert (run.reply(1)["source_id"], run.reply(1)["actor_id"]) == (SHOP, kind)
    assert sorted(found(run.reply(2))) == ["Deploys are on Tuesdays", "Deploys need a green build"]
    assert "green build" in run.results[3]
    assert "green build" in box.run(AIDEMEMO, "search", "deploys", cwd=folder.parent)
    assert "green build" not in box.run(AIDEMEMO, "search", "deploys", cwd=tmp_path / "blog")


@SET_UPS
def test_it_completes_a_handoff_as_its_receiver(agents, box, store, folder, kind, server):
    """The installed entry names another store and another actor."""
    install(box, kind, server)
    alice = Caller(SHOP, "alice")
    ttl, stale = (add(store, alice, text) for text in ("The TTL is 5 s", "DNS is not cached"))

    def beyond_the_lean_list(tool, arguments):
        if server.startswith("plugin"):
            return Memory("more", {"tool": tool, "arguments": arguments}, server)
        return Memory(tool, arguments, server)

    steps = [
        Shell("pwd"),
        Memory("fact_add", {"content": "The resolver ignored the TTL"}, server),
        beyond_the_lean_list("fact_edit", {"id": ttl, "content": "The TTL is 60 s"}),
        beyond_the_lean_list("fact_archive", {"ids": [stale]}),
        FINISH,
    ]
    run, result = work(agents, store, kind, folder, steps)
    assert (run.status, result["status"], result["denied_tools"]) == (0, "completed", []), result
    assert run.told("Fix the resolver") and str(folder) in run.results[0]
    handoff = store.handoffs.get(alice, result["handoff_id"])
    assert (handoff.state, handoff.result_fact_id) == ("returned", result["result_fact_id"])
    written = store.facts.get(alice, run.reply(1)["id"])
    assert (written.source_id, written.actor_id) == (SHOP, "worker")
    assert written.content in store.sessions.canvas(alice, handoff.session_id).markdown
    assert store.facts.get(alice, ttl).content == "The TTL is 60 s"
    assert store.facts.get(alice, stale).archived_at


@pytest.mark.parametrize("kind", ["claude", "codex"])
def test_a_worker_needs_no_entry_and_keeps_its_account(agents, box, store, folder, home, kind):
    """Only the settings in that account's folder lead to the model."""
    for variable in ("CODEX_HOME", "CLAUDE_CONFIG_DIR"):
        box.env[variable] = str(Path(box.env[variable]).rename(home / variable))
    steps = [Memory("fact_add", {"content": "The resolver ignored the TTL"}), FINISH]
    run, result = work(agents, store, kind, folder, steps)
    assert (result["status"], run.reply(0)["actor_id"]) == ("completed", "worker")


def test_a_codex_worker_starts_beside_an_http_entry(agents, box, store, folder):
    box.run(AIDEMEMO, "mcp-install", "--target", "codex", "--http", "--no-verify")
    steps = [Memory("fact_add", {"content": "The TTL was 5 s"}, "aidememo_worker"), FINISH]
    run, result = work(agents, store, "codex", folder, steps)
    assert (result["status"], run.reply(0)["actor_id"]) == ("completed", "worker")


def test_a_workers_hook_tells_what_its_receiver_may_read(agents, box, store, folder):
    box.run(AIDEMEMO, "--store", store.location, "--source-id", SHOP, "mcp-install")
    box.run(AIDEMEMO, "hook", "install")
    add(
        store, Caller(SHOP, "claude"), "My draft plan", visibility="private", fact_type="preference"
    )
    add(store, Caller(SHOP, "claude"), "Deploys are on Tuesdays", fact_type="preference")
    run, _ = work(agents, store, "claude", folder, [FINISH])
    assert run.told("Deploys are on Tuesdays") and not run.told("My draft plan")


@pytest.mark.parametrize("rule", ["ask", "deny"])
def test_a_claude_worker_that_is_denied_the_memory_fails(agents, home, store, folder, rule):
    path = home / ".claude" / "settings.json"
    denying = {"permissions": {rule: ["mcp__aidememo"]}}
    path.write_text(json.dumps(json.loads(path.read_text()) | denying))
    run, result = work(agents, store, "claude", folder, [Memory("recent"), FINISH])
    assert (run.status, result["status"]) == (1, "failed")
    assert result["denied_tools"] == ["aidememo_recent"]


def test_a_codex_worker_that_is_denied_the_memory_fails(agents, box, home, store, folder):
    install(box, "codex")
    with (home / ".codex" / "config.toml").open("a") as config:
        config.write('[mcp_servers.aidememo.tools.aidememo_fact_add]\napproval_mode = "prompt"\n')
    steps = [Memory("fact_add", {"content": "Lost"}), FINISH]
    run, result = work(agents, store, "codex", folder, steps)
    assert (run.status, result["status"]) == (1, "failed")
    assert result["denied_tools"] == ["aidememo_fact_add"]


@pytest.mark.parametrize("kind", ["claude", "codex"])
def test_a_plain_entry_gets_the_agents_inbox(agents, home, folder, kind):
    entry = {"command": "aidememo", "args": ["mcp"]}
    (folder.parent / ".mcp.json").write_text(json.dumps({"mcpServers": {"aidememo": entry}}))
    with (home / ".codex" / "config.toml").open("a") as config:
        config.write('[mcp_servers.aidememo]\ncommand = "aidememo"\nargs = ["mcp"]\n')
        config.write("required = true\n")
    with Store(home / ".aidememo" / "memory.sqlite") as store:
        source_id = store.at_home(Caller(), folder).source_id
        handoff = send(store, Caller(source_id, "alice"), kind)
    run = agents.prompt(kind, [Memory("handoff_inbox"), Say("One waits.")], cwd=folder)
    assert handoff.id in run.results[0]


def test_codex_waits_for_a_server_that_is_slow_to_start(agents, box, home, folder):
    install(box, "codex")
    (slow := home / "slow").write_text(f'#!/bin/sh\nsleep 2\nexec {AIDEMEMO} "$@"\n')
    slow.chmod(0o755)
    flags = ["--config", f'mcp_servers.aidememo.command="{slow}"']
    run = agents.prompt("codex", [Memory("fact_list"), Say("Nothing.")], cwd=folder, flags=flags)
    assert run.reply(0)["facts"] == []


def test_a_command_reads_a_closed_store_in_codexs_sandbox(agents, box, home, folder):
    box.run(AIDEMEMO, "fact", "add", "Deploys are on Tuesdays", cwd=folder)
    assert not list((home / ".aidememo").glob("*-wal"))
    steps = [Shell("aidememo search deploys"), Shell("aidememo fact add Refused"), Say("Read.")]
    run = agents.prompt("codex", steps, cwd=folder)
    assert "on Tuesdays" in run.results[0] and "read-only" in run.results[1]


def test_codex_gives_a_server_what_doctor_expects(agents, box, home, folder, monkeypatch):
    install(box, "codex")
    box.env.update(dict.fromkeys(("PGPASSWORD", "HF_HOME", "NO_PROXY", "DEPLOY_KEY"), "given"))
    (spy := home / "spy").write_text(f'#!/bin/sh\nenv > {home}/seen\nexec {AIDEMEMO} "$@"\n')
    spy.chmod(0o755)
    flags = ["--config", f'mcp_servers.aidememo.command="{spy}"']
    agents.prompt("codex", [Memory("recent"), Say("Nothing.")], cwd=folder, flags=flags)
    seen = dict(line.split("=", 1) for line in (home / "seen").read_text().splitlines())
    monkeypatch.setattr(os, "environ", box.env)
    expected = Codex().server_environment(Codex().user_slot().read())
    assert seen.keys() - {"PWD"} == expected.keys()
    assert seen["PGPASSWORD"] == "given" and "DEPLOY_KEY" not in seen


def test_claude_code_runs_a_hook_in_the_form_for_windows(agents, box, folder, monkeypatch):
    box.run(AIDEMEMO, "fact", "add", "Deploys are on Tuesdays", cwd=folder)
    monkeypatch.setattr(hooks, "sys", Windows)
    client = Claude(box.home / ".claude")
    hooks.save(client, hooks.plan(client, hooks.SESSION_START, wanted=True))
    assert agents.prompt("claude", [Say("Hello.")], cwd=folder).told("Deploys are on Tuesdays")
