"""What a person hears of, and what counts as needing them."""

import pytest

from aidememo_store.base.times import HOUR
from aidememo_store.work.handoffs.news import news
from aidememo_store.work.handoffs.values import Brief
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
    handoffs.ask(agent, sent, "Which region?")
    assert heard() == (["asked"], 1)
    handoffs.answer(person, sent, "Both")
    handoffs.accept(agent, sent)
    assert heard() == ([], 0)
    clock.now += HOUR
    assert [heard(), heard()] == [(["overdue"], 1), ([], 1)]
    handoffs.give_back(agent, sent, add(store, agent, "Done", session_id=session_id), "succeeded")
    assert heard() == (["returned"], 1)
    handoffs.judge(person, sent, False, "Not yet", send_back=True)
    handoffs.decline(agent, sent, "Out of ideas")
    assert heard() == (["declined"], 1)
    handoffs.cancel(person, [sent])
    assert heard() == ([], 0)


@pytest.mark.parametrize("step", ["release", "reassign", "cancel"])
def test_a_holder_hears_that_the_work_was_taken_away(store, agent, person, handoff_id, heard, step):
    assert heard() == (["arrived"], 1)
    store.work.people.accept(person, handoff_id, cover=True)
    assert heard() == ([], 1)
    getattr(store.handoffs, step)(agent, [handoff_id], "codex")
    assert heard() == (["taken"], int(step == "release"))
