"""What is particular to Gemini CLI, whose server and hook share one file with comments."""

import json

import json5

from aidememo_mcp.installers.clients import Gemini, effective
from tests.helpers.support import AIDEMEMO
from tests.installers.test_doctor import faults, put
from tests.installers.test_server_environment import NEEDED, needed, probed  # noqa: F401

OWN = '{\n  // Mine.\n  "ui": {"theme": "Dracula"}\n}\n'


def test_the_server_and_the_hook_keep_each_other_and_a_comment(cli, home, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI_HOME", str(home / "other"))
    (path := home / "other" / ".gemini" / "settings.json").parent.mkdir(parents=True)
    path.write_text(OWN)
    cli("mcp-install", "--target", "gemini-cli", "--no-verify")
    cli("hook", "install", "--target", "gemini")
    settings = json5.loads(path.read_text())
    assert settings["mcpServers"]["aidememo"]["env"]["AIDEMEMO_ACTOR_ID"] == "gemini"
    [[hook]] = [group["hooks"] for group in settings["hooks"]["BeforeAgent"]]
    assert hook["timeout"] == 5000 and hook["command"].endswith("--target gemini --at-prompt")
    [agent] = [
        one for one in json.loads(cli("doctor", "--json"))["agents"] if one["hook_installed"]
    ]
    assert agent["target"] == "gemini" and agent["mcp_works"]

    cli("hook", "uninstall", "--target", "gemini")
    cli("mcp-install", "--target", "gemini", "--uninstall")
    assert "// Mine." in path.read_text() and "aidememo" not in path.read_text()


def test_only_variables_that_it_would_keep_back_are_named(cli, needed, probed):  # noqa: F811
    cli("mcp-install", "--target", "gemini")
    named = Gemini().user_slot().read()["env"]
    assert named["PGPASSWORD"] == "${PGPASSWORD}"
    assert {"PGSSLKEY", "HTTPS_PROXY"} < named.keys() and not {"HF_HOME", "HF_TOKEN"} & named.keys()
    assert probed[0].items() >= NEEDED.items() and "DEPLOY_KEY" not in probed[0]


def test_a_projects_entry_counts_only_at_the_top_of_the_project(cli, repository, monkeypatch):
    put(Gemini().project_slot(repository), {"command": AIDEMEMO, "args": ["mcp"]})
    assert effective(Gemini(), repository) is None
    assert f"start it in {repository} itself" in faults(cli)[0]["reason"]
    monkeypatch.chdir(repository)
    assert effective(Gemini(), repository)[0].scope == "project"


def test_its_older_spelling_of_a_url_is_understood_and_replaced(cli, bridge):
    entry = {"httpUrl": bridge.url("shop", "mine"), "headers": bridge.headers}
    put(Gemini().user_slot(), entry)
    assert faults(cli) == []
    cli("mcp-install", "--target", "gemini", "--no-verify")
    written = Gemini().user_slot().read()
    assert "httpUrl" not in written and written["env"]["AIDEMEMO_ACTOR_ID"] == "mine"
