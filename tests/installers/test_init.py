import subprocess

import pytest

from aidememo_store.base.settings import REPOSITORY_STORE, personal_store


@pytest.mark.slow
def test_one_command_gives_a_repository_its_store_pages_and_agent(cli, repository):
    (docs := repository / "docs").mkdir()
    (docs / "Redis.md").write_text("## Decision\n\nKeep the pool at 16.\n")
    report = cli.json("init", docs, "--agent", "claude", "--actor-id", "one")
    assert report["store_path"] == str(repository / REPOSITORY_STORE)
    assert [step["status"] for step in report["steps"]] == ["ok"] * 4
    assert report["ingest"]["facts_added"] == 1
    assert "pool at 16" in cli("search", "pool")
    assert cli.json("doctor")["findings"] == []
    assert not personal_store().exists()
    untracked = subprocess.check_output(["git", "status", "-suall"], cwd=repository, text=True)
    assert "sqlite" not in untracked
    again = cli("init", docs, "--agent", "claude")
    assert "facts: 0 added" in again and "Already connected claude as one" in again


def test_pi_gets_only_the_skill_and_a_named_store_is_used(cli, tmp_path):
    report = cli.json("init", "later", "--no-ingest", "--agent", "pi", "--store", "team.sqlite")
    assert [step["status"] for step in report["steps"]] == ["ok", "skipped", "skipped", "ok"]
    assert (tmp_path / "team.sqlite").exists()


def test_bad_arguments_create_nothing(cli, tmp_path):
    assert "not a folder" in cli.error("init", "typo")
    assert "unknown target" in cli.error("init", ".", "--agent", "emacs")
    assert not (tmp_path / "_meta").exists()
