import json
import signal
from pathlib import Path

import pytest

from tests.helpers.support import AIDEMEMO
from tests.helpers.terminal import Terminal


@pytest.fixture
def docs(tmp_path):
    (tmp_path / "docs" / "sub").mkdir(parents=True)
    (tmp_path / "docs" / "sub" / "Redis.md").write_text("## Pool\nTen.")
    return tmp_path / "docs"


def test_ingest_reports_a_bad_file_and_reads_the_rest(cli, docs):
    (docs / "Bad.md").write_bytes(b"\n\xff")
    status, out, err = cli.run("ingest", "docs", "-i", "--json")
    assert (status, json.loads(out)["facts_added"]) == (1, 1)
    assert err.startswith(f"{docs / 'Bad.md'}:2: it is not UTF-8")
    (docs / "Bad.md").unlink()
    assert "Facts: 0 added" in cli("ingest", "docs")
    assert cli.json("stats")["last_ingest_at"]
    assert "no folder" in cli.error("ingest", "dcos")


def test_watch_follows_edits_and_moves_and_outlasts_a_bad_file(cli, docs, store, agent):
    with Terminal([AIDEMEMO, "watch", "docs"], size=(200, 30)) as terminal:
        terminal.sees("Facts: 1 added", "Watching")
        (docs / "Bad.md").write_bytes(b"\xff")
        terminal.sees("Bad.md:1: it is not UTF-8")
        (docs / "sub" / "Redis.md").write_text("## Pool\nTwenty.")
        terminal.sees("1 superseded")
        assert [fact.content for fact in store.facts.newest(agent)] == ["Twenty."]
        (docs / "sub").rename(docs.parent / "elsewhere")
        terminal.sees("1 archived")
        terminal.process.kill(signal.SIGINT)
        assert terminal.exit_code() == 130


def test_backup_and_restore(cli):
    kept = cli.add("Before.")
    made = cli.json("backup", "create", "backups")
    assert json.loads(Path(made["manifest_uri"]).read_text()) == made["manifest"]
    cli.add("After.")
    assert made["destination"] in cli.error("backup", "restore", "backups")
    assert "--force" in cli.error("backup", "restore", made["destination"])
    restored = cli.json("backup", "restore", made["destination"], "-f")
    assert [fact["id"] for fact in cli.json("fact", "list")] == [kept]
    assert len(cli.json("--store", restored["previous_store"], "fact", "list")) == 2


def test_backup_refusals_create_nothing(cli, tmp_path):
    before = set(tmp_path.iterdir())
    assert "s3:// is not supported" in cli.error("backup", "create", "s3://bucket/x")
    assert "no store" in cli.error("--store", "typo.sqlite", "backup", "create", "backups")
    assert set(tmp_path.iterdir()) == before


def test_ingest_takes_files_and_exclusions_and_facts_show_their_headings(cli, docs):
    (docs / "Old.md").write_text("Outdated.")
    Path("Notes.md").write_text("A note.")
    assert cli.json("ingest", "--exclude", "Old.md", "docs", "Notes.md")["facts_added"] == 2
    [hit] = cli.json("search", "pool")
    assert hit["heading"] == "Redis › Pool"
    for words in ("search", "pool"), ("fact", "get", hit["fact_id"]), ("fact", "list"), ("recent",):
        assert "Redis › Pool" in cli(*words)


def test_rules_go_into_a_file_and_the_hook_leaves_them_out(cli):
    cli("fact", "pin", cli.add("Deploy on weekdays."), "--actor-id", "alice")
    assert "Wrote 1 rule" in cli("profile", "export", "--into", "CLAUDE.md")
    assert "up to date" in cli("profile", "export", "--into", "CLAUDE.md")
    assert "weekdays" not in cli("hook", "session-start", "--target", "claude")
    assert "weekdays" in cli("hook", "session-start", "--target", "codex")


def test_a_first_import_finds_nothing_here_already(cli):
    lines = [{"type": "entity", "name": name, "observations": ["Is up."]} for name in "AB"]
    lines += [{"type": "relation", "from": "A", "to": "B", "relationType": "uses"}] * 2
    Path("memory.jsonl").write_text("\n".join(map(json.dumps, lines)))
    first = cli("import", "memory.jsonl")
    assert "2 entities, 1 relations" in first
    assert "Already here" not in first
    assert "Already here: 6 unchanged, 0 updated" in cli("import", "memory.jsonl")
