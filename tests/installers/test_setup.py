"""`aidememo setup`, in a home with agents' folders and no agent's program."""

import io
import json
import shutil
from pathlib import Path

import pytest

from aidememo_store.base.settings import Settings, personal_store
from aidememo_store.store import Store
from aidememo_tui.launch import workbench_setup
from tests.helpers.conversations import fix_the_pool, remember_in_claude
from tests.tui.driving import at_the_workbench

RECORD = (
    "# 1. Use Postgres\n\nDate: 2019-03-01\n\n## Status\n\nAccepted\n\n## Decision\n\nWe use it.\n"
)


@pytest.fixture(autouse=True)
def own_path(tmp_path, monkeypatch):
    (folder := tmp_path / "bin").mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))


@pytest.fixture
def machine(home, repository):
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text('# Mine\nmodel = "large"\n')
    fix_the_pool(repository)
    remember_in_claude(repository, "style.md", "---\ntype: user\n---\nLikes short replies")
    (repository / "AGENTS.md").write_text("# Rules\n\n- Always run make lint\n- Never force-push\n")
    (repository / "docs/adr").mkdir(parents=True)
    (repository / "docs/adr/0001-use-postgres.md").write_text(RECORD)
    (repository / "README.md").write_text("A marsupial shop.\n")


def files_of(home):
    found = (path for path in home.rglob("*") if ".aidememo" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in found}


def found(cli, query):
    return [hit["source"] for hit in cli.json("search", query)]


def test_it_shows_its_plan_and_does_nothing_unasked(cli, home, machine, monkeypatch):
    before = files_of(home)
    status, out, err = cli.run("setup")
    assert status == 1 and err.endswith("Error: nothing was done; give --yes to go ahead\n")
    for planned in (
        "Claude Code\n  add the memory server to ~/.claude.json",
        "read 1 conversation and 1 memory file in ~/.claude/projects",
        "Codex\n  add the memory server to ~/.codex/config.toml",
        "AGENTS.md, docs/adr/0001-use-postgres.md",
    ):
        assert planned in out
    monkeypatch.setattr("sys.stdin", answer := io.StringIO("n\n"))
    answer.isatty = lambda: True
    assert "not confirmed" in cli.run("setup").err
    assert files_of(home) == before
    assert not personal_store().exists()


def test_one_run_sets_up_a_second_changes_nothing_and_undo_takes_it_back(cli, home, machine):
    before = files_of(home)
    out = cli("setup", "--yes")
    assert "server, skill, hook, 1 conversation, 1 turn, 1 mended error, 1 memory" in out
    assert 'What came of "Find out why the worker\'s connection pool runs dry"?' in out
    assert "No faults in the set-up" in cli("doctor")
    assert found(cli, "exhausted") == ["claude:one"]
    assert found(cli, "force-push")[0].startswith("AGENTS.md")
    assert found(cli, "marsupial") == []
    told = cli("hook", "session-start", "--target", "claude")
    assert all(
        text in told for text in ("Never force-push", "1 earlier conversation", "short replies")
    )
    with Store(personal_store()) as store:
        head, after = store.changes.head(), files_of(home)
        assert cli("setup") == "Nothing has changed.\n"
        assert (store.changes.head(), files_of(home)) == (head, after)
    cli.add("The till is in the basement")
    cli("setup", "--undo", "--yes")
    assert files_of(home) == before
    assert [fact["content"] for fact in cli.json("fact", "list")] == ["The till is in the basement"]
    assert found(cli, "exhausted") == []
    assert cli("setup", "--undo") == "Nothing to undo.\n"
    cli("setup", "--yes", "--target", "claude")
    assert all(found(cli, word) for word in ("exhausted", "force-push", "replies"))


def test_undo_leaves_what_was_there_before(cli, home, machine, repository):
    cli("skill", "install", "--target", "claude")
    cli("hook", "install", "--target", "claude")
    cli("import", "--from", "claude")
    cli("ingest", repository / "AGENTS.md")
    before = files_of(home)
    done = cli.json("setup", "--yes", "--target", "claude-code")["done"]
    assert done == {"Claude Code": ["server"], "This repository": ["1 fact from 1 document"]}
    cli("setup", "--undo", "--yes")
    assert files_of(home) == before
    assert [bool(found(cli, word)) for word in ("exhausted", "force-push", "postgres")] == [
        True,
        True,
        False,
    ]


def test_it_passes_over_what_it_would_have_to_replace(cli, home, machine):
    (home / ".claude.json").write_text(json.dumps({"mcpServers": {"aidememo": {"command": "x"}}}))
    (home / ".claude/settings.json").write_text("{broken")
    reply = cli.json("setup", "--yes", "--no-history", "--target", "claude")
    assert reply["done"]["Claude Code"] == ["skill"]
    assert "not written for this program" in reply["notices"][0]
    assert "is not valid JSON" in reply["notices"][1]
    assert found(cli, "exhausted") == []


def test_an_agent_on_the_path_is_found_and_none_is_no_error(cli, tmp_path):
    assert cli("setup") == (
        "No agent was found. Install one, or name it with --target.\n\nNothing has changed.\n"
    )
    (tmp_path / "bin/gemini").touch(0o755)
    assert cli.run("setup").out.startswith("Gemini CLI\n  add the memory server to ~/.gemini/")
    assert "unknown target" in cli.run("setup", "--target", "clod").err


async def test_an_empty_workbench_offers_it(home, machine):
    shutil.rmtree(home / ".codex")
    async with at_the_workbench(
        workbench_setup(personal_store(), Settings(), bridge=False)
    ) as alice:
        await alice.sees("Press J to set up")
        await alice.press("J")
        await alice.sees("Set up the memory?", "read 1 conversation", "They stay on this machine")
        await alice.press("enter")
        await alice.sees("1 mended error", "Try next")
        await alice.press("escape")
        await alice.sees("Conversation · Claude Code", "Never force-push")
    assert Path(home / ".claude/skills/aidememo/SKILL.md").exists()


def test_undo_keeps_the_skill_and_hook_that_another_store_uses(cli, home, machine, tmp_path):
    skill, other = home / ".claude/skills/aidememo/SKILL.md", ("--store", tmp_path / "other.sqlite")
    cli("setup", "--yes", "--target", "claude")
    cli("setup", "--yes", "--target", "claude", *other)
    cli("setup", "--undo", "--yes")
    assert skill.exists()
    cli("setup", "--undo", "--yes", *other)
    assert not skill.exists()
