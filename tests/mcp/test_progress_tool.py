from functools import partial

import pytest

from aidememo_agent import AideMemoUnavailable, Memory
from aidememo_mcp.budget import REPLY_BYTES, encode
from aidememo_mcp.parameters import object_schema
from aidememo_mcp.tools.progress import PARAMETERS
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.work.handoffs.values import Brief


@pytest.fixture
def track(call):
    return lambda action, **arguments: call("track", action=action, **arguments)


def test_the_parameters_cost_an_agent_little():
    assert len(encode(object_schema(PARAMETERS)["properties"])) <= 1400


def test_items_are_read_as_agents_send_them(track):
    blocked = ["sso: no tenant: yet", {"item": "mfa"}]
    track("progress_create", name="auth", completed="Read, then plan", blocked=blocked)
    now = track("progress_update", name="auth", next='["a", "b"]', in_progress_item="a")
    assert (now["completed"], now["next"], now["percent"]) == (["Read, then plan"], ["a", "b"], 20)
    assert [one["reason"] for one in now["blocked"]] == ["no tenant: yet", ""]
    now = track("progress_update", session_id="auth", in_progress="", blocked=[], next=None)
    assert (now["in_progress"], now["blocked"], now["next"]) == (None, [], ["a", "b"])
    [latest] = track("progress_get", name="auth", history=1)["history"]
    assert latest["changed"] == {"in_progress": "", "blocked": []}
    with pytest.raises(InvalidInput, match=r"blocked\[0\]: item is required"):
        track("progress_update", name="auth", blocked=[{"reason": "why"}])


def test_an_accepted_handoff_gives_the_session_source_and_role(store, agent, connect):
    session = store.sessions.start_from_ticket(agent, "Timeouts").session.id
    handoff = store.handoffs.dispatch(agent, Brief(session, "claude", "Check")).handoff.id
    call = connect(Caller())
    call("handoff_inbox", action="accept", handoff_id=handoff, actor_id="claude")
    track = partial(call, "track")
    track(action="feature_create", feature_id="dns", test_steps=["Fast", "Safe"], passed=[2])
    track(action="feature_create", feature_id="other", source_id="blog")
    [feature] = track(action="feature_list")["features"]
    assert (feature["session_id"], feature["source_id"]) == (session, "shop")
    assert feature["test_steps"][1] == {"step": "Safe", "state": "pass", "by": "claude"}
    assert track(action="progress_update", completed=["a"])["open_features"] == ["dns"]
    assert "- not_started: dns · 1/2 passing" in call("session_canvas")["content"]


def test_replies_stay_within_budget_and_keep_the_latest_items(track):
    items = [f"Item number {n}" for n in range(5000)]
    steps = [f"{n} {'x' * 900}" for n in range(100)]
    replies = [
        track("progress_create", name="big", completed=items),
        track("progress_get", name="big", history=5),
        *(track("feature_create", feature_id=name, test_steps=steps) for name in "ab"),
        track("feature_list"),
    ]
    assert all(len(encode(reply).encode()) <= REPLY_BYTES for reply in replies)
    assert (replies[0]["completed"][-1], replies[0]["completed_count"]) == (items[-1], 5000)
    assert (replies[1]["omitted_updates"], replies[-1]["next_offset"]) == (1, 1)


def test_the_sdk_mirrors_the_tool(store):
    memory = Memory.open(store_path=store.location, source_id="shop", actor_id="codex")
    with memory.client:
        progress, features = memory.progress, memory.features
        progress.create("auth", in_progress_item="login")
        features.create("login", session_id="auth", test_steps=["Works"], status="testing")
        assert features.fail("login", "It hangs")["failure_reason"] == "It hangs"
        with pytest.raises(AideMemoUnavailable, match="unverified"):
            progress.update("auth", status="completed")
        with pytest.raises(TypeError, match="complete"):
            progress.update("auth", complete=["login"])
        features.update("login", passed=[1])
        assert features.complete("login", "codex")["self_verified"]
        assert features.list("auth") == [features.get("login")]
        progress.update("auth", completed=["login"], status="completed")
        assert progress.get("auth")["percent"] == 100
        assert [one["percent"] for one in progress.history("auth")] == [100, 0]
