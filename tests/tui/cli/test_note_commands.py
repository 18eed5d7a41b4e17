import io
import sys

import pytest

from aidememo_agent import Memory
from tests.helpers.checkouts import WHEN, checkout
from tests.helpers.history import commit


@pytest.fixture
def pipe(monkeypatch):
    return lambda data: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


def test_from_a_sessions_start_to_a_handoff(cli, pipe, tmp_path, monkeypatch):
    monkeypatch.chdir(shop := checkout(tmp_path / "shop", "app.py"))
    (shop / "mine.txt").touch()
    session = cli.json("session", "new", "Fix DNS")["session_id"]
    (shop / "the task's.txt").touch()
    assert "already modified then: mine.txt\n" in cli(
        "handoff", "note", "template", "--session", session
    )
    for text in (b"Goal: one", b"\xef\xbb\xbfGoal: two\x1b\r\nApprovals: push\r\nSession"):
        pipe(text)
        cli("handoff", "note", "save", "dns", "--session", session)
    assert cli("handoff", "note", "show", "dns", "--prev") == "Goal: one\n"
    assert "\n-Goal: one\n+Goal: two␛\n" in cli("handoff", "note", "show", "dns", "--diff")
    commit(shop, WHEN, "Cache DNS")
    resumed = cli("handoff", "note", "resume", "dns")
    for part in ("  Commits    1 new", "the writer's claim", "still match", f"'{session}'"):
        assert part in resumed
    assert resumed.count("\nSession\n") == 1
    sent = cli.json("handoff", "send", "oncall", "--note", "dns")
    assert sent["session_id"] == session
    assert "Goal: two" in cli("handoff", "packet", sent["handoff_id"])
    assert "restore shop/dns" in cli("handoff", "note", "remove", "dns")
    assert cli("handoff", "note", "list") == ""
    assert "for a person" in cli.error("handoff", "note", "purge", "dns")


def test_a_long_note_warns_on_stderr_and_a_blank_one_fails(cli, pipe):
    pipe(b"x" * 5000)
    status, out, err = cli.run("handoff", "note", "save", "a")
    assert (status, out, "5,000 bytes" in err) == (0, "Saved global/a, version 1\n", True)
    pipe(b"\n")
    assert "blank" in cli.error("handoff", "note", "save", "a")
    assert "no earlier version" in cli.error("handoff", "note", "show", "a", "--prev")


def test_in_the_personal_store_a_person_sees_all_and_an_agent_its_own(
    bare_cli, pipe, home, empty_store, tmp_path, monkeypatch
):
    (home / ".aidememo").mkdir()
    (home / ".aidememo/memory.sqlite").write_bytes(empty_store.read_bytes())
    for place in ("a", "b"):
        monkeypatch.chdir(checkout(tmp_path / place / "店"))
        pipe(f"in {place}".encode())
        bare_cli("handoff", "note", "save", "x")
    (old := home / ".local/share/agent-handoffs/blog").mkdir(parents=True)
    (old / "y.md").write_text("imported")
    monkeypatch.delenv("AGENT_HANDOFF_DIR", raising=False)
    bare_cli("import", "--from", "notes")
    listed = bare_cli("handoff", "note", "list", "--all").splitlines()
    assert sorted(line.split("\t")[0] for line in listed) == ["blog/y", "店-2/x", "店/x"]
    assert bare_cli("handoff", "note", "show", "x") == "in b\n"
    assert f"Since then, in {tmp_path}/a/店" in bare_cli("handoff", "note", "resume", "店/x")
    assert "3 files" in bare_cli("handoff", "note", "export", tmp_path / "out", "--all")
    monkeypatch.chdir(checkout(tmp_path / "blog"))
    with Memory.open() as memory:
        assert [one["goal"] for one in memory.notes.list(all_repos=True)] == ["imported"]
