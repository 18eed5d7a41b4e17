"""Between accept and return, a connection writes to the handoff's session as its receiver."""

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from tests.helpers import steps
from tests.helpers.support import changes_after


@pytest.fixture
def send(call):
    def send(to_actor="oncall"):
        session_id = call("workflow_start", title="Work", new=True)["session_id"]
        return call("handoff", session=session_id, to_actor=to_actor, dispatch=True)

    return send


def accept(call, sent, **more):
    arguments = {"handoff_id": sent["handoff_id"], "actor_id": sent["to_actor"], **more}
    call("handoff_inbox", action="accept", **arguments)


def give_back(call, sent, fact_id, outcome="succeeded"):
    arguments = {"handoff_id": sent["handoff_id"], "result_fact_id": fact_id, "outcome": outcome}
    return call("handoff_inbox", action="return", **arguments)["assignment"]


def place(added):
    return added["source_id"], added["actor_id"], added["entity_names"]


@pytest.mark.parametrize("outcome", ["succeeded", "failed"])
@pytest.mark.parametrize("own_source", ["shop", "blog", None])
def test_writes_follow_the_handoff_until_it_is_returned(connect, send, own_source, outcome):
    worker, sent = connect(Caller(own_source, "claude")), send()
    accept(worker, sent, source_id="shop", claim_id="one")
    result = worker("fact_add", content="It was DNS")
    [batched] = worker("fact_add_many", items=[{"content": "Checked twice"}])["facts"]
    assert place(result) == ("shop", "oncall", [sent["session_id"]])
    assert batched["entity_names"] == [sent["session_id"]]
    assert worker("session_canvas")["fact_count"] == 3
    assert give_back(worker, sent, batched["id"], outcome)["result"]["content"] == "Checked twice"
    assert place(worker("fact_add", content="Afterwards")) == (own_source, "claude", [])


def test_a_write_that_names_another_source_is_not_the_handoffs(call, send):
    accept(call, send())
    added = call("fact_add", content="x", source_id="blog")
    assert place(added) == ("blog", "codex", [])
    assert "notices" not in added


def test_with_two_handoffs_open_the_session_must_be_named(call, send):
    first, second = send(), send("reviewer")
    accept(call, first)
    accept(call, second)
    with pytest.raises(InvalidInput, match=f"{first['session_id']}, {second['session_id']}"):
        call("fact_add", content="x")
    with pytest.raises(InvalidInput, match=r"items\[0\]: several handoffs"):
        call("fact_add_many", items=[{"content": "x"}])
    named = call("fact_add", content="x", session_id=second["session_id"][-6:])
    assert named["actor_id"] == "reviewer"
    give_back(call, second, named["id"])
    assert place(call("fact_add", content="y")) == ("shop", "oncall", [first["session_id"]])


def test_a_handoff_closed_elsewhere_stops_being_the_default(connect, agent, store, send):
    accept(call := connect(agent), sent := send(), claim_id="one")
    steps.complete(store, Caller("shop", "oncall"), sent["handoff_id"])
    assert place(call("fact_add", content="x")) == ("shop", "codex", [])


def test_a_worker_that_was_replaced_cannot_return(call, store, send):
    accept(call, sent := send(), claim_id="one")
    result = call("fact_add", content="No luck")["id"]
    give_back(call, sent, result, "failed")
    steps.accept(store, Caller("shop", "oncall"), sent["handoff_id"], "two")
    with pytest.raises(InvalidInput, match="under claim 'two'"):
        give_back(call, sent, result)


def test_a_released_worker_without_a_claim_cannot_return_and_keeps_its_fact(call, connect, send):
    dead, alive, sent = connect(Caller("shop", "w1")), connect(Caller("shop", "w2")), send()
    accept(dead, sent)
    call("handoff_inbox", action="release", handoff_id=sent["handoff_id"])
    accept(alive, sent)
    late = dead("fact_add", content="Late finding")
    assert place(late) == ("shop", "oncall", [sent["session_id"]])
    for _ in range(2):
        with pytest.raises(InvalidInput, match="was released"):
            give_back(dead, sent, late["id"])
    assert place(dead("fact_add", content="Other work")) == ("shop", "w1", [])
    assert give_back(alive, sent, alive("fact_add", content="Done")["id"])["attempt_count"] == 2


def test_every_writing_tool_follows_the_handoff_and_still_reaches_own_facts(connect, store, send):
    worker, sent = connect(Caller("blog", "claude")), send()
    own = worker("fact_add", content="Mine", visibility="private")["id"]
    accept(worker, sent, source_id="shop")
    head = store.changes.head()
    old, new, spare = (
        worker("fact_add", content=text, entities=["DNS"], visibility="private")["id"]
        for text in ("It was the pool", "It was DNS", "A guess")
    )
    worker("fact_edit", id=new, append="in the pod")
    worker("fact_pin", id=new, pinned=True)
    worker("fact_supersede", old_id=old, new_id=new)
    worker("fact_archive", ids=[spare])
    worker("feedback", session_id="s", fact_id=new, helpful=True)
    worker("curate", action="vote", fact_id=new, vote="helpful")
    worker("fact_add", content="The pod asks DNS", entities=["DNS", "Pod"])
    worker("entity_describe", name="DNS", summary="The resolver")
    worker("relation", **{"from": "Pod"}, relation_type="uses", to="DNS")
    worker("track", action="note_save", topic="dns", text="Goal: fix it")
    started = worker("workflow_start", title="Look deeper")["session_id"]
    passed_on = worker("handoff", session=started, to_actor="codex", dispatch=True)["handoff_id"]
    worker("handoff_inbox", action="cancel", handoff_id=passed_on)
    assert worker("fact_get", id=new)["content"] == "It was DNS\nin the pod"
    assert worker("track", action="note_show", topic="dns")["topic"] == "dns"
    written = changes_after(store, Caller(operator=True), head)
    assert {(one.source_id, one.actor_id) for one in written} == {("shop", "oncall")}
    assert worker("fact_edit", id=own, append="still")["after"] == "Mine\nstill"
