import json
import shlex
import subprocess
import tomllib

import pytest

from aidememo_store.base.settings import config_path
from tests.helpers.stand_in import StandIn


def test_a_profile_is_kept_beside_the_rest_of_the_config(cli, tmp_path, home):
    config_path().parent.mkdir()
    config_path().write_text("# mine\n[search]\ndefault_limit = 5\n")
    cli("agent", "add", "a.b", "--type", "codex", "--model", "old")
    flags = "--agent claude --config-home ~ --workspace . --binary bin/c --pass-env A --pass-env B"
    added = cli.json("installation", "add", "a.b", *flags.split(), "--source-id", "blog")
    profile = {
        "agent": "claude",
        "env_policy": "core",
        "binary": str(tmp_path / "bin/c"),
        "config_home": str(home),
        "workspace": str(tmp_path),
        "source_id": "blog",
        "pass_env": ["A", "B"],
    }
    assert added == {"alias": "a.b", "replaced": True, "installation": profile}
    assert cli.json("agent", "list") == {"a.b": profile}
    assert tomllib.loads(cli("agent", "show", "a.b")) == profile
    assert cli("agent", "list") == f"a.b agent=claude source=blog workspace={tmp_path}\n"
    assert cli.json("agent", "remove", "a.b") == {"alias": "a.b", "removed": True}
    assert config_path().read_text().strip() == "# mine\n[search]\ndefault_limit = 5"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("agent add é --type codex", "alias"),
        ("agent add a --type codex --home nowhere", "not a folder"),
        ("agent add a --type codex --pass-env KEY=hunter2", "not values"),
        ("agent remove a", "no agent is registered"),
        ("handoff run a", "no agent is registered"),
        ("handoff run", "name one agent"),
    ],
)
def test_bad_input_saves_and_repeats_nothing(cli, line, cause):
    error = cli.error(*line.split())
    assert (cause in error, "hunter2" in error, config_path().exists()) == (True, False, False)


def test_a_broken_profile_is_named_and_can_be_removed(cli, session):
    config_path().parent.mkdir()
    config_path().write_text('[installations.old]\nagent = "vim"\n')
    assert "installations.old in config.toml" in cli.error("agent", "list")
    cli("handoff", "send", "oncall")
    cli("agent", "remove", "old")
    assert cli.json("agent", "list") == {}


def test_send_takes_the_profile_and_prints_a_run_that_works(cli, session, tmp_path, monkeypatch):
    binary = StandIn.write(tmp_path).path
    cli("agent", "add", "one", "--type", "claude", "--binary", binary, "--source-id", "shop")
    monkeypatch.delenv("AIDEMEMO_SOURCE_ID")
    line = cli("handoff", "send", "one").splitlines()[2]
    result = json.loads(cli(*shlex.split(line.removeprefix("Run: aidememo"))))
    shown = cli.json("handoff", "show", result["handoff_id"])
    assert (shown["to_agent"], shown["outcome"]) == ("claude", "succeeded")
    cli("agent", "add", "two", "--type", "manual", "--source-id", "blog")
    assert session in cli.error("handoff", "send", "two")
    assert "handoff accept" in cli("handoff", "send", "two", "--source-id", "shop")
    assert "manual" in cli.error("handoff", "run", "two")


def test_a_failed_run_puts_its_line_on_stderr(cli, session, tmp_path):
    cli("agent", "add", "one", "--type", "codex", "--binary", StandIn.write(tmp_path, "").path)
    sent = cli.json("handoff", "send", "one")["handoff_id"]
    assert "either" in cli.error("handoff", "run", "one", sent, "--next")
    status, out, err = cli.run("handoff", "run", "--installation", "one", sent)
    line, error = err.splitlines()
    assert (status, out, json.loads(line)["status"]) == (1, "", "failed")
    assert error.endswith("the agent gave no result")


def test_an_agent_is_not_given_another_repositorys_work(bare_cli, tmp_path, monkeypatch):
    for name in ("shop", "blog"):
        subprocess.run(["git", "init", "-q", tmp_path / name], check=True)
    binary = StandIn.write(tmp_path).path
    bare_cli("agent", "add", "one", "--type", "codex", "--binary", binary, "--workspace", "blog")
    monkeypatch.chdir(tmp_path / "shop")
    session = bare_cli.json("workflow", "start", "Fix checkout")["session_id"]
    bare_cli("handoff", "send", "one", session, "--from", "alice")
    assert "no handoff is pending" in bare_cli.error("handoff", "run", "one")
    assert json.loads(bare_cli("handoff", "run", "one", "--workspace", "."))["ok"]
