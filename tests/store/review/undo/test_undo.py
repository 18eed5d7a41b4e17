from dataclasses import replace

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Conflict, InvalidInput, NotFound
from aidememo_store.memory.facts.values import RETIRED_TOO, Draft, Edit
from tests.helpers.support import add

CHANGES = {
    "add": lambda facts, me, id_, other: facts.add(me, Draft("New", source_id="shop"), id_),
    "edit": lambda facts, me, id_, other: facts.edit(me, id_, Edit("Two", "error", [], ["b"])),
    "pin": lambda facts, me, id_, other: facts.pin(me, id_),
    "supersede": lambda facts, me, id_, other: facts.supersede(me, id_, other),
    "archive": lambda facts, me, id_, other: facts.archive(me, id_),
    "move": lambda facts, me, id_, other: facts.move(me, id_, "ledger"),
    "delete": lambda facts, me, id_, other: facts.delete(me, id_),
}


def state(store, caller):
    facts = store.facts.newest(caller, RETIRED_TOO)
    return [replace(fact, revision=0, updated_at=0) for fact in facts]


@pytest.mark.parametrize("change", CHANGES)
def test_undo_and_redo_restore_every_field(store, agent, person, change):
    session = store.sessions.start(agent, "Work").session
    fact_id = add(store, agent, "One", entities=["Redis"], tags=["a"], session_id=session.id)
    other = add(store, agent, "Other")
    before = state(store, person)
    with store.review.undo.recording() as step:
        CHANGES[change](store.facts, person, fact_id, other)
    after = state(store, person)
    assert after != before
    undone = store.review.undo.revert(person, step.seqs)
    assert state(store, person) == before
    assert store.search.find(agent, "one").hits[0].fact.id == fact_id
    store.review.undo.revert(person, undone.seqs)
    assert state(store, person) == after


def test_a_repeat_loses_its_session_and_labels_but_stays_in_the_history(store, agent, person):
    fact_id = add(store, person, "Tests pass", source_id="shop")
    session = store.sessions.start(agent, "Work").session
    with store.review.undo.recording() as step:
        add(store, agent, "Tests pass", session_id=session.id, tags=["ci"])
    undone = store.review.undo.revert(person, step.seqs)
    fact = store.facts.get(agent, fact_id)
    assert (fact.sessions, fact.tags) == ([], [])
    assert "repeat" in [version.action for version in store.facts.history(agent, fact_id)]
    store.review.undo.revert(person, undone.seqs)
    assert store.facts.get(agent, fact_id).sessions == [session.id]


def test_a_recording_is_all_or_nothing(store, agent):
    fact_id = add(store, agent, "One")
    with pytest.raises(NotFound), store.review.undo.recording():
        store.facts.pin(agent, fact_id)
        store.facts.pin(agent, "ZZZZZZ")
    assert not store.facts.get(agent, fact_id).pinned


def test_someone_elses_later_change_stops_all_of_it(store, agent, person):
    ids = add(store, agent, "One"), add(store, agent, "Two")
    with store.review.undo.recording() as step:
        for fact_id in ids:
            store.facts.pin(person, fact_id)
    store.facts.edit(agent, ids[1], Edit("Three"))
    with pytest.raises(Conflict, match="codex"):
        store.review.undo.revert(person, step.seqs)
    assert store.facts.get(agent, ids[0]).pinned


def test_ones_own_later_change_to_another_part_is_kept(store, agent):
    fact_id = add(store, agent, "One")
    with store.review.undo.recording() as step:
        store.facts.edit(agent, fact_id, Edit("Two"))
    store.facts.tag(agent, fact_id, ["ops"])
    store.review.undo.revert(agent, step.seqs)
    fact = store.facts.get(agent, fact_id)
    assert (fact.content, fact.tags) == ("One", ["ops"])


def test_an_undo_makes_no_twin_and_raises_nothing_purged(store, agent, person):
    fact_id = add(store, agent, "One")
    with store.review.undo.recording() as step:
        store.facts.edit(agent, fact_id, Edit("Two"))
    twin = add(store, agent, "One")
    with pytest.raises(InvalidInput, match=twin):
        store.review.undo.revert(agent, step.seqs)
    store.upkeep.purge.facts(person, [fact_id])
    with pytest.raises(InvalidInput, match="purged"):
        store.review.undo.revert(person, step.seqs)


def test_an_agent_takes_back_only_its_own(store, agent):
    with store.review.undo.recording() as step:
        add(store, agent, "One")
    with pytest.raises(InvalidInput, match="for a person"):
        store.review.undo.revert(Caller("shop", "claude"), step.seqs)
    with pytest.raises(NotFound):
        store.review.undo.revert(Caller("ledger", "claude"), step.seqs)


def test_the_last_write_is_taken_back_whole(store, agent, clock):
    kept = add(store, agent, "Earlier")
    clock.now += 1
    store.facts.add_many(agent, [Draft("One", entities=["Redis"]), Draft("Two")])
    theirs = add(store, Caller("shop", "claude"), "Theirs")
    store.review.undo.revert_last(agent)
    assert [fact.id for fact in store.facts.newest(agent)] == [theirs, kept]


def test_the_last_write_may_be_a_move_out_of_the_source(store, agent):
    fact_id = add(store, agent, "Goes elsewhere")
    store.facts.pin(agent, fact_id)
    for _ in range(2):
        store.clock.now += 1
        store.facts.move(agent, fact_id, "blog")
        store.clock.now += 1
        store.review.undo.revert_last(agent)
        assert store.facts.get(agent, fact_id).pinned


def test_undoing_the_deletion_of_an_entity_brings_all_of_it_back(store, agent, clock):
    fact_id = add(store, agent, "Use the sidecar", entities=["Redis", "Worker"])
    store.graph.describe(agent, "Redis", summary="The cache")
    store.graph.relate(agent, "Worker", "uses", "Redis")
    clock.now += 1000
    store.graph.delete(agent, "Redis")
    for is_back in (True, False, True):
        clock.now += 1000
        assert store.review.undo.revert_last(agent).fact_ids == [fact_id]
        assert store.graph.knows(agent, "Redis") == is_back
    assert store.graph.get(agent, "Redis").summary == "The cache"
    assert len(store.graph.path(agent, "Worker", "Redis")) == 1
    assert list(store.facts.get(agent, fact_id).entities) == ["Redis", "Worker"]
