"""Each connection of one actor claims a handoff by itself."""

import os
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from aidememo_agent import AideMemoUnavailable, Memory
from aidememo_mcp.connection import Connection
from aidememo_mcp.tools.catalog import TOOLS
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.location import for_a_child
from aidememo_store.work.handoffs.machine import ClaimHolder
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.stand_in import eventually
from tests.helpers.support import add
from tests.mcp.agents import Refused, over_stdio


@pytest.fixture
def location(either_database):
    return either_database


@pytest.fixture
def sent(store, agent):
    """Sent by the actor to itself, as from one of its terminals to another."""
    session_id = store.sessions.start(agent, "Work").session.id
    return store.handoffs.dispatch(agent, Brief(session_id, agent.actor_id)).handoff


@pytest.fixture
def worker(store, agent, sent):
    """`worker()("accept")` takes a step on a connection of its own."""
    with ExitStack() as stack:

        def worker(transport="stdio"):
            connection = Connection(store, agent, transport=transport)

            def step(action, **more):
                if action == "return":
                    result = add(store, agent, "Done", session_id=sent.session_id)
                    more = {"result_fact_id": result, "outcome": "succeeded"} | more
                given = {"action": action, "handoff_id": sent.id, "text": "Because", **more}
                return connection.call(TOOLS["aidememo_handoff_inbox"], given)

            step.end = connection.accepted.close
            stack.callback(step.end)
            return step

        yield worker


STEPS = "accept", "heartbeat", "return", "complete", "decline", "release"


@pytest.mark.parametrize("transport", ["stdio", "http", "cli"])
def test_nobody_else_acts_while_the_holder_runs(worker, transport):
    first = worker()
    claim_id = first("accept")["assignment"]["claim_id"]
    for action in STEPS:
        with pytest.raises(InvalidInput, match=f"process '{os.getpid()}@.* at 2026.* still runs"):
            worker(transport)(action)
    assert worker(transport)("heartbeat", claim_id=claim_id)["assignment"]["heartbeat_count"] == 1
    assert first("accept")["assignment"]["attempt_count"] == 1
    assert first("return")["assignment"]["state"] == "returned"


def test_the_loser_to_a_named_claim_cannot_act_either(worker):
    first, second = worker(), worker()
    first("accept", claim_id="one")
    for action in STEPS:
        with pytest.raises(InvalidInput, match="under claim 'one'"):
            second(action)
    assert first("release")["assignment"]["state"] == "pending"


def test_one_connection_takes_over_from_one_that_has_ended(worker, store):
    first, second, third = worker(), worker(), worker()
    first("accept")
    first.end()
    taken = second("accept")
    assert taken["assignment"]["attempt_count"] == 2
    assert "Taken over" in taken["notices"][0]
    for loser in (first, third):
        with pytest.raises(InvalidInput, match="in another connection"):
            loser("return")
    second("return")
    assert not [*Path().rglob("*claims/*/*"), *Path().rglob("*-claims")]


def test_a_restarted_server_returns_its_work_without_accepting_again(worker):
    (before := worker())("accept")
    before.end()
    assert worker()("return")["assignment"]["state"] == "returned"


def test_a_restarted_server_that_names_its_claim_holds_it_again(worker):
    before, after = worker(), worker()
    claim_id = before("accept")["assignment"]["claim_id"]
    before.end()
    after("accept", claim_id=claim_id)
    with pytest.raises(InvalidInput, match="still runs"):
        worker()("accept")


def test_a_claim_from_another_machine_waits_for_a_release(worker, store, agent, sent, person):
    steps.accept(store, agent, sent.id, "connection-0123-4194304@elsewhere")
    for action in ("accept", "return"):
        with pytest.raises(InvalidInput, match=r"4194304@elsewhere.* can release"):
            worker()(action)
    steps.release(store, person, [sent.id])
    assert worker()("accept")["assignment"]["attempt_count"] == 2


def test_failed_work_is_free_for_another_connection(worker):
    first = worker()
    first("accept")
    first("return", outcome="failed")
    assert worker()("accept")["assignment"]["outcome"] is None


@pytest.mark.parametrize("transport", ["http", "cli", "stdio"])
def test_a_repeat_without_a_claim_says_when_it_was_accepted(worker, transport):
    assert "notices" not in worker("cli")("accept")
    again = worker(transport)("accept")
    assert (again["assignment"]["attempt_count"], again["assignment"]["claim_id"]) == (1, None)
    assert "already accepted at 2026-05-04T12:00:00" in again["notices"][0]


def test_an_sdk_object_holds_its_claim_until_it_is_closed(store, sent):
    who = {"store_path": for_a_child(store.location), "source_id": "shop", "actor_id": "codex"}
    with Memory.open(**who) as second:
        with Memory.open(**who) as first:
            first.handoff_accept(sent.id)
            with pytest.raises(AideMemoUnavailable, match="still runs"):
                second.handoff_accept(sent.id)
        assert second.handoff_accept(sent.id)["assignment"]["attempt_count"] == 2


@pytest.mark.slow
async def test_a_killed_process_can_be_taken_over(store, sent, either_way):
    accept = {"action": "accept", "handoff_id": sent.id}
    async with (
        over_stdio(store.location, actor_id="codex") as first,
        over_stdio(store.location, actor_id="codex") as second,
    ):
        claim_id = (await first.handoff_inbox(**accept))["assignment"]["claim_id"]
        with pytest.raises(Refused, match="still runs"):
            await second.handoff_inbox(**accept)
        holder = psutil.Process(int(claim_id.partition("@")[0].rpartition("-")[2]))
        assert holder in psutil.Process().children()
        holder.kill()
        holder.wait()
        eventually(lambda: store.handoffs.claim_files.holder(claim_id) is ClaimHolder.GONE)
        assert "Taken over" in (await second.handoff_inbox(**accept))["notices"][0]
