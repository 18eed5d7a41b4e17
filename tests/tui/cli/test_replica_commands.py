import sys
from pathlib import Path

import pytest

from aidememo_mcp.remote.profiles import login
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.servers import Server
from tests.helpers.support import add


def test_a_replica_is_pulled_read_offline_and_reset(cli, store, agent, tmp_path):
    with (
        Store(tmp_path / "team.sqlite") as team,
        Server(team.location, {"token": ("shop", "oncall")}) as server,
    ):
        session = team.sessions.start(agent, "Fix Redis timeout").session.id
        kept, binned = (add(team, agent, text, session_id=session) for text in ("Kept", "Binned"))
        handoff = team.handoffs.dispatch(agent, Brief(session, "oncall")).handoff.id
        login(server.url, "token", "team", "shop")
        login(server.url, "token", "other", "shop")
        assert cli.json("replica", "status")["status"]["initialized"] is False

        first = cli.json("replica", "pull", "--remote-profile", "team")
        assert first["replica_path"] == f"{store.location}.replica.sqlite"
        assert (first["report"]["bootstrapped"], first["report"]["resource_count"]) == (True, 4)
        identity = server.get("/v1/projects/shop/identity", "token").json()
        assert first["report"]["identity"] == identity

        team.facts.delete(agent, binned)
        steps.cancel(team, agent, [handoff])
        report = cli.json("replica", "pull", "--remote-profile", "team", "--limit", 1)["report"]
        counted = "batches", "changes", "after_seq", "resource_count", "tombstone_count"
        assert [report[key] for key in counted] == [2, 2, 6, 3, 1]
        named = [("fact", kept), ("fact", binned), ("session", session), ("handoff", handoff)]
        served = {
            key: server.get("/v1/projects/shop/resources/{}/{}".format(*key), "token").json()
            for key in [*named, ("handoff_context", handoff)]
        }
        assert server.get("/v1/projects/lab/snapshot", "token").status_code == 403
        stale = server.get("/v1/projects/shop/changes/materialized", "token", after_seq=7)
        assert stale.status_code == 409

    assert {key: cli.json("replica", "get", *key) for key in served} == served
    assert served["fact", kept]["state"]["body"]["content"] == "Kept"
    assert "3 records, 1 tombstone" in cli("replica", "status")
    assert Path(first["replica_path"]).stat().st_mode & 0o777 == 0o600
    assert "cannot reach" in cli.error("replica", "pull", "--remote-profile", "team")
    assert "replica reset --force" in cli.error("replica", "pull", "--remote-profile", "other")
    assert "this is a replica" in cli.error("fact", "add", "Mine", "--store", first["replica_path"])
    assert "--force" in cli.error("replica", "reset")
    cli("replica", "reset", "--force")
    assert "no fact" in cli.error("replica", "get", "fact", kept)


def test_a_real_store_is_not_emptied_by_mistake(cli, store, agent):
    add(store, agent, "Precious")
    refusal = cli.error("replica", "reset", "--force", "--replica-path", store.location)
    assert "records of its own" in refusal
    assert store.facts.count(agent) == 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["replica", "pull"], "--remote-profile"),
        (["replica", "pull", "--remote-profile", "team"], "no remote profile 'team'"),
        (["replica", "pull", "--limit", "1001"], "between 1 and 1,000"),
        (["replica", "get", "fact", "x"], "there is no replica"),
        (["--remote-profile", "team", "--actor-id", "alice"], "its token says who"),
    ],
)
def test_bad_input_is_named_and_creates_nothing(cli, store, monkeypatch, words, cause):
    for stream in (sys.stdin, sys.stdout):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    assert cause in cli.error(*words)
    assert not Path(f"{store.location}.replica.sqlite").exists()
