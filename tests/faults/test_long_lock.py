"""Another program holds the write lock and does not let go."""

import sqlite3
from contextlib import closing

import pytest

from aidememo_agent import AideMemoClient, AideMemoUnavailable
from tests.helpers.support import add
from tests.mcp.agents import Refused, over_stdio

LOCKED = "is locked by another process"


@pytest.fixture
def holder(cli, store, agent):
    add(store, agent, "Redis is slow")
    cli("config", "set", "store.lock_retry_ms", 50)
    with closing(sqlite3.connect(store.location)) as other:
        other.execute("BEGIN EXCLUSIVE")
        yield other


def test_commands_and_the_sdk_read_on_and_write_once_it_ends(cli, store, holder):
    for words in (["search", "redis"], ["context"], ["export"], ["backup", "create", "backups"]):
        assert cli(*words)
    assert cli.json("doctor", "--verify")["integrity"]["ok"]
    assert LOCKED in cli.error("fact", "add", "More")
    with AideMemoClient(store.location) as client:
        with pytest.raises(AideMemoUnavailable, match=LOCKED):
            client.fact_add("More")
        holder.rollback()
        assert client.fact_add("More")


@pytest.mark.slow
async def test_so_does_an_agent_that_starts_meanwhile(store, holder):
    async with over_stdio(store.location) as agent:
        assert (await agent.search(query="redis"))["total"] == 1
        with pytest.raises(Refused, match=f"unavailable: .* {LOCKED}"):
            await agent.fact_add(content="More")
        holder.rollback()
        assert (await agent.fact_add(content="More"))["id"]
