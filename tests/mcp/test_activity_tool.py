import pytest

from aidememo_mcp.budget import REPLY_BYTES, encode
from aidememo_mcp.hook_briefing import briefing
from aidememo_store.base.errors import InvalidInput
from tests.helpers.history import record

LINE = "[learned] [recurring] shipped: bump *all* (on 2 days)"


@pytest.fixture
def bumped(call):
    for at in "1d", "2d":
        call("activity", action="record", kind="ship", message="Bump *all*", files="a,b", at=at)


def test_what_is_recorded_is_in_the_next_read(call, bumped):
    days = call("activity")["days"]
    assert [(day["date"], day["files_touched"]) for day in days] == [
        ("2026-05-03", 2),
        ("2026-05-02", 2),
    ]
    assert call("activity", action="summary", key="2026")["ships"] == 2
    assert call("activity", action="patterns")["patterns"][0]["status"] == "active"
    assert call("activity", action="status") == call("doctor")["activity"]
    assert call("doctor")["activity"]["patterns"] == {"active": 1, "demoted": 0, "archived": 0}


def test_every_start_carries_the_learned_lines(store, agent, call, bumped):
    store.activity.digests.refresh(agent)
    for tool in "context", "session_start", "workflow_start":
        assert call(tool, title="Work")["learned"] == [LINE]
    for outline in call("context", format="text"), briefing(store, agent):
        assert LINE.replace("*", "\\*") in outline


@pytest.mark.parametrize("kind", ["approval", "rejection"])
def test_an_agent_cannot_answer_for_a_person(call, kind):
    with pytest.raises(InvalidInput, match="kind must be one of ship, ship_intent, abort"):
        call("activity", action="record", kind=kind, tool="Bash")


def test_a_long_window_keeps_to_the_budget(store, agent, call):
    with store._db.write():
        for ago in range(120):
            record(store, agent, "ship", f"{ago} " * 100, at=f"{ago}d")
    store.activity.digests.refresh(agent)
    reply = call("activity", since="1y")
    assert len(encode(reply)) <= REPLY_BYTES
    assert reply["days"][0]["date"] == "2026-05-04"
    assert len(reply["days"]) + reply["truncated"]["omitted"]["days"] == 120
