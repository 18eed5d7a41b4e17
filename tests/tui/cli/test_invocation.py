import json
import re
import subprocess
import sys

import pytest

from aidememo_store import __version__
from aidememo_tui.cli.app import DAILY, LEFT_OUT, build_app


def command_paths(app, path=()):
    for name in app:
        if len(name) > 1 and not name.startswith("-"):
            yield (*path, name), app[name]
            yield from command_paths(app[name], (*path, name))


def test_every_command_has_a_help_page_with_a_summary(bare_cli, home):
    for path, command in command_paths(build_app()):
        page = " ".join(bare_cli(*path, "--help").split())
        assert f"aidememo {' '.join(path)}" in page
        assert command.help.splitlines()[0] in page
    assert list(home.iterdir()) == []


def listed_commands(page):
    return re.findall(r"^│ ([a-z][\w-]*)", page, re.MULTILINE)


@pytest.mark.parametrize("word", ["--help", "-h", "help"])
def test_the_first_help_is_short_and_leads_to_the_rest(bare_cli, monkeypatch, word):
    monkeypatch.setenv("COLUMNS", "80")
    page = bare_cli(word)
    assert len(page.splitlines()) <= 45
    assert max(map(len, page.splitlines())) == 80
    assert listed_commands(page) == list(DAILY)
    assert "aidememo help --all" in page


@pytest.mark.parametrize("line", ["help --all", "--help --all"])
def test_the_full_help_lists_every_command(bare_cli, line):
    page = bare_cli(*line.split())
    names = {name for name in build_app() if len(name) > 1 and not name.startswith("-")}
    assert set(listed_commands(page)) == names
    assert "--no-bridge" in page


def test_a_command_that_the_first_help_leaves_out_is_still_suggested(bare_cli):
    assert "Did you mean 'backup'? See 'aidememo help --all'." in bare_cli.run("bakup").err


def test_version(bare_cli):
    assert bare_cli("--version") == f"aidememo {__version__}\n"


@pytest.mark.parametrize(
    "line",
    [
        "--backend libsqlite --store a/b.sqlite --json fact list",
        "-s a/b.sqlite -j f list -j",
        "fact --store=a/b.sqlite list --json",
        "fact list -s a/b.sqlite -j --backend sqlite",
    ],
)
def test_global_options_work_on_either_side(bare_cli, tmp_path, line):
    status, out, err = bare_cli.run(*line.split())
    assert (status, json.loads(out)) == (0, [])
    assert f"no store at {tmp_path / 'a/b.sqlite'}" in err


def test_s_is_the_store_before_fact_add_and_the_citation_after(bare_cli, store):
    bare_cli("-s", store.location, "fact", "add", "Pool is 32", "-s", "OPS-7")
    assert bare_cli.json("fact", "list", "-s", store.location)[0]["source"] == "OPS-7"


def test_an_option_value_may_be_a_command_name(cli):
    cli("--source-id", "fact", "fact", "add", "list")
    assert cli.json("--source-id", "fact", "s", "list")[0]["source_id"] == "fact"


def test_a_project_names_its_store(bare_cli, home, tmp_path):
    (home / ".aidememo").mkdir()
    (home / ".aidememo/config.toml").write_text('[projects.shop]\npath = "~/shop.sqlite"')
    bare_cli("-P", "shop", "fact", "add", "In the shop")
    assert (home / "shop.sqlite").exists()
    assert "project 'other'" in bare_cli.error("fact", "list", "-P", "other")


@pytest.mark.parametrize(
    ("words", "content"),
    [
        (["- a bullet", "-t", "note"], "- a bullet"),
        (["-t", "note", "--force is unsafe"], "--force is unsafe"),
        (["-e is an option"], "-e is an option"),
        (["-s", "- cited", "-5"], "-5"),
        (["--", "--help"], "--help"),
    ],
)
def test_text_may_start_with_a_dash(cli, words, content):
    assert cli.json("fact", "get", cli.add(*words))["content"] == content


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("serch x", "Did you mean 'search'?"),
        ("fact", "needs a command"),
        ("fact ad x", "Did you mean 'add'?"),
        ("fact add", "CONTENT"),
        ("fact add --typo", "--typo"),
        ("fact add a b", "'b'"),
        ("fact add a --type lessen", "unknown fact type"),
        ("fact add a --confidence 7", "confidence"),
        ("fact add a --observed-at someday", "not a time"),
        ("fact add a --supersedes ZZZZZZ", "ZZZZZZ"),
        ("fact list --limit many", "--limit"),
        ("fact list --limit -1", "limit must be"),
        ("fact list --last 2026-01-01", "not a duration"),
        ("aggregate --op average", "--op"),
        ("--backend redb fact list", "redb stores are not supported"),
        ("fact list --backend mysql", "unknown backend"),
        ("--store", "--store"),
        ("mcp-serve --bind 0.0.0.0", "needs an auth token"),
        ("mcp-serve --auth-token-file missing", "cannot read the token file"),
        *((name, "not part of AideMemo Workbench") for name in LEFT_OUT),
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(cli, store, agent, line, cause):
    assert cause in cli.error(*line.split())
    assert store.facts.count(agent) == 0


def test_blank_content_is_refused(cli):
    assert "blank" in cli.error("fact", "add", " ")


def test_a_file_that_is_no_store_is_left_alone(bare_cli, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("not a database\n" * 100)
    assert "notes.txt" in bare_cli.error("-s", notes, "fact", "add", "x")
    assert notes.read_text() == "not a database\n" * 100


def test_repositories_are_kept_apart_until_a_read_is_widened(bare_cli, tmp_path, monkeypatch):
    for name in ("shop", "blog"):
        subprocess.run(["git", "init", "-q", tmp_path / name], check=True)
        monkeypatch.chdir(tmp_path / name)
        bare_cli.add(f"Deploys of {name} are manual")
    assert [hit["content"] for hit in bare_cli.json("search", "deploys")] == [
        "Deploys of blog are manual"
    ]
    assert len(bare_cli.json("search", "deploys", "--all-sources")) == 2


def test_the_workbench_gets_its_flags_as_given(cli, store, monkeypatch):
    calls = []
    for stream in (sys.stdin, sys.stdout):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    monkeypatch.setattr("aidememo_tui.launch.run", lambda setup: None)
    monkeypatch.setattr(
        "aidememo_tui.launch.workbench_setup", lambda path, _, *flags: calls.append((path, *flags))
    )
    cli()
    cli("--port", "0", "--no-bridge", "--actor-id", "alice", "--source-id", "blog", "--read-only")
    assert calls == [
        (store.location, None, None, None, True, False),
        (store.location, "blog", "alice", 0, False, True),
    ]


@pytest.mark.parametrize("words", [[], ["demo", "--project", "unknown"]])
def test_the_workbench_and_the_demo_need_a_terminal(bare_cli, home, words):
    assert "terminal" in bare_cli.error(*words)
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("words", [("search", "redis"), ("f", "list"), ("stats",), ("export",)])
def test_a_read_does_not_create_the_store_that_it_names(bare_cli, tmp_path, words):
    assert "there is no store at" in bare_cli.error("--store", "new/memroy.sqlite", *words)
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("spelling", [0, 1])
def test_flags_work_in_both_spellings(cli, spelling):
    pairs = {"citation": "source", "page": "source", "relevant": "helpful", "comment": "notes"}
    flag = {new: f"--{(new, old)[spelling]}" for new, old in pairs.items()}
    fact_id = cli.add("Pool is 32", flag["citation"], "OPS-7")
    assert cli.json("fact", "get", fact_id)["source"] == "OPS-7"
    assert "Citation: OPS-7" in cli("fact", "get", fact_id)
    assert cli.json("fact", "feedback", fact_id, flag["relevant"])["relevance_score"] == 0.6
    assert cli.json("entity", "add", "Redis", flag["page"], "r.md")["source_page"] == "r.md"
    cli("feature", "create", "login", flag["comment"], "Needs SSO")
    assert cli.json("feature", "show", "login")["notes"] == "Needs SSO"
