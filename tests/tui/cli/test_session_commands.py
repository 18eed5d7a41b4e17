import io
import re
import subprocess

import pytest

from aidememo_store.base.limits import FACT_BYTES


def ticket(cli, *flags):
    started = cli.json("workflow", "start", "Fix it", *flags)
    return cli.json("fact", "get", started["ticket_fact_id"])["content"]


def test_workflow_start_prints_the_contracts_page(cli):
    lesson = cli.add("The Redis timeout was DNS", "-t", "lesson")
    page = cli("workflow", "start", "Fix Redis timeout", "--source", "OPS-7")
    session = re.search("session: `(.+)`", page)[1]
    assert page.startswith("# workflow start · Fix Redis timeout\n")
    assert f"resume environment:\n```sh\nexport AIDEMEMO_SESSION_ID='{session}'\n" in page
    assert "source: OPS-7\nsource_id: shop\nticket_fact: " in page
    assert f"## prior lessons (1)\n- [{lesson}] The Redis timeout was DNS\n" in page
    assert "## prior errors (0)" in page


def test_a_short_page_keeps_its_exports(cli):
    page = cli("workflow", "start", "Fix it", "--max-chars", "10")
    assert "export AIDEMEMO_SESSION_ID" in page
    assert page.endswith("(truncated)\n")


@pytest.mark.parametrize("flag", ["--parent-session", "--parent-session-id"])
def test_a_workflow_continues_its_parent(cli, session, flag):
    assert cli.json("workflow", "start", "More", flag, session)["parent_session_id"] == session


def test_a_body_saved_on_windows_reads_the_same(cli, tmp_path, monkeypatch):
    saved = "\ufeff- café\r\n- two\r\n".encode()
    (tmp_path / "body.md").write_bytes(saved)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(saved)))
    for flags in (["--body", "- café\n- two"], ["--body-file", "body.md"], ["--from-stdin"]):
        assert ticket(cli, *flags) == "Workflow ticket: Fix it\n\n- café\n- two"


@pytest.mark.parametrize(
    ("saved", "cause"),
    [("café".encode("utf-16"), "not UTF-8"), (b"x" * (FACT_BYTES + 1), "256 KiB"), (None, "read")],
    ids=["utf-16", "too long", "missing"],
)
def test_an_unreadable_body_starts_nothing(cli, tmp_path, saved, cause):
    if saved:
        (tmp_path / "body.md").write_bytes(saved)
    assert cause in cli.error("workflow", "start", "Fix it", "--body-file", "body.md")
    assert cli.json("session", "list") == []


def test_a_workflow_has_one_body(cli):
    assert "at most one" in cli.error("workflow", "start", "x", "--body", "y", "--from-stdin")


@pytest.mark.parametrize(
    "title", ["a\ntouch made", "a\rtouch made", "$(touch made) `touch made`", "it's \\", '"\x1b[1A']
)
def test_exports_are_safe_to_eval(cli, tmp_path, title):
    source = "it's $(touch made)"
    new = cli("session", "new", title, "--source-id", source)
    [listed] = cli.json("session", "list", "--source-id", source)
    for printed in (new, cli("session", "resume", listed["name"], "--source-id", source)):
        script = 'eval "$(cat)"; printf "%s|%s" "$AIDEMEMO_SESSION_ID" "$AIDEMEMO_SOURCE_ID"'
        shell = subprocess.run(["sh", "-c", script], input=printed, capture_output=True, text=True)
        assert (shell.stdout, shell.stderr) == (f"{listed['name']}|{source}", "")
    assert not (tmp_path / "made").exists()


def test_no_current_session_is_no_error(cli):
    assert cli.json("session", "current") is None
    assert cli("session", "current").startswith("No current session")


def test_commands_work_in_the_shells_session(cli, session):
    cli.add("It was DNS")
    assert cli("session", "current") == f"session: {session}\ntopic: Fix Redis timeout\nfacts: 2\n"
    assert cli("session", "list") == f"{session} (2 facts)\tFix Redis timeout\n"
    assert "It was DNS" in cli("session", "canvas")
    assert cli.json("session", "resume", session)["env"]["AIDEMEMO_SOURCE_ID"] == "shop"
    cli.error("session", "resume", session, "--source-id", "blog")


@pytest.mark.parametrize("command", ["session canvas", "session handoff", "profile export"])
def test_an_artifact_goes_to_stdout_or_a_file(cli, session, tmp_path, command):
    printed = cli.json(*command.split())
    saved = cli.json(*command.split(), "-o", "page.md")
    assert (tmp_path / "page.md").read_text() == printed["content"] == cli(*command.split())
    assert (printed["output"], saved["output"], "content" in saved) == (None, "page.md", False)
    wrote = cli(*command.split(), "-o", "page.md")
    assert wrote.startswith(f"Wrote {printed['bytes']} bytes to page.md\n")


@pytest.mark.parametrize("path", ["missing/packet.md", "home", "memory.sqlite"])
def test_an_unwritable_output_stops_the_dispatch(cli, session, path):
    dispatch = ("session", "handoff", "--to-actor", "oncall", "--dispatch")
    assert f"cannot write {path}" in cli.error(*dispatch, "-o", path)
    assert cli.json("handoff", "outbox")["assignments"] == []


def test_a_failure_leaves_the_output_file_as_it_was(cli, tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    (folder / "page.md").write_text("kept")
    cli.error("session", "canvas", "ZZZZZZ", "-o", folder / "page.md")
    assert [file.read_text() for file in folder.iterdir()] == ["kept"]
