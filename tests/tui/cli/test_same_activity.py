"""A command leaves the same record, whether it prints text or JSON."""

import pytest

from aidememo_agent import Memory
from aidememo_agent.errors import AideMemoUnavailable
from aidememo_store.activity.calls import recorder

READS = [
    "search redis",
    "search redis --traverse-from Redis --type lesson",
    "search redis --since never",
    "query Redis --last 30d",
    "context",
    "context Redis",
    "context Redis --format text",
    "aggregate redis",
    "aggregate redis --op by_entity",
    "aggregate redis --op sum_duration",
    "aggregate redis --since never",
    "recent",
    "fact list",
    "fact pinned",
    "session start",
    "kb search redis",
    "feature list",
    "behavior show",
]


@pytest.fixture
def lesson(cli):
    cli("kb", "remember", "--title", "Redis eviction", "--body", "Set allkeys-lru on redis")
    cli.add("The redis outage lasted 20 minutes", "-t", "error", "-e", "Redis")
    return cli.add("The redis timeout was DNS", "-t", "lesson", "-e", "Redis")


@pytest.fixture
def calls_of(store, monkeypatch):
    """What an action leaves for Activity, from which the facts' retrievals are also noted."""
    saved, save = [], recorder.save
    monkeypatch.setattr(recorder, "save", lambda db, new: (saved.extend(new), save(db, new)))

    def calls_of(action, *arguments):
        saved.clear()
        action(*arguments)
        return [(one.tool, one.summary, list(one.told), one.error) for one in saved]

    return calls_of


@pytest.mark.parametrize("command", READS)
def test_text_and_json_record_the_same(cli, lesson, calls_of, command):
    [as_text] = calls_of(cli.run, *command.split())
    assert [as_text] == calls_of(cli.run, "--json", *command.split())


@pytest.mark.parametrize(
    ("command", "tool"),
    [("recent", "recent"), ("kb search redis", "search"), ("session start", "session_start")],
)
def test_a_command_is_recorded_as_the_tool_whose_work_it_shares(
    cli, lesson, calls_of, command, tool
):
    [(recorded, _, told, error)] = calls_of(cli, *command.split())
    assert (recorded, bool(told), error) == (tool, True, None)


def test_a_capsule_without_a_title_is_not_stored_as_a_fact(cli):
    assert "needs a title" in cli.error("kb", "remember", "--title", "", "--body", "Set ndots:1")
    assert cli.json("fact", "list") == []


def test_adding_a_similar_fact_records_the_same(cli, lesson, calls_of):
    words = "fact", "add", "The redis timeout was DNS again"
    assert calls_of(cli, *words) == calls_of(cli.json, *words) == [("fact_add", "", [], None)]
    assert cli.json(*words)["existing_similar"]


def test_the_sdk_records_a_search_as_the_command_does(cli, lesson, calls_of):
    def search(query):
        with Memory.open() as memory:
            memory.client.search(query, bm25_only=True)
            with pytest.raises(AideMemoUnavailable):
                memory.client.search(query, bm25_only=True, min_effectiveness=7)

    def command(query):
        cli("search", query)
        cli.error("search", query, "--min-effectiveness", 7)

    found, failed = calls_of(search, "timeout")
    assert found == ("search", "timeout", [lesson], None)
    assert [found, failed] == calls_of(command, "timeout")
