import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.memory.facts.values import Draft, FactFilter
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.support import add

BOB = Caller(actor_id="bob", operator=True)


@pytest.fixture
def held(store, person, handoff_id):
    store.work.people.cover(person, "oncall")
    return steps.accept(store, person, handoff_id)


def test_a_person_who_accepts_for_an_alias_covers_it(store, person, handoff_id):
    steps.accept(store, person, handoff_id)
    assert store.work.people.covered(person) == ["oncall"]


def test_an_agent_cannot_cover_an_alias(store, agent):
    with pytest.raises(InvalidInput, match="only a person"):
        store.work.people.cover(agent, "oncall")


def test_a_return_writes_its_evidence_in_role_and_records_the_person(store, person, held):
    returned = steps.give_back(store, person, held.id, Draft("It was DNS"), "succeeded")
    fact = store.facts.get(person, returned.result_fact_id)
    assert (returned.state, returned.held_by) == ("returned", "alice")
    assert (fact.source_id, fact.actor_id, fact.sessions) == ("shop", "oncall", [held.session_id])
    assert store.facts.history(person, fact.id)[0].person == "alice"


def test_a_refused_return_leaves_no_evidence_behind(store, person, held):
    head = store.changes.head()
    with pytest.raises(InvalidInput, match="outcome"):
        steps.give_back(store, person, held.id, Draft("It was DNS"), "maybe")
    assert store.changes.head() == head


def test_two_people_cannot_hold_one_handoff(store, person, held):
    store.work.people.cover(BOB, "oncall")
    assert steps.accept(store, person, held.id) == held
    with pytest.raises(InvalidInput, match="claimed by 'alice'"):
        steps.accept(store, BOB, held.id)
    with pytest.raises(InvalidInput, match="claimed by 'alice'"):
        steps.give_back(store, BOB, held.id, Draft("Mine"), "succeeded")


def test_another_person_can_take_over_after_a_failure(store, person, held):
    steps.give_back(store, person, held.id, Draft("No luck"), "failed")
    store.work.people.cover(BOB, "oncall")
    retry = steps.accept(store, BOB, held.id)
    assert (retry.held_by, retry.attempt_count) == ("bob", 2)


def test_what_a_holder_writes_on_the_session_is_offered_as_evidence(store, agent, person, held):
    add(store, agent, "The sender's", session_id=held.session_id)
    steps.ask(store, person, held.id, "Which region?")
    writer = store.work.people.writer_on(person, held.session_id)
    fact_id = add(store, writer, "It was DNS", session_id=held.session_id)
    assert [fact.id for fact in store.work.people.evidence(person, held.id)] == [fact_id]
    assert steps.give_back(store, person, held.id, fact_id, "succeeded").state == "returned"


def test_the_desk_shows_work_that_would_otherwise_go_unseen(store, agent, person, session_id):
    add(store, Caller("shop", "claude"), "Here")
    for to_actor in ("claude", "nobody-yet", "alice"):
        store.handoffs.dispatch(agent, Brief(session_id, to_actor))

    def inbox():
        return [card.handoff.to_actor for card in store.work.people.desk(person).inbox]

    assert inbox() == ["alice", "nobody-yet"]
    store.work.people.cover(person, "claude")
    assert inbox() == ["alice", "nobody-yet", "claude"]
    store.work.people.cover(person, "claude", False)
    desk = store.work.people.desk(person)
    assert (desk.covered, desk.needing_attention, len(desk.everything)) == ([], 2, 3)


def test_a_desk_is_read_again_unless_only_facts_have_changed(store, agent, person, handoff_id):
    def shown(caller=person):
        return [card.handoff for card in store.work.people.desk(caller).everything]

    [pending] = shown()
    add(store, agent, "Nothing to do with it")
    assert shown()[0] is pending
    assert shown(person.naming("blog")) == []
    steps.cancel(store, agent, [shown()[0].id], "Not needed")
    add(store, agent, "Nor has this")
    assert shown()[0].state == "cancelled"
    ticket = store.facts.newest(agent, FactFilter(tag="ticket"))[0]
    store.upkeep.purge.facts(person, [ticket.id])
    assert shown()[0].title == "(purged)"
