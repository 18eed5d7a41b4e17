import os
import shutil
import subprocess

import pytest

from aidememo_store.base.times import DAY
from tests.helpers.support import AIDEMEMO


@pytest.fixture
def chain(cli):
    for name in ("API", "Redis", "DNS"):
        cli.add(f"{name} had a timeout", "-e", name)
    cli("entity", "relate", "API", "depends_on", "Redis", "--evidence", "api.py")
    cli("entity", "relate", "Redis", "needs", "DNS")


def test_relations_are_walked_and_narrow_a_search(cli, chain):
    assert cli("p", "API", "DNS") == "1. API --depends_on--> Redis\n2. Redis --needs--> DNS\n"
    assert cli.json("path", "DNS", "API") == {"from": "DNS", "to": "API", "steps": None}
    assert cli("t", "API", "-d", "1").startswith("2 entities, 1 relation\n")
    assert cli.json("traverse", "API")["relations"][0]["evidence"] == ["api.py"]
    hits = cli.json("search", "timeout", "--traverse-from", "API", "-d", "1")
    assert sorted(hit["entity_names"] for hit in hits) == [["API"], ["Redis"]]
    assert "store directly" in cli.error("search", "timeout", "--via", "somewhere")


def test_names_stay_labels_in_a_drawing(cli):
    name = 'a"] --> b["\\'
    cli.add("x", "-e", f"{name},end,Loner")
    cli("entity", "relate", name, "is|near", "end")
    assert cli("graph", "--from", "end").splitlines() == [
        "graph LR",
        '  n1["end"]',
        '  n2["a#34;] --#62; b[#34;#92;"]',
        '  n2 -->|"is#124;near"| n1',
    ]
    _, dot, note = cli.run("graph", "-f", "dot", "-l", "2")
    assert dot.splitlines()[2:5] == [
        r'  n1 [label="a\"] --> b[\"\\"];',
        '  n2 [label="end"];',
        '  n1 -> n2 [label="is|near"];',
    ]
    assert "1 more left out" in note


def test_an_entity_is_added_renamed_deleted_and_restored(cli):
    cli("entity", "add", "Redis", "-g", "core,cache", "-s", "redis.md")
    assert cli.json("entity", "get", "Redis")["source_page"] == "redis.md"
    cli("entity", "rename", "Redis", "Valkey")
    cli("entity", "delete", "Valkey")
    assert cli("entity", "list") == ""
    cli("entity", "restore", "Valkey")
    assert cli("entity", "list") == "Valkey\tunknown\t0\tcore, cache\n"


def test_surveys_are_plain_in_a_pipe(cli, chain):
    cli("entity", "add", "Lonely")
    assert "Entities: 4\nFacts: 3\nRelations: 2\n" in cli("stats")
    assert cli("lint") == "Warning\torphan\t'Lonely' has no facts and no relations\n"
    assert "Fact types\nnote\t3\n" in cli("overview")
    assert "1 open issue" in cli("session", "start")
    assert len(cli.json("session", "start", "--recent-limit", "2")["recent"]) == 2


def test_stats_know_the_latest_ingest_of_their_source(cli, clock, tmp_path):
    (tmp_path / "wiki").mkdir()
    (tmp_path / "wiki/Redis.md").write_text("## Notes\nIt holds the jobs.\n")
    cli("ingest", "wiki")
    assert cli.json("stats")["last_ingest_at"] == clock.now
    assert cli.json("stats", "--source-id", "blog")["last_ingest_at"] is None


def test_archiving_by_age_spares_what_is_pinned_new_or_of_another_type(cli, clock, monkeypatch):
    old, pinned = cli.add("old"), cli.add("pinned")
    cli("fact", "pin", pinned)
    cli.add("We chose tea")
    monkeypatch.setenv("AIDEMEMO_NOW_MS", str(clock.now + 100 * DAY))
    cli.add("new")
    assert [fact["content"] for fact in cli.json("recent")] == ["new"]
    words = "fact", "archive", "--older-than", "90d", "-t", "note"
    assert cli(*words, "--dry-run") == f"{old}\n"
    assert cli(*words) == "Archived 1 fact\n"
    assert len(cli.json("recent", "--last", "1y")) == 3
    assert "--older-than" in cli.error("fact", "archive", "-t", "note")


def test_extracted_facts_are_found_and_take_feedback(cli, tmp_path):
    (tmp_path / "chat").write_text("Ann: We decided to keep the pool at 16.\r\n", "utf-8-sig")
    assert cli("extract", "--file", "chat").split("\t")[1] == "We decided to keep the pool at 16."
    assert cli.json("stats")["fact_count"] == 0
    assert "language model" in cli.run("extract", "--file", "chat", "--apply", "--llm").err
    [hit] = cli.json("search", "pool")
    for _ in range(2):
        assert cli("feedback", hit["session_id"], hit["fact_id"], "--helpful").endswith("0.60\n")


def test_a_search_of_all_projects_creates_no_store(cli, home, tmp_path):
    assert "no projects" in cli.error("search", "redis", "--all-projects")
    (home / ".aidememo").mkdir(exist_ok=True)
    tables = (f"[projects.{name}]\npath = '{tmp_path / name}'\n" for name in ("a", "b", "gone"))
    (home / ".aidememo/config.toml").write_text("".join(tables))
    for name in "ab":
        cli.add(f"Redis in {name}", "--store", name)
    found = cli.json("search", "redis", "--all-projects")
    assert {hit["project"]: hit["result"]["content"] for hit in found} == {
        "a": "Redis in a",
        "b": "Redis in b",
    }
    assert not (tmp_path / "gone").exists()


@pytest.mark.parametrize("shell", list(filter(shutil.which, ("sh", "bash", "zsh"))))
def test_any_title_is_safe_to_eval(cli, shell, tmp_path):
    breaks = "".join(f"{end}touch ran" for end in ("\n", "\r", "\\\n", "\x0b", "\x85", "\u2028"))
    title = f'- it\'s "$(touch ran)" `touch ran`; \x1b[2J{breaks} \\'
    source = "a'; touch ran; '$(touch ran)\\"
    script = 'eval "$("$0" session new "$1" --source-id "$2")" && env'
    words = [shell, "-c", script, AIDEMEMO, title, source]
    lines = subprocess.check_output(words, text=True, env=os.environ).splitlines()
    [session] = cli.json("session", "list", "--source-id", source)
    assert {f"AIDEMEMO_SESSION_ID={session['name']}", f"AIDEMEMO_SOURCE_ID={source}"} <= {*lines}
    assert not (tmp_path / "ran").exists()
