from dataclasses import replace

import pytest


@pytest.fixture
def confirmed(monkeypatch):
    monkeypatch.setattr(
        "aidememo_tui.cli.options._confirmed_operator",
        lambda caller, _: replace(caller, operator=True),
    )


def test_an_entity_is_added_described_and_related(cli):
    assert cli("entity", "add", "Redis", "-t", "tech", "-a", "kv").startswith(
        "Added entity 'Redis'"
    )
    assert "already exists" in cli.error("entity", "add", "KV")
    cli.add("Jobs time out", "--entities", "Worker,kv")
    cli("entity", "describe", "Redis", "The queue")
    assert cli("entity", "relate", "Worker", "uses", "Redis") == "Added Worker --uses--> Redis\n"
    shown = cli.json("entity", "show", "kv")
    assert (shown["entity"]["summary"], len(shown["recent_facts"])) == ("The queue", 1)
    assert "Worker --uses--> Redis" in cli("entity", "show", "Redis")
    cli("entity", "unrelate", "Worker", "uses", "Redis")
    cli("entity", "describe", "Redis", "--clear")
    assert cli.json("entity", "get", "Redis")["summary"] is None
    assert "The queue" in cli("entity", "history", "Redis")
    assert cli("entity", "list", "-t", "tech") == "Redis\ttechnology\t1\t-\n"


def test_the_operator_tidies_entities_and_sources(cli, confirmed):
    cli.add("Jobs time out", "--entities", "Redis,Reddis")
    assert "--operator" in cli.error("entity", "merge", "Reddis", "Redis")
    assert cli.json("entity", "merge", "Reddis", "Redis", "--operator")["facts"] == 1
    assert cli.json("entity", "rename", "Redis", "KV", "--operator")["name"] == "KV"
    assert "Moved 1 fact" in cli("source", "rename", "shop", "store", "--operator")
    assert cli("source", "list", "--all-sources") == "store\t1\t0\t0\n"


def test_a_session_is_closed_and_reopened(cli, session):
    assert cli("session", "close") == f"Closed {session}\n"
    assert cli("session", "list") == f"{session} (1 facts) closed\tFix Redis timeout\n"
    assert cli.json("session", "reopen", session)["closed"] is False
