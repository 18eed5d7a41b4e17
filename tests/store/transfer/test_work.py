"""Handoffs and sessions that two stores change, each unaware of the other."""

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.memory.facts.values import Edit
from aidememo_store.review.queues.values import Queue
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.support import add, exported, imported
from tests.store.transfer.test_branches import ALICE, conflicts, serving
from tests.store.transfer.test_successors import sync

ONCALL = Caller("shop", "oncall")


@pytest.fixture
def session(store, agent):
    return store.sessions.start(agent, "Work").session.id


@pytest.fixture
def sent(store, agent, session):
    handoff_id = store.handoffs.dispatch(agent, Brief(session, "oncall")).handoff.id
    steps.accept(store, ONCALL, handoff_id)
    return handoff_id


@pytest.fixture
def other(store, opened, sent, clock):
    sync(store, other := opened("other.sqlite"))
    clock.now += 1
    return other


def finish(store, handoff_id, text="Done"):
    fact_id = add(store, ONCALL, text, session_id=store.handoffs.get(ALICE, handoff_id).session_id)
    steps.give_back(store, ONCALL, handoff_id, fact_id, "succeeded")
    return fact_id


def standing(store, handoff_id):
    handoff = store.handoffs.get(ALICE, handoff_id)
    return handoff.state, handoff.to_actor, handoff.result_fact_id


LATER_STEPS = {
    "release": lambda store, sent: steps.release(store, ALICE, [sent]),
    "cancel": lambda store, sent: steps.cancel(store, ALICE, [sent]),
    "reassign": lambda store, sent: steps.reassign(store, ALICE, [sent], "claude"),
    "decline": lambda store, sent: steps.decline(store, ONCALL, sent, "Busy"),
    "heartbeat": lambda store, sent: steps.heartbeat(store, ONCALL, sent),
    "return": lambda store, sent: finish(store, sent, "Also done"),
}


@pytest.mark.parametrize("step", LATER_STEPS)
def test_approved_work_stays_approved(store, other, agent, sent, session, clock, step):
    result = finish(store, sent)
    steps.judge(store, agent, sent, True)
    clock.now += 1000
    LATER_STEPS[step](other, sent)
    is_torn = step != "heartbeat"
    assert imported(other, exported(store)).conflicts == is_torn
    sync(store, other)
    for side in (store, other):
        assert standing(side, sent) == ("approved", "oncall", result)
        assert ("overruled" in side.sessions.canvas(agent, session).markdown) == is_torn
        assert [item.id for item in conflicts(side)] == [sent] * is_torn
    other.review.queues.keep(ALICE, Queue.CONFLICTS, [sent] * is_torn)
    sync(store, other)
    assert conflicts(store) == conflicts(other) == []


def test_an_approval_outlasts_a_rejection_that_did_not_know_of_it(store, other, agent, sent, clock):
    result = finish(store, sent)
    sync(store, other)
    steps.judge(store, agent, sent, True)
    clock.now += 1000
    steps.judge(other, ALICE, sent, False, "No", send_back=True)
    sync(store, other)
    assert standing(store, sent) == standing(other, sent) == ("approved", "oncall", result)
    steps.judge(other, ALICE, sent, False, "Still no", send_back=True)
    sync(store, other)
    assert standing(store, sent) == standing(other, sent) == ("pending", "oncall", None)


def test_a_question_elsewhere_does_not_undo_a_step(store, other, sent, clock):
    steps.reassign(store, ALICE, [sent], "claude")
    clock.now += 1000
    steps.ask(other, ONCALL, sent, "Which region?")
    sync(store, other)
    assert standing(store, sent) == standing(other, sent) == ("pending", "claude", None)


def test_an_edit_elsewhere_lifts_an_approval_on_both_sides(store, other, agent, sent):
    result = finish(store, sent)
    sync(store, other)
    steps.judge(store, agent, sent, True)
    other.facts.edit(ONCALL, result, Edit("Half done"))
    sync(store, other)
    assert standing(store, sent) == standing(other, sent) == ("returned", "oncall", result)


def test_closing_and_reopening_travel_whatever_the_clocks_say(store, other, agent, session, clock):
    for side, closed in ((store, True), (other, False), (store, True), (store, False)):
        clock.now -= 1000
        side.sessions.close(agent, session, closed)
        sync(store, other)
        assert [one.sessions.get(agent, session).closed for one in (store, other)] == [closed] * 2


@pytest.mark.parametrize("first", [0, 1])
def test_a_fact_that_meets_a_closing_leaves_both_sides_alike(store, other, agent, session, first):
    store.sessions.close(agent, session)
    add(other, agent, "Late", session_id=session)
    sync(*(store, other)[:: 1 if first else -1])
    assert store.sessions.get(agent, session).closed == other.sessions.get(agent, session).closed


def test_a_follower_finds_a_session_closed_although_its_facts_come_later(
    store, opened, agent, session
):
    for text in "abc":
        add(store, agent, text, session_id=session)
    store.sessions.close(agent, session)
    (follower := opened("follower.sqlite")).transfer.sync.pull("server", None, serving(store, 1))
    assert follower.sessions.get(agent, session).closed
    add(store, agent, "Again", session_id=session)
    follower.transfer.sync.pull("server", None, serving(store, 1))
    assert not follower.sessions.get(agent, session).closed
