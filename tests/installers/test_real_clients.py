"""The agents themselves read what the installers wrote. None has an account or gets a prompt."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from aidememo_mcp.installers.entries import TOKEN_VARIABLE
from aidememo_mcp.installers.skills import PLUGIN
from tests.helpers.clients import clients, npm_install  # noqa: F401
from tests.helpers.support import AIDEMEMO

pytestmark = pytest.mark.interop

TARGETS = "claude", "codex", "gemini", "opencode"
CHECKOUT = Path(__file__).parents[2]
# The suite needs a newer Node.js than most systems have.
CONFORMANCE = {"@modelcontextprotocol/conformance": "0.1.16", "node": "26.10.0"}
# Its other scenarios call tools, prompts and resources that only its own sample server has.
SCENARIOS = ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"]


@pytest.fixture
def box(clients, home):  # noqa: F811
    return clients.sandbox(home)


def install(box, target, *flags, cwd=None):
    box.run(AIDEMEMO, "mcp-install", "--target", target, *flags, cwd=cwd)


def trust(box, folder):
    """As a user does at the first start in a folder."""
    path = box.home / ".claude" / ".claude.json"
    config = json.loads(path.read_text())
    config.setdefault("projects", {}).setdefault(str(folder), {})["hasTrustDialogAccepted"] = True
    path.write_text(json.dumps(config))
    with (box.home / ".codex" / "config.toml").open("a") as file:
        file.write(f'\n[projects."{folder}"]\ntrust_level = "trusted"\n')


def assert_connected(box, folder):
    """They exit 0 when they cannot connect."""
    claude = box.run("claude", "mcp", "get", "aidememo", cwd=folder)
    assert re.search(r"Status: \S+ Connected", claude), claude
    opencode = box.run("opencode", "mcp", "list", cwd=folder)
    assert re.search(r"aidememo \S*connected", opencode), opencode
    gemini = box.run("gemini", "mcp", "list", cwd=folder)
    assert re.search(r"aidememo.* - Connected", gemini), gemini
    return claude + opencode + gemini


def read_by_codex(box, folder):
    output = box.run("codex", "mcp", "list", "--json", cwd=folder)
    [server] = json.loads(output[output.index("[\n") :])
    assert (server["name"], server["enabled"]) == ("aidememo", True)
    return server["transport"]


def test_stdio_for_the_user_and_then_for_a_repositorys_store(box, repository):
    for target in TARGETS:
        install(box, target)
    trust(box, repository)
    assert "User config" in assert_connected(box, repository)
    codex = read_by_codex(box, repository)
    assert (codex["command"], codex["env"]) == (AIDEMEMO, {"AIDEMEMO_ACTOR_ID": "codex"})

    for target in TARGETS:
        box.run(AIDEMEMO, "init", "--agent", target, "--source-id", "shop", cwd=repository)
    store = str(repository / "_meta" / "wiki.sqlite")
    assert assert_connected(box, repository).count(store) == 3
    # Gemini CLI alone does not look upwards for a project's file.
    assert assert_connected(box, repository / "src").count(store) == 2
    assert store in read_by_codex(box, repository / "src")["args"]
    assert store not in read_by_codex(box, box.home)["args"]
    assert json.loads(box.run(AIDEMEMO, "doctor", "--json", cwd=repository))["findings"] == []
    assert "shared between coding agents" in box.run("opencode", "debug", "skill")
    assert "shared between coding agents" in box.run("gemini", "skills", "list")


@pytest.mark.parametrize("scope", ["user", "project"])
def test_http(box, repository, bridge, scope):
    for target in TARGETS:
        install(box, target, "--http", "--port", bridge.port, "--scope", scope, cwd=repository)
    trust(box, repository)
    if scope == "project":
        box.env[TOKEN_VARIABLE] = bridge.token
    assert_connected(box, repository)
    assert read_by_codex(box, repository)["url"] == bridge.url("project:shop", "codex")


def test_codex_loads_the_skill_the_hook_and_the_store_of_its_directory(box, repository):
    box.run(AIDEMEMO, "init", "--agent", "codex", cwd=repository)
    box.run(AIDEMEMO, "hook", "install", "--target", "codex")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["codex", "app-server"], cwd=repository, env=box.env, **pipes) as codex:

        def ask(method, **params):
            request = {"id": method, "method": method, "params": params}
            print(json.dumps(request), file=codex.stdin, flush=True)
            return next(line for line in codex.stdout if json.loads(line).get("id") == method)

        ask("initialize", clientInfo={"name": "test", "version": "1"})
        assert "shared between coding agents" in ask("skills/list")
        assert "hook session-start --target codex" in ask("hooks/list")
        assert "aidememo_context" in ask("mcpServerStatus/list")
    assert not (box.home / ".aidememo" / "memory.sqlite").exists()


def test_claude_code_runs_the_hook(box):
    box.run(AIDEMEMO, "fact", "add", "Deploys are on Tuesdays")
    box.run(AIDEMEMO, "hook", "install")
    box.run("claude", "--init-only", "--debug-file", log := box.home / "log")
    assert "Deploys are on Tuesdays" in log.read_text()


def test_the_plugin_is_valid_and_installs_from_a_clone(box, repository):
    for folder in (PLUGIN, CHECKOUT):
        assert "Validation passed" in box.run("claude", "plugin", "validate", "--strict", folder)
    (box.home / "bin" / "aidememo").symlink_to(AIDEMEMO)
    box.run("claude", "plugin", "marketplace", "add", CHECKOUT)
    box.run("claude", "plugin", "install", "aidememo@aidememo")
    trust(box, repository)
    assert re.search(r"aidememo.* Connected", box.run("claude", "mcp", "list", cwd=repository))
    claude = json.loads(box.run(AIDEMEMO, "doctor", "--json"))["agents"][0]
    assert claude["mcp_works"] and claude["skill_installed"] and claude["hook_installed"]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_conformance_suite(tmp_path, scenario):
    commands = npm_install(CONFORMANCE)
    serve = [AIDEMEMO, "mcp-serve", tmp_path / "store.sqlite", "--port", "0", "--no-auth"]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stderr.readline().split()[-1]
            done = subprocess.run(
                ["conformance", "server", "--url", url, "--scenario", scenario],
                env={"HOME": os.environ["HOME"], "PATH": str(commands)},
                capture_output=True,
                text=True,
            )
        finally:
            server.terminate()
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"Passed: ([1-9]\d*)/\1, 0 failed", done.stdout), done.stdout
