"""A verdict is of one text, and says who gave it."""

import pytest

from aidememo_store.base.errors import Conflict
from aidememo_store.memory.facts.values import Draft, Edit
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.support import add


@pytest.fixture
def result(store, oncall, handoff_id):
    steps.accept(store, oncall, handoff_id)
    steps.give_back(
        store, oncall, handoff_id, fact_id := add(store, oncall, "p99 is 180"), "succeeded"
    )
    return fact_id


@pytest.fixture
def now(store, agent, handoff_id):
    return lambda: store.handoffs.get(agent, handoff_id)


def test_an_approval_lapses_while_its_result_has_another_text(
    store, agent, oncall, person, handoff_id, session_id, result, now
):
    steps.judge(store, agent, handoff_id, True, "Fast enough")
    store.facts.pin(oncall, result)
    assert store.work.people.desk(person).everything[0].handoff.state == "approved"
    store.facts.edit(oncall, result, Edit("p99 is 900"))
    assert (now().status, now().state, now().verdict) == ("completed", "returned", None)
    assert now().warnings == ["The result was edited after codex approved it."]
    assert store.handoffs.awaiting_verdict(agent) == [now()]
    assert "Verdict on" not in store.handoffs.packet(agent, handoff_id).markdown
    assert store.work.people.desk(person).everything[0].handoff == now()
    assert "result edited since" in store.sessions.canvas(agent, session_id).markdown
    store.review.undo.revert_last(oncall)
    assert (now().state, now().warnings, store.handoffs.awaiting_verdict(agent)) == (
        "approved",
        [],
        [],
    )


@pytest.mark.parametrize("approved", [True, False])
def test_a_verdict_on_an_edited_result_names_the_revision_that_was_read(
    store, agent, oncall, handoff_id, result, now, approved
):
    read = store.facts.edit(oncall, result, Edit("p99 is 300")).fact.revision
    with pytest.raises(Conflict, match=f"edited; read it again, then give result_revision {read}"):
        steps.judge(store, agent, handoff_id, approved, "Why")
    latest = store.facts.edit(oncall, result, Edit("p99 is 900")).fact.revision
    with pytest.raises(Conflict, match="changed since you read it"):
        steps.judge(store, agent, handoff_id, approved, "Why", result_revision=read)
    steps.judge(store, agent, handoff_id, approved, "Why", result_revision=latest)
    assert (now().state, now().warnings) == ("approved" if approved else "rejected", [])


def test_an_edit_does_not_lift_a_rejection(store, agent, oncall, handoff_id, result, now):
    steps.judge(store, agent, handoff_id, False, "Too slow")
    store.facts.edit(oncall, result, Edit("p99 is 20"))
    assert (now().state, now().result_change) == ("rejected", "edited")
    assert steps.send_back(store, agent, handoff_id).warnings == []


@pytest.mark.parametrize("change", ["superseded", "removed"])
def test_a_retired_result_is_marked_and_not_approved_unseen(
    store, agent, oncall, handoff_id, result, now, change
):
    steps.judge(store, agent, handoff_id, True)
    if change == "superseded":
        store.facts.add(oncall, Draft("p99 is 900"), supersedes=result)
    else:
        store.facts.delete(oncall, result)
    assert (now().state, now().warnings) == ("approved", [f"The result has been {change}."])
    steps.judge(store, agent, handoff_id, False, "Withdrawn")
    with pytest.raises(Conflict, match=f"has been {change}"):
        steps.judge(store, agent, handoff_id, True)


def test_sharing_a_private_result_changes_nothing_but_editing_the_shared_one_does(
    store, agent, oncall, handoff_id, now
):
    steps.accept(store, oncall, handoff_id)
    private = add(store, oncall, "p99 is 180", visibility="private")
    steps.give_back(store, oncall, handoff_id, private, "succeeded")
    store.review.publishing.share(oncall, private, "source")
    assert steps.judge(store, agent, handoff_id, True).warnings == []
    store.facts.edit(oncall, store.handoffs.attached(agent, now()).result.id, Edit("p99 is 900"))
    assert (now().state, now().result_change) == ("returned", "edited")


def test_approving_ones_own_result_is_marked(store, agent, person, session_id, handoff_id):
    steps.accept(store, person, handoff_id)
    steps.give_back(store, person, handoff_id, Draft("Done"), "succeeded")
    assert not steps.judge(store, agent, handoff_id, False, "No").self_approved
    assert steps.judge(store, person, handoff_id, True).self_approved
    assert "self-approved" in store.sessions.canvas(agent, session_id).markdown
    assert store.activity.calls.feed(person)[-1].verb == "handoff self-approved"
    assert store.activity.digests.history(agent).events()[-1].message == "Verify (self-approved)"

    own = store.handoffs.dispatch(agent, Brief(session_id, "codex")).handoff.id
    steps.accept(store, agent, own)
    steps.give_back(
        store, agent, own, add(store, agent, "Mine", session_id=session_id), "succeeded"
    )
    assert steps.judge(store, agent, own, True).warnings == [
        "Self-approved: codex also returned it."
    ]
    assert not steps.judge(store, person, own, True).self_approved
