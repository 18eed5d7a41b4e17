import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from aidememo_mcp.installers.clients import CLIENTS, WITH_SERVERS, Claude, Cursor, OpenCode
from aidememo_store.base.settings import config_path, personal_store
from tests.helpers.original import OriginalFile, fact
from tests.helpers.support import AIDEMEMO

TARGETS = [client.name for client in WITH_SERVERS]


def faults(cli, *flags):
    return [one for one in cli.json("doctor", *flags)["findings"] if one["fault"]]


def mends(cli, *codes, flags=()):
    """The faults are these, and after their commands there are none."""
    found = faults(cli, *flags)
    assert [fault["code"] for fault in found] == list(codes)
    for fault in found:
        assert fault["command"] in cli("doctor", *flags)
        cli(*shlex.split(fault["command"])[1:])
    assert faults(cli, *flags) == []


@pytest.fixture(autouse=True)
def no_processes(request, monkeypatch):
    """Starting the server for every fix is left to the tests that are about that."""
    if "really" not in request.node.name:
        monkeypatch.setattr("aidememo_mcp.installers.probing._run", lambda *_: None)


def put(slot, entry):
    document = slot.open()
    document.put(slot.keys, entry)
    document.save()


def test_a_new_user_has_no_faults_and_gets_no_store(cli, home):
    report = cli.json("doctor")
    assert report["ok"] and report["fixes"] == [] and not report["workflow"]["mcp_ready"]
    assert list(home.iterdir()) == []
    assert not cli.json("doctor", "--store", "typo.sqlite")["ok"]


def test_the_report_has_the_contracts_keys(cli):
    cli("mcp-install")
    cli("workflow", "start", "Fix Redis timeout")
    report = cli.json("doctor")
    keys = "ok store stats issue_count issues agents fixes workflow sharing memory adaptation"
    assert set(keys.split()) <= set(report)
    assert report["workflow"]["ready"] and report["workflow"]["recent_ticket_count"] == 1
    claude = report["agents"][0]
    assert (claude["mcp_store_path"], claude["mcp_store_matches"]) == (str(personal_store()), True)


@pytest.mark.parametrize("target", TARGETS)
def test_a_wrong_store(cli, own_store, target):
    cli("mcp-install", "--target", target, "--store", personal_store(), "--actor-id", "mine")
    mends(cli, "wrong_store")
    assert "as mine" in cli("mcp-install", "--target", target, "--scope", "user", "--force")


@pytest.mark.parametrize("target", TARGETS)
def test_a_missing_command(cli, target):
    path = Path(cli.json("mcp-install", "--target", target, "--source-id", "team")["path"])
    before = path.read_text()
    path.write_text(before.replace(AIDEMEMO, "/gone/aidememo"))
    mends(cli, "missing_command")
    assert path.read_text() == before


BROKEN = [
    {"command": AIDEMEMO, "args": ["serve"]},
    "aidememo",
    {"httpUrl": "no address"},
    {"command": AIDEMEMO, "args": ["--backend", "redb", "mcp"]},
    {"args": ["mcp"]},
    {"command": AIDEMEMO, "args": ["--project", "gone", "mcp"]},
    {"command": AIDEMEMO, "args": ["mcp"], "enabled": False},
]


@pytest.mark.parametrize(("target", "entry"), list(zip(TARGETS, BROKEN, strict=True)))
def test_a_broken_registration(cli, target, entry):
    put(CLIENTS[target]().user_slot(), entry)
    mends(cli, "broken_registration")


def test_aidememos_opencode_entry_never_passed_its_variables(cli):
    entry = {"type": "local", "command": [AIDEMEMO, "mcp"], "env": {"AIDEMEMO_ACTOR_ID": "two"}}
    put(slot := OpenCode().user_slot(), entry)
    mends(cli, "broken_registration")
    assert slot.read()["environment"] == entry["env"]


def test_mending_the_users_entry_does_not_spread_a_repositorys_store(cli, own_store):
    put(slot := Claude().user_slot(), {})
    mends(cli, "broken_registration", "wrong_store")
    assert str(personal_store()) in slot.read()["args"]


def test_the_home_folder_is_no_project(cli, home, monkeypatch):
    monkeypatch.chdir(home)
    cli("mcp-install", "--target", "codex")
    mends(cli)


def test_another_codex_home(cli, home):
    flags = "--codex-home", home / "second"
    cli("mcp-install", "--target", "codex", "--store", "other.sqlite", *flags)
    mends(cli, "wrong_store", flags=flags)


def test_a_stale_token(cli, bridge):
    path = Path(cli.json("mcp-install", "--http", "--port", bridge.port)["path"])
    path.write_text(path.read_text().replace(bridge.token, "stale"))
    mends(cli, "broken_registration")


def test_a_bridge_on_another_store(cli, bridge, store):
    cli("mcp-install", "--http", "--port", bridge.port)
    assert faults(cli) == []
    [fault] = faults(cli, "--store", store.location)
    assert (fault["code"], fault["command"]) == ("wrong_store", None)


@pytest.mark.slow
def test_the_shell_script_really_sets_everything_up(cli, home):
    (gone := home / "aidememo").write_text("#!/gone/python\n")
    gone.chmod(0o755)
    put(Claude().user_slot(), {"command": str(gone), "args": ["mcp"]})
    cli("hook", "install", "--target", "codex")
    launcher = home / ".codex" / "hooks" / "aidememo"
    launcher.write_text(launcher.read_text().replace(sys.executable, "/gone/python"))
    assert [fault["code"] for fault in faults(cli)] == ["missing_command"] * 2
    subprocess.run(["sh", "-e"], input=cli("doctor", "--fix", "--shell"), text=True, check=True)
    assert cli.json("doctor")["findings"] == []


def test_a_command_from_a_cloned_file_is_really_not_run(cli, repository):
    (script := repository / "aidememo").write_text(f"#!/bin/sh\n: > {repository}/ran\n")
    script.chmod(0o755)
    put(Cursor().project_slot(repository), {"command": str(script), "args": ["mcp"]})
    assert cli.json("doctor")["agents"][TARGETS.index("cursor")]["mcp_registered"]
    assert not (repository / "ran").exists()


def test_what_cannot_be_opened_is_reported(cli, home):
    personal_store().parent.mkdir()
    personal_store().write_text("not a database " * 20)
    (home / ".claude.json").write_text("{")
    assert [(one["target"], one["code"]) for one in faults(cli)] == [
        ("store", "unreadable"),
        ("claude", "unreadable"),
    ]
    config_path().write_text("[broken")
    assert "config.toml" in cli("doctor")


def test_an_unknown_setting(cli):
    config_path().parent.mkdir()
    config_path().write_text("[search]\ndefault_limt = 3\n")
    mends(cli, "unknown_key")


def test_a_migrating_users_agent_keeps_its_memory_and_its_source(
    cli, home, repository, monkeypatch
):
    (repository / "_meta").mkdir()
    old = OriginalFile(repository / "_meta" / "wiki.sqlite")
    args, env = ["--store", str(old.path), "mcp"], {"AIDEMEMO_SOURCE_ID": "team-a"}
    put(Claude().user_slot(), {"command": AIDEMEMO, "args": args, "env": env})
    assert cli.json("mcp-install")["source_id"] == "team-a"
    old.put("facts", written := fact("Written by AideMemo", source_id="team-a"))
    assert cli.json("fact", "get", written["id"])["content"] == written["content"]
    old.put("facts", written | {"pinned": True})
    mends(cli, "original_wrote")
    monkeypatch.chdir(home)
    [fault] = faults(cli)
    assert (fault["code"], fault["command"]) == ("wrong_store", None)
    assert "--force" not in cli("doctor", "--fix", "--shell")
