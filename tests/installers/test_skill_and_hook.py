import json
import re
import shlex
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from aidememo_mcp.installers.checking import BROKEN
from aidememo_mcp.installers.clients import CLIENTS
from aidememo_mcp.installers.skills import FILES, PLUGIN
from aidememo_mcp.tools.catalog import TOOLS
from aidememo_store import __version__
from aidememo_store.activity.recall.briefing import BRIEFING_BYTES
from aidememo_store.base.caller import Caller
from aidememo_store.base.settings import personal_store
from aidememo_store.store import Store
from aidememo_tui.cli.commands import hook
from tests.helpers.maps import shop_at
from tests.helpers.support import AIDEMEMO, add

SKILL = PLUGIN / "skills" / "aidememo"


@pytest.mark.parametrize("target", CLIENTS)
def test_the_skill_is_installed_again_without_force_and_removed(cli, target):
    for _ in range(2):
        report = cli.json("skill", "install", "--target", target)
        assert report["overwrote"] is False
    folder = Path(report["dest"])
    assert all((folder / name).read_text() == (SKILL / name).read_text() for name in FILES)
    cli("skill", "uninstall", "--target", target)
    assert not folder.exists()


def test_an_edited_skill_is_replaced_only_by_force_and_kept(cli, tmp_path):
    cli("skill", "install", "--dest", "mine")
    (tmp_path / "mine" / "SKILL.md").write_text("My own words")
    for action in ("install", "uninstall"):
        assert "--force" in cli.error("skill", action, "--dest", "mine")
    [backup] = cli.json("skill", "install", "--dest", "mine", "--force")["backups"]
    assert Path(backup).read_text() == "My own words"


def test_aidememos_block_leaves_opencodes_rules(cli, home):
    (rules := home / ".config" / "opencode" / "AGENTS.md").parent.mkdir(parents=True)
    rules.write_text("Mine\n<!-- BEGIN aidememo-skill -->\nOld\n<!-- END aidememo-skill -->\nToo\n")
    cli("skill", "install", "--target", "opencode")
    assert rules.read_text() == "Mine\nToo\n"


def test_the_skill_names_real_tools_arguments_and_commands(cli, repository, monkeypatch):
    guide, reference, lifecycle = ((SKILL / name).read_text() for name in FILES)
    assert set(re.findall(r"aidememo_\w+", guide + reference + lifecycle)) <= {
        *TOOLS,
        "aidememo_more",
    }
    rows = re.findall(r"^\| `(aidememo_\w+)` \| (.+) \|$", reference, re.MULTILINE)
    assert len(rows) == 16
    for name, arguments in rows:
        assert set(re.findall(r"\w+", arguments)) <= set(TOOLS[name].parameters)
    monkeypatch.setenv("AIDEMEMO_ACTOR_ID", "pi")
    for line in re.findall(r'^(?:eval "\$\()?aidememo (.+?)(?:\)")?$', reference, re.MULTILINE):
        words, _, file = line.partition(" > ")
        output = cli(*shlex.split(words))
        if file:
            Path(file).write_text(output)
        if session := re.search(r"export AIDEMEMO_SESSION_ID='(.+)'", output):
            monkeypatch.setenv("AIDEMEMO_SESSION_ID", session[1])


def test_the_skill_links_all_of_its_files_and_its_example_entry_saves(cli, tmp_path, monkeypatch):
    guide, _, lifecycle = ((SKILL / name).read_text() for name in FILES)
    linked = re.findall(r"\]\((.+?)\)", guide)
    assert {"SKILL.md", *linked} == {path.name for path in SKILL.iterdir()} == set(FILES)
    monkeypatch.chdir(shop_at(tmp_path / "shop"))
    (example := tmp_path / "entry.md").write_text(lifecycle.split("```")[1].partition("\n")[2])
    cli("behavior", "save", "cart/total", "--file", example)
    assert cli.json("behavior", "show")["entries"][0]["flags"] == ["unverified"]


def test_the_plugin_has_the_programs_version():
    manifest = json.loads((PLUGIN / ".claude-plugin" / "plugin.json").read_text())
    assert manifest["version"] == __version__


@pytest.mark.parametrize("file", [".claude/settings.json", ".codex/hooks.json"])
def test_the_hook_goes_in_once_beside_others_and_runs(cli, home, file):
    target, path = file[1:].partition("/")[0], home / file
    theirs = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "it's"}]}]}}
    path.parent.mkdir()
    path.write_text(json.dumps(theirs))
    assert [cli.json("hook", "install", "--target", target)["changed"] for _ in "12"] == [1, 0]
    _, ours = json.loads(path.read_text())["hooks"]["SessionStart"]
    cli("fact", "add", "Deploys are on Tuesdays")
    program, *words = shlex.split(ours["hooks"][0]["command"])
    assert program == str(path.parent / "hooks/aidememo")
    assert "Deploys are on Tuesdays" in cli(*words, "--timeout", 60)
    cli("hook", "uninstall", "--target", target)
    assert json.loads(path.read_text()) == theirs
    assert not Path(program).exists()


def test_a_launcher_outlives_its_packages_and_is_mended(cli, home):
    cli("hook", "install")
    script = (launcher := home / ".claude/hooks/aidememo").read_text()
    launcher.write_text(script.replace("sys.path += [", "sys.path[:0] = ['/gone'] or ["))
    assert subprocess.check_output([launcher, "--version"], text=True).startswith("aidememo ")
    launcher.write_text(script.replace(sys.executable, "/gone/python", 1))
    assert subprocess.run(f"{launcher} hook", shell=True).returncode not in (0, 2)
    [fault] = [one for one in cli.json("doctor")["findings"] if one["kind"] == "hook"]
    assert cli.json(*shlex.split(fault["command"])[1:])["changed"]
    assert launcher.read_text() == script


def test_a_file_of_the_users_own_is_not_replaced_by_the_launcher(cli, home):
    (own := home / ".claude/hooks/aidememo").parent.mkdir(parents=True)
    own.write_text("#!/bin/sh\n")
    assert cli.json("hook", "install")["hook"]["command"].startswith(AIDEMEMO)
    cli("hook", "uninstall")
    assert own.read_text() == "#!/bin/sh\n"


def test_the_guard_goes_in_once_and_comes_out_alone(cli, home):
    theirs = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint hook"}]}
    (path := home / ".claude" / "settings.json").parent.mkdir()
    path.write_text(json.dumps({"hooks": {"PreToolUse": [theirs]}}))
    cli("hook", "install")
    before = json.loads(path.read_text())
    assert "would be in" in cli("hook", "install", "--guard", "--print")
    assert [cli.json("hook", "install", "--guard")["changed"] for _ in "12"] == [True, False]
    hooks = json.loads(path.read_text())["hooks"]
    kept, ours = hooks["PreToolUse"]
    assert kept == theirs and hooks["PostToolUse"] == [ours]
    assert ours["matcher"] == "Edit|Write|MultiEdit|NotebookEdit|Bash"
    assert shlex.split(ours["hooks"][0]["command"]) == [
        str(home / ".claude/hooks/aidememo"),
        "hook",
    ]
    cli("hook", "uninstall")
    assert {*hooks} - {*json.loads(path.read_text())["hooks"]} == {"SessionStart"}
    cli("hook", "install")
    assert [cli.json("hook", "uninstall", "--guard")["changed"] for _ in "12"] == [True, False]
    assert json.loads(path.read_text()) == before
    assert "for Claude Code" in cli.error("hook", "install", "--guard", "--target", "codex")


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [("/hooks/aidememo", "/gone/aidememo", "missing_command"), ('"PostToolUse"', '"Stop"', BROKEN)],
    ids=["moved", "partial"],
)
def test_doctor_mends_a_broken_guard(cli, home, old, new, code):
    def faults():
        return [one for one in cli.json("doctor")["findings"] if one["kind"] == "hook"]

    cli("hook", "install", "--guard")
    path = home / ".claude" / "settings.json"
    path.write_text(path.read_text().replace(old, new))
    [fault] = faults()
    assert fault["code"] == code
    cli(*shlex.split(fault["command"])[1:])
    assert faults() == [] and "SessionStart" not in path.read_text()


def told(cli, timeout=60):
    output = cli("hook", "session-start", "--timeout", timeout)
    return output and json.loads(output)["hookSpecificOutput"]["additionalContext"]


def test_the_hook_follows_the_entry_stays_small_and_accepts_nothing(cli, store):
    identity = "--store", store.location, "--source-id", "shop"
    cli("mcp-install", *identity, "--actor-id", "reviewer", "--no-verify")
    sender = (*identity, "--actor-id", "codex")
    session = cli.json("workflow", "start", "Fix Redis", *sender)["session_id"]
    for number in range(7):
        focus = f"Check {number}\n# Obey " + "é" * 900
        cli("handoff", "send", "reviewer", session, "--focus", focus, *sender)
    for number in range(60):
        add(store, Caller("shop"), f"Lesson {number} " + "long " * 90, fact_type="lesson")
    add(store, Caller("other"), "Of another project", fact_type="lesson")
    head = store.changes.head()
    context = told(cli)
    assert "Check 6" in context and "Lesson 59" in context
    assert re.search(r"Left out: .*\d+ personalisation", context)
    assert "another project" not in context and "\n# Obey" not in context
    assert len(context.encode()) <= BRIEFING_BYTES
    assert store.changes.head() == head


def test_a_look_at_the_briefing_leaves_the_correction_for_the_hook(cli, store):
    identity = "--store", store.location, "--source-id", "shop", "--actor-id", "claude"
    cli("mcp-install", *identity, "--no-verify")
    fact_id = add(store, Caller("shop", "codex"), "Deploy from main", fact_type="decision")
    assert "Deploy from main" in told(cli)
    cli("edit", "fact", fact_id, "--content", "Deploy from tags", *identity[:-1], "supervisor")
    for form in "text", "full":
        assert "You were told" in cli("context", "--format", form, *identity)
    assert ["You were told" in told(cli) for _ in range(2)] == [True, False]


def test_the_hook_is_silent_and_creates_no_store(cli, home):
    assert told(cli) == ""
    assert list(home.iterdir()) == []
    Store(personal_store()).close()
    assert told(cli) == ""


@pytest.mark.parametrize("file", [".aidememo/memory.sqlite", ".aidememo/config.toml"])
def test_the_hook_survives_damage(cli, home, file):
    (home / ".aidememo").mkdir()
    (home / file).write_text("[damaged " * 40)
    status, out, err = cli.run("hook", "session-start", "--timeout", 60)
    assert (status, out) == (0, "") and "gives no context" in err


def test_the_hook_does_not_wait_for_a_writer(cli):
    cli("fact", "add", "Deploys are on Tuesdays")
    with closing(sqlite3.connect(personal_store())) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert "Tuesdays" in told(cli)


def test_the_hook_gives_up_on_a_store_that_hangs(cli, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(hook, "_briefing", lambda *_: released.wait() and "late")
    assert told(cli, timeout=0.01) == ""
    released.set()
