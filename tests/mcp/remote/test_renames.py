"""Whoever has a source's old name follows it to the new one."""

import httpx2
import pytest
from mcp.client.streamable_http import streamable_http_client

from aidememo_agent import Memory
from aidememo_mcp.connection import Connection
from aidememo_mcp.remote.errors import Denied
from aidememo_mcp.remote.profiles import login
from aidememo_mcp.remote.replica import TeamReplica
from aidememo_mcp.remote.team_client import TeamClient
from aidememo_mcp.tools.catalog import TOOLS
from aidememo_store.base.caller import Caller
from aidememo_store.base.settings import Settings, personal_store
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from tests.helpers.checkouts import checkout
from tests.helpers.support import ANYONE, add
from tests.mcp.agents import Agent

ALICE = Caller(actor_id="alice", operator=True)


def homes(store):
    return {fact.source_id for fact in store.facts.newest(ANYONE)}


def test_a_running_agent_follows_with_the_handoff_that_it_holds(hub, agent):
    session = hub.sessions.start(agent, "Work").session.id
    sent = hub.handoffs.dispatch(agent, Brief(session, "oncall")).handoff.id
    connection = Connection(hub, Caller("shop", "oncall"))

    def call(tool, **arguments):
        return connection.call(TOOLS[f"aidememo_{tool}"], arguments)

    call("handoff_inbox", action="accept", handoff_id=sent)
    hub.upkeep.sources.rename(ALICE, "shop", "market")
    result = call("fact_add", content="p99 is 180 ms")["id"]
    call("fact_add", content="By argument", source_id="shop")
    call("fact_add_many", items=[{"content": "By item", "source_id": "shop"}])
    call(
        "handoff_inbox",
        action="return",
        handoff_id=sent,
        result_fact_id=result,
        outcome="succeeded",
    )
    assert (homes(hub), hub.sources(ALICE)) == ({"market"}, ["market"])


@pytest.mark.sqlite_only
def test_commands_and_scripts_follow_from_the_environment(hub, agent, cli, monkeypatch):
    add(hub, agent, "Redis is slow")
    monkeypatch.setenv("AIDEMEMO_STORE", str(hub.location))
    monkeypatch.setenv("AIDEMEMO_SOURCE_ID", "shop")
    with Memory.open() as memory:
        hub.upkeep.sources.rename(ALICE, "shop", "market")
        assert len(memory.client.search("redis", bm25_only=True)) == 1
    assert "Redis is slow" in cli("fact", "list")
    cli("fact", "move", cli.add("Elsewhere", "--source-id=blog"), "--to=shop", "--source-id=blog")
    assert homes(hub) == {"market"}


async def test_a_bound_token_follows_over_mcp(hub, url, agent):
    add(hub, agent, "Redis is slow")
    hub.upkeep.sources.rename(ALICE, "shop", "market")
    async with httpx2.AsyncClient(
        headers={"Authorization": "Bearer token-bob"}, trust_env=False
    ) as http:
        for name in ("shop", "market"):
            async with Agent(
                streamable_http_client(f"{url}/mcp?source_id={name}", http_client=http)
            ) as bob:
                await bob.fact_add(content=f"Through {name}", source_id="shop")
    assert (homes(hub), hub.facts.count(ANYONE)) == ({"market"}, 3)


def test_profiles_and_replicas_follow_and_other_tokens_do_not(hub, url, member):
    codex, oncall = member("codex"), member("oncall")
    sent = codex.send()["handoff_id"]
    for is_first in (True, False):
        with TeamReplica(oncall.team.profile, Settings()) as replica:
            if is_first:
                hub.upkeep.sources.rename(ALICE, "shop", "market")
            replica.pull(lambda *_: None)
            me = replica.following(Caller("shop", "oncall"))
            assert [(h.id, h.source_id) for h in replica.handoffs.inbox(me)] == [(sent, "market")]
    oncall.act("accept", sent)
    oncall.finish(sent)
    assert homes(hub) == {"market"}
    rival = TeamClient.of(login(url, "token-rival", "rival", "shop"))
    with pytest.raises(Denied):
        rival.desk()
    rival.client.close()


def test_another_repository_does_not_get_a_name_that_was_given_up(tmp_path):
    with Store(personal_store()) as store:
        first = store.at_home(Caller(), checkout(tmp_path / "one" / "shop", "a.py"))
        store.upkeep.sources.rename(ALICE, first.source_id, "market")
        second = store.at_home(Caller(), checkout(tmp_path / "two" / "shop", "b.py"))
    assert second.source_id not in (first.source_id, "market")
