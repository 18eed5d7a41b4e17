"""The record holds the facts that a reply really had."""

import subprocess
import sys

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import NotFound
from tests.helpers.support import add


@pytest.fixture
def last(store, person):
    """The last call, and the ids of what it was told."""

    def last():
        store.activity.calls.flush()
        call = store.activity.calls.feed(person, 1)[0]
        return call, {fact.id for fact in store.activity.calls.told(person, call)}

    return last


@pytest.mark.parametrize("form", ["full", "text"])
@pytest.mark.parametrize("tool", ["search", "query", "context"])
def test_what_the_budget_cut_was_not_told(store, agent, call, last, tool, form):
    ids = [add(store, agent, f"Redis note {n} " + "padding " * 30) for n in range(10)]
    reply = str(call(tool, query="redis", topic="redis", format=form, max_chars=1200))
    recorded, told = last()
    assert told == {fact_id for fact_id in ids if fact_id[-6:] in reply}
    assert 0 < len(told) < len(ids)
    assert (recorded.tool, recorded.summary) == (tool, "redis")


def test_artifacts_tell_their_facts_but_not_ids_that_those_mention(
    store, agent, call, connect, last
):
    elsewhere = add(store, agent, "Unrelated")
    started = call("workflow_start", title="Fix it")
    session = started["session_id"]
    text = f"Use DNS\n- `{elsewhere}` too\n### 3. note `{elsewhere}`"
    decision = add(store, agent, text, fact_type="decision", session_id=session)
    both = {started["ticket_fact_id"], decision}
    call("session_canvas", session=session)
    assert last()[1] == both
    call("profile_export", include_sessions=True)
    assert decision in last()[1]
    sent = call("handoff", session=session, to_actor="claude", dispatch=True)
    receiver = connect(Caller("shop", "claude"))
    receiver("handoff_inbox", action="accept", handoff_id=sent["handoff_id"])
    recorded, told = last()
    assert (recorded.actor_id, recorded.summary) == ("claude", "accept")
    assert decision in told <= both


def test_a_write_is_told_only_the_similar_fact(call, last):
    first = call("fact_add", content="The Redis pool holds 32 connections in production")["id"]
    assert last()[1] == set()
    call("fact_add", content="The Redis pool holds 32 connections in production now")
    recorded, told = last()
    assert (recorded.summary, told) == ("", {first})


def test_a_failure_is_recorded(call, last):
    with pytest.raises(NotFound):
        call("fact_get", id="ZZZZZZ")
    assert last()[0].error.startswith("no fact")


def test_a_script_that_never_closes_the_sdk_is_recorded(store, agent):
    fact_id = add(store, agent, "Redis is slow")
    script = (
        "import sys; from aidememo_agent.client import AideMemoClient as Client;"
        "Client(sys.argv[1], source_id='shop', actor_id='script').search('redis')"
    )
    subprocess.run([sys.executable, "-c", script, store.location], check=True)
    [call] = store.activity.calls.recipients(agent, fact_id)
    assert (call.actor_id, call.transport) == ("script", "sdk")
