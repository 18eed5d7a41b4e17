"""Changing how soon a handoff is wanted, and undoing a person's steps."""

from dataclasses import replace

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Conflict, InvalidInput
from aidememo_store.base.times import HOUR, MINUTE
from aidememo_store.memory.facts.values import Draft
from aidememo_store.store import Store
from aidememo_store.work.handoffs.news import news
from aidememo_store.work.handoffs.urgency import NO_DUE
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.support import add, exported, imported

ONCALL = Caller("shop", "oncall")


def send(store, sender, focus="Watch p99", **more):
    session = store.sessions.start(sender, "Latency").session
    return store.handoffs.dispatch(sender, Brief(session.id, "oncall", focus, **more)).handoff


def state(store, caller, handoff):
    return replace(store.handoffs.get(caller, handoff.id), revision=0, changed_by=None)


def test_nearly_due_work_rises_in_the_inbox_and_on_the_desk(store, agent, person, clock):
    send(store, agent, "disk", priority="low", due_at=clock.now + 80 * MINUTE)
    send(store, agent, "fire", priority="urgent")
    send(store, agent, "report", due_at=clock.now + 9 * HOUR)
    send(store, agent, "plain")

    def order():
        inbox = [one.focus for one in store.handoffs.inbox(ONCALL)]
        assert inbox == [card.handoff.focus for card in store.work.people.desk(person).inbox]
        return inbox

    assert order() == ["fire", "report", "plain", "disk"]
    before = {card.handoff.id: card for card in store.work.people.desk(person).everything}
    clock.now += 20 * MINUTE
    assert order() == ["disk", "fire", "report", "plain"]
    [item] = news(before, store.work.people.desk(person), "alice")
    assert (item.sentence, item.is_pressing) == ("Due within the hour: Latency · disk", True)


def test_either_end_changes_priority_and_due_time_and_nobody_else(store, agent, clock):
    handoff = send(store, agent, due_at=clock.now + HOUR)
    raised = steps.take(store, ONCALL, handoff.id, "prioritize", priority="High").handoff
    assert (raised.priority, raised.due_at, raised.state) == ("high", handoff.due_at, "pending")
    assert steps.take(store, agent, handoff.id, "prioritize", due_at=NO_DUE).handoff.due_at is None
    for caller, parts, why in (
        (Caller("shop", "claude"), {"priority": "low"}, "operator"),
        (agent, {}, "give a priority"),
        (agent, {"due_at": clock.now - 1}, "already passed"),
        (agent, {"priority": "soon"}, "priority"),
    ):
        with pytest.raises(InvalidInput, match=why):
            steps.take(store, caller, handoff.id, "prioritize", **parts)


def test_steps_are_undone_in_turn_with_their_facts_votes_runs_and_cover(store, agent, person):
    handoff, lesson = send(store, agent), add(store, agent, "Restart the pool")
    result = {"result": Draft("It is fine"), "outcome": "succeeded", "facts_used": [lesson]}
    states, taken = [], []
    for action, text, parts in (
        ("prioritize", None, {"priority": "urgent"}),
        ("accept", None, {}),
        ("ask", "Which region?", {}),
        ("return", None, result),
        ("reject", "No proof", {"send_back": True}),
        ("reassign", None, {"to_actor": "claude"}),
        ("cancel", "Not needed", {}),
    ):
        states.append(state(store, person, handoff))
        taken.append(steps.take(store, person, handoff.id, action, text, **parts).taken)
    assert store.facts.get(agent, lesson).helpful == 1
    while taken:
        store.review.undo.revert_step(person, taken.pop())
        assert state(store, person, handoff) == states.pop()
    assert [fact.content for fact in store.facts.newest(agent)] == ["Restart the pool"]
    assert store.facts.get(agent, lesson).helpful == 0
    assert store.work.people.covered(person) == []
    story = store.sessions.timeline(agent, handoff.session_id, 50).nodes.values()
    assert [node.role for node in story] == ["ticket", "handoff"]
    assert {run.status for run in store.work.runs.newest(person)} == {"aborted"}
    assert steps.accept(store, ONCALL, handoff.id).claim_id is None


def test_a_step_stays_once_somebody_has_acted_on_it(store, agent, person):
    handoff = send(store, agent)
    taken = steps.take(store, person, handoff.id, "reassign", "Yours", to_actor="claude").taken
    steps.accept(store, Caller("shop", "claude"), handoff.id)
    with pytest.raises(Conflict, match="'claude' has acted on it since"):
        store.review.undo.revert_step(person, taken)
    with pytest.raises(Conflict, match="'claude' has acted on it since"):
        store.work.steps.withdraw(agent, handoff)
    assert store.handoffs.get(agent, handoff.id).state == "accepted"
    assert store.facts.count(agent) == 1


def test_an_undo_reaches_a_store_that_had_the_step(store, agent, person, clock, tmp_path):
    handoff = send(store, agent)
    steps.accept(store, person, handoff.id)
    clock.now += 1000
    done = steps.take(
        store, person, handoff.id, "return", result=Draft("Fine"), outcome="succeeded"
    )
    with Store(tmp_path / "other.sqlite", clock=clock) as other:
        imported(other, exported(store))
        clock.now += 1000
        store.review.undo.revert_step(person, done.taken)
        imported(store, exported(other))
        imported(other, exported(store))
        for side in (store, other):
            assert side.handoffs.get(agent, handoff.id).state == "accepted"
            assert not side.review.queues.waiting(person).counts["conflicts"]
