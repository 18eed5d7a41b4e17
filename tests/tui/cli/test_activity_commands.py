import json

import pytest

from aidememo_store.work.handoffs.values import Brief
from aidememo_tui.cli.commands import activity
from tests.helpers.support import add


@pytest.mark.parametrize("read", ["search", "query", "context"])
def test_a_read_is_recorded_with_its_facts(cli, store, agent, read):
    fact_id = add(store, agent, "Redis is slow")
    cli(read, "redis", "--actor-id", "claude")
    [call] = cli.json("activity", "told", fact_id)
    assert (call["tool"], call["transport"], call["fact_ids"]) == (read, "cli", [fact_id])
    [seen] = cli.json("activity", "agents")
    assert (seen["actor_id"], seen["calls"]) == ("claude", 1)
    assert "claude\tcli\tshop" in cli("activity", "agents")
    assert len(cli("activity").splitlines()) == 2
    assert "Redis is slow" not in cli("activity", "feed", "--actor", "claude")


def test_follow_prints_each_entry_once(cli, store, agent, monkeypatch):
    add(store, agent, "Before")
    later = ["After"]

    def meanwhile(_):
        if not later:
            raise KeyboardInterrupt
        add(store, agent, later.pop())

    monkeypatch.setattr(activity.time, "sleep", meanwhile)
    lines = cli.run("activity", "--follow", "--json").out.splitlines()
    assert [len(json.loads(line)["fact_ids"]) for line in lines] == [1, 1]


def test_bad_input_is_refused(cli):
    assert "limit" in cli.error("activity", "feed", "--limit", "0")
    assert "no fact" in cli.error("activity", "told", "ZZZZZZ")


def test_a_history_an_entity_and_a_packet_are_recorded_too(cli, store, agent, session):
    fact_id = add(store, agent, "Redis is slow", entities=["Redis"], session_id=session)
    handoff_id = store.handoffs.dispatch(agent, Brief(session, "oncall")).handoff.id
    cli("fact", "history", fact_id)
    cli("entity", "show", "Redis")
    cli("handoff", "packet", handoff_id)
    told = {call["tool"] for call in cli.json("activity", "told", fact_id)}
    assert told == {"fact_history", "entity_show", "handoff_packet"}
