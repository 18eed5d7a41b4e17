import pytest

from aidememo_agent import Memory


@pytest.fixture
def memories(store):
    with (
        Memory.open(store_path=store.location, source_id="shop", actor_id="codex") as sender,
        Memory.open(store_path=store.location, source_id="shop", actor_id="claude") as worker,
    ):
        yield sender, worker


@pytest.fixture
def sent(memories, store, agent):
    session = store.sessions.start_from_ticket(agent, "Fix the timeout").session
    options = {"priority": "high", "due": "2h", "template": "review", "dispatch": True}
    return memories[0].handoff_packet(session.id, to_actor="claude", **options)["handoff_id"]


def test_two_agents_ask_answer_reject_and_approve(memories, sent):
    sender, worker = memories
    worker.handoff_ask(sent, "Which region?")
    assert sender.handoff_outbox()[0]["remark"] == {"action": "ask", "text": "Which region?"}
    assert "notices" in sender.handoff_answer(sent, "Both, with password=hunter2x")

    def work(finding):
        worker.handoff_accept(sent)
        [result] = worker.remember([{"content": finding}])
        worker.handoff_return(sent, result, outcome="succeeded")

    work("eu-west is fine")
    sender.handoff_reject(sent, "And us-east?", send_back=True)
    [again] = worker.handoff_inbox()
    assert (again["status"], again["priority"], again["template"]) == ("pending", "high", "review")
    assert (again["verdict"], again["verdict_reason"]) == ("rejected", "And us-east?")
    work("Both are fine")
    sender.handoff_approve(sent)
    seen = worker.handoff_status(sent)["assignment"]
    assert (seen["status"], seen["verdict"], seen["judged_by"]) == (
        "completed",
        "approved",
        "codex",
    )


def test_a_declined_handoff_reads_as_a_failure_with_its_reason(memories, sent):
    sender, worker = memories
    worker.handoff_decline(sent, "No access")
    [seen] = sender.handoff_outbox()
    assert (seen["status"], seen["outcome"], seen["state"]) == ("completed", "failed", "declined")
    assert (seen["result"]["content"], worker.handoff_inbox()) == (
        "Handoff declined: No access",
        [],
    )
    assert sender.handoff_cancel(sent)["assignment"]["state"] == "cancelled"
