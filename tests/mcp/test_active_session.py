"""The session that a connection starts takes its writes that name none."""

from dataclasses import replace

import pytest

from aidememo_agent import Memory
from aidememo_mcp.connection import Connection
from aidememo_mcp.tools.catalog import TOOLS
from aidememo_store.base.caller import Caller
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps


def start(call, **more):
    return call("workflow_start", title="Work", **more)["session_id"]


def session_of(call, content, **more):
    return next(iter(call("fact_add", content=content, **more)["entity_names"]), None)


@pytest.fixture
def sent(store):
    sender = Caller("shop", "lead")
    session_id = store.sessions.start(sender, "Other work").session.id
    return store.handoffs.dispatch(sender, Brief(session_id, "codex")).handoff


def test_writes_and_reads_go_to_the_started_session(call):
    started = call("workflow_start", title="Work")
    session = started["session_id"]
    assert started["active"]
    assert call("fact_add", content="One")["active_session_id"] == session
    [item] = call("fact_add_many", items=[{"content": "Two"}])["facts"]
    assert item["entity_names"] == [session]
    assert call("track", action="progress_update", summary="Begun")["session_id"] == session
    assert call("track", action="run_start")["run"]["session_id"] == session
    assert call("session_canvas")["fact_count"] == 3
    assert call("handoff", to_actor="oncall")["session_id"] == session


def test_the_latest_start_wins_and_a_named_session_wins_over_that(call):
    first, second = start(call), start(call)
    assert session_of(call, "One") == second
    assert session_of(call, "Two", session_id=first) == first
    [item] = call("fact_add_many", items=[{"content": "Three", "entities": [first]}])["facts"]
    assert item["entity_names"] == [first]
    named = call("track", action="progress_create", name="auth")
    assert (named["active"], session_of(call, "Four")) == (True, named["session_id"])


def test_a_closed_session_is_not_reopened(call, store, agent):
    store.sessions.close(agent, session := start(call))
    assert session_of(call, "Later") is None
    assert store.sessions.get(agent, session).closed


def test_each_source_has_its_own(call, connect):
    shop, blog = start(call), start(call, source_id="blog")
    places = [session_of(call, "x", source_id=source) for source in (None, "blog", "wiki")]
    assert places == [shop, blog, None]
    everywhere = connect(Caller())
    assert start(everywhere, source_id="blog") == session_of(everywhere, "y")


def test_an_accepted_handoff_comes_first_until_it_is_returned(call, sent):
    call("handoff_inbox", action="accept", handoff_id=sent.id)
    started = call("workflow_start", title="Work")
    assert (started["active"], "handoff" in started["hint"]) == (False, True)
    result = call("fact_add", content="Done")["id"]
    call(
        "handoff_inbox",
        action="return",
        handoff_id=sent.id,
        result_fact_id=result,
        outcome="succeeded",
    )
    assert session_of(call, "Afterwards") == started["session_id"]


def test_it_replaces_the_environments_session_unless_that_is_a_handoffs(
    connect, store, agent, sent
):
    resumed = replace(agent, session_id=sent.session_id)
    assert start(call := connect(resumed)) == session_of(call, "One")
    steps.accept(store, agent, sent.id)
    start(call := connect(resumed))
    assert session_of(call, "Two") == sent.session_id


def test_over_http_the_reply_asks_for_the_id(store, agent):
    connection = Connection(store, agent, transport="http")
    started = connection.call(TOOLS["aidememo_workflow_start"], {"title": "Work"})
    assert (started["active"], "session_id" in started["hint"]) == (False, True)


@pytest.mark.parametrize("how", ["start", "accept"])
def test_every_way_of_the_sdk_to_add_a_fact_joins_the_session(store, agent, sent, how):
    with Memory.open(store_path=store.location, source_id="shop", actor_id="codex") as memory:
        if how == "start":
            session = memory.client.workflow_start("Work", bm25_only=True)["session_id"]
        else:
            session = memory.handoff_accept(sent.id)["assignment"]["session_id"]
        ids = [memory.client.fact_add("One"), *memory.remember(["Two"])]
        ids.append(memory.kb.remember("Resolver", "Set ndots to 1"))
        assert [fact.sessions for fact in store.facts.get_many(agent, ids)] == [[session]] * 3
        if how == "accept":
            memory.handoff_return(sent.id, ids[-1], outcome="succeeded")


def test_an_amended_capsule_is_evidence_too(call, store, sent):
    capsule = call("fact_add", title="Resolver", content="Set ndots to 5")["id"]
    call("handoff_inbox", action="accept", handoff_id=sent.id)
    call("fact_add", title="Resolver", content="Set ndots to 1", supersedes=capsule)
    result = {"result_fact_id": capsule, "outcome": "succeeded"}
    returned = call("handoff_inbox", action="return", handoff_id=sent.id, **result)["assignment"]
    assert returned["result"]["content"] == "Set ndots to 1"
    assert store.facts.count(Caller("shop")) == 1
