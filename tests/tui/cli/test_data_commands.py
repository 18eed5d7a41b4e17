import io
import json
import os
import subprocess

from aidememo_agent import Memory
from tests.helpers.original import OriginalFile
from tests.helpers.support import AIDEMEMO
from tests.helpers.terminal import Terminal


def test_export_and_import_through_a_file(cli, tmp_path):
    cli.add("Pool of 32", "-e", "Redis")
    cli.add("Elsewhere", "--source-id", "blog")
    _, out, err = cli.run("export", "-o", "shop.jsonl")
    assert out == "Exported: 1 entities, 0 relations, 1 facts, 1 other records to shop.jsonl\n"
    assert "covers source 'shop'" in err
    assert (tmp_path / "shop.jsonl").stat().st_mode & 0o777 == 0o600
    importing = "--store", "copy.sqlite", "import", "shop.jsonl"
    assert (
        cli(*importing)
        == "Imported: 1 entities, 0 relations, 1 facts (0 errors)\nAlso: 1 other records\n"
    )
    assert cli.json(*importing)["facts_skipped"] == 1
    header, *lines = cli("export", "--all-sources", "--scope", "facts").splitlines()
    assert header.startswith('{"schema_version":1,')
    assert [json.loads(line)["data"]["content"] for line in lines] == ["Pool of 32", "Elsewhere"]


def test_bad_lines_fail_the_command_and_are_named(tmp_path):
    lines = '{"type":"fact","data":{"content":"Good"}}\n\nnot json\n'
    done = subprocess.run([AIDEMEMO, "import"], input=lines, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (
        1,
        "Imported: 0 entities, 0 relations, 1 facts (1 errors)\n",
    )
    assert "\nline 3: not JSON" in done.stderr


def test_a_missing_file_is_named(cli):
    assert "cannot read gone.jsonl: No such file" in cli.error("import", "gone.jsonl")


def test_the_workbench_opens_aidememos_file_and_says_so(tmp_path):
    path = OriginalFile(tmp_path / "wiki.sqlite").path
    with Terminal([AIDEMEMO, "--store", str(path), "--no-bridge"], env=os.environ) as terminal:
        terminal.sees("Opened AideMemo's store", "Redis")


def test_branches_through_the_cli_and_the_sdk(cli):
    cli.add("Pool of 32")
    pushed = cli.json("branch", "push", "shared", "-b", "laptop")
    assert (pushed["records_exported"], pushed["export_mode"]) == (1, "full")
    with Memory.open(store_path="desk.sqlite") as memory:
        assert memory.branch_merge("shared")["facts_inserted"] == 1
        memory.remember(["Pool of 64"])
        assert memory.branch_push("desk", "shared")["records_exported"] == 2
    merged = cli.json("branch", "merge", "shared", "--branch", "desk")
    assert (merged["segments_merged"], merged["facts_inserted"], merged["facts_skipped"]) == (
        1,
        1,
        1,
    )
    assert "s3:// is not supported" in cli.error("branch", "merge", "s3://bucket")


def test_slips_of_the_hand(cli, session, monkeypatch):
    cli("--store", "other.sqlite", "fact", "add", "Precious")
    assert "it is another store" in cli.error("export", "-o", "other.sqlite")
    assert "'words' was not expected" in cli.error("fact", "add", "two", "words")
    assert "is a session" in cli.error("entity", "get", session)
    cli("agent", "add", "you", "--type", "manual")
    assert "did you mean 'you'" in cli.error("handoff", "send", "yuo")
    assert cli("help", "fact") == cli("fact", "--help")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"From a pipe\n")))
    assert cli.json("fact", "add", "-")["content"] == "From a pipe"
