"""What a person hears of, and what counts as needing them."""

import pytest

from aidememo_store.base.times import HOUR
from aidememo_store.work.handoffs.news import news
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.support import add


@pytest.fixture
def heard(store, person):
    before = {}

    def heard():
        desk = store.work.people.desk(person)
        events = [item.event for item in news(before, desk, "alice")]
        before.update((card.handoff.id, card) for card in desk.everything)
        return events, desk.needing_attention

    return heard


def test_a_sender_follows_their_handoff(store, agent, person, session_id, clock, heard):
    handoffs, brief = store.handoffs, Brief(session_id, "codex", due_at=clock.now + HOUR)
    sent = handoffs.dispatch(person, brief).handoff.id
    assert heard() == ([], 0)
    steps.ask(store, agent, sent, "Which region?")
    assert heard() == (["asked"], 1)
    steps.answer(store, person, sent, "Both")
    steps.accept(store, agent, sent)
    assert heard() == ([], 0)
    clock.now += HOUR
    assert [heard(), heard()] == [(["overdue"], 1), ([], 1)]
    steps.give_back(
        store, agent, sent, add(store, agent, "Done", session_id=session_id), "succeeded"
    )
    assert heard() == (["returned"], 1)
    steps.judge(store, person, sent, False, "Not yet", send_back=True)
    steps.decline(store, agent, sent, "Out of ideas")
    assert heard() == (["declined"], 1)
    steps.cancel(store, person, [sent])
    assert heard() == ([], 0)


@pytest.mark.parametrize("step", ["release", "reassign", "cancel"])
def test_a_holder_hears_that_the_work_was_taken_away(store, agent, person, handoff_id, heard, step):
    assert heard() == (["arrived"], 1)
    steps.accept(store, person, handoff_id)
    assert heard() == ([], 1)
    getattr(steps, step)(store, agent, [handoff_id], "codex")
    assert heard() == (["taken"], int(step == "release"))
