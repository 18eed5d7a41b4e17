"""Where two features meet, mostly in a merge. The state machine found each of these."""

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.memory.facts.values import Edit
from aidememo_store.review.queues.values import RevertTarget
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.support import add, exported, imported


@pytest.fixture
def other(store, opened, agent):
    add(store, agent, "Known to both", entities=["Redis"])
    imported(other := opened("other.sqlite"), exported(store))
    return other


def exchange(first, second):
    for origin, target in [(first, second), (second, first)] * 2:
        assert imported(target, exported(origin)).errors == 0


def test_stores_that_trade_exports_agree_on_a_text_that_both_added(store, other, agent):
    add(store, agent, "Pool of 32", fact_type="decision")
    theirs = add(other, agent, "Pool of 32", fact_type="lesson")
    exchange(store, other)
    other.facts.edit(agent, theirs, Edit("Pool of 64"))
    exchange(store, other)
    said = [{(f.id, f.content, f.fact_type) for f in s.facts.newest(agent)} for s in (store, other)]
    assert said[0] == said[1]


@pytest.mark.parametrize("how", ["described", "related"])
def test_an_entity_that_went_with_a_purged_fact_returns_if_it_was_used_elsewhere(
    store, other, agent, person, how
):
    fact_id = add(store, agent, "Leaked", entities=["Proxy"])
    exchange(store, other)
    if how == "described":
        other.graph.describe(agent, "Proxy", summary="Routes calls")
    else:
        other.graph.relate(agent, "Proxy", "uses", "Redis")
    store.upkeep.purge.facts(person, [fact_id])
    exchange(store, other)
    ours, theirs = (one.graph.traverse(agent, "Proxy", 1) for one in (store, other))
    assert ours.relations == theirs.relations
    assert store.graph.get(agent, "Proxy").summary == other.graph.get(agent, "Proxy").summary


def test_a_rename_from_elsewhere_keeps_what_each_source_said_here(store, other, person, clock):
    agents = Caller("blog", "codex"), Caller("shop", "codex")
    add(store, agents[0], "Also here", entities=["Redis"])
    exchange(store, other)
    clock.now += 1000
    other.graph.rename(person, "Redis", "Valkey")
    for agent in agents:
        store.graph.describe(agent, "Redis", summary=agent.source_id)
    imported(store, exported(other))
    assert [store.graph.get(agent, "Valkey").summary for agent in agents] == ["blog", "shop"]


def test_a_revert_adds_no_relation_that_came_and_went_elsewhere(store, other, agent, person, clock):
    rogue = Caller("shop", "rogue")
    add(other, agent, "A queue", entities=["Queue"])
    other.graph.relate(rogue, "Queue", "uses", "Redis")
    clock.now += 1000
    other.graph.unrelate(rogue, "Queue", "uses", "Redis")
    add(other, rogue, "Nonsense")
    imported(store, exported(other))
    store.review.queues.revert(person, RevertTarget("rogue", since="1d"))
    assert store.graph.whole(agent, 10).relations == []


def test_an_old_rename_does_not_take_a_name_that_is_used_again(store, other, agent, person, clock):
    other.graph.rename(person, "Redis", "Valkey")
    old = exported(other)
    clock.now += 1000
    other.graph.delete(person, "Valkey")
    store.graph.delete(person, "Redis")
    clock.now += 1000
    fact_id = add(store, agent, "Something else", entities=["Redis"])
    imported(store, old)
    assert store.facts.get(agent, fact_id).entity_names == ["Redis"]


def test_an_entity_described_elsewhere_is_no_longer_hidden_here(store, other, agent):
    add(store, agent, "Mine", entities=["Vault"], visibility="private")
    other.graph.add(agent, "Vault", "service")
    imported(store, exported(other))
    assert store.graph.get(Caller("shop", "claude"), "Vault").entity_type == "service"


def test_a_result_outlasts_a_later_completion_without_one(store, other, agent, clock):
    session, oncall = store.sessions.start(agent, "Work").session.id, Caller("shop", "oncall")
    handoff_id = store.handoffs.dispatch(agent, Brief(session, "oncall")).handoff.id
    steps.accept(store, oncall, handoff_id)
    exchange(store, other)
    result = add(store, oncall, "Tests pass", session_id=session)
    steps.give_back(store, oncall, handoff_id, result, "succeeded")
    clock.now += 1000
    steps.complete(other, oncall, handoff_id)
    exchange(store, other)
    for one in (store, other):
        assert one.handoffs.get(agent, handoff_id).result_fact_id == result


def test_taking_a_global_fact_back_reinstates_the_global_fact_that_it_replaced(
    store, agent, person
):
    old, new = (store.review.publishing.approve(person, add(store, agent, text)) for text in "AB")
    store.facts.supersede(person, old.id, new.id)
    store.review.publishing.share(person, new.id, "source")
    assert [fact.id for fact in store.facts.newest(Caller("blog"))] == [old.id]


def test_a_rename_holds_against_a_deletion_that_was_taken_back(store, other, agent, person, clock):
    other.graph.rename(person, "Redis", "Valkey")
    clock.now += 1000
    store.graph.delete(person, "Redis")
    store.graph.restore(person, "Redis")
    exchange(other, store)
    assert store.graph.names(agent) == other.graph.names(agent)


def test_a_moved_fact_does_not_bring_back_a_merged_entity(store, other, agent, person, clock):
    fact_id = add(store, agent, "Pool of 32", entities=["Redis", "Cache"])
    store.facts.edit(agent, fact_id, Edit(entities=["Cache", "Vault"]))
    store.graph.merge(person, "Cache", "Redis")
    exchange(store, other)
    clock.now += 1000
    store.facts.edit(agent, fact_id, Edit(entities=["Vault", "Redis"]))
    other.facts.move(person, fact_id, "blog")
    exchange(store, other)
    for one in (store, other):
        assert sorted(one.facts.get(person, fact_id).entities) == ["Redis", "Vault"]


def test_a_conflict_ends_when_an_edit_brings_its_sides_together(store, other, agent, person, clock):
    [fact] = store.facts.newest(agent)
    other.facts.edit(agent, fact.id, Edit("Theirs"))
    clock.now += 1000
    store.facts.edit(agent, fact.id, Edit("Ours"))
    exchange(store, other)
    store.facts.edit(agent, fact.id, Edit("Theirs"))
    assert store.upkeep.integrity.verify(person) == []


def test_a_chain_with_a_purged_link_still_gives_way_to_its_start(store, agent, person):
    first, middle, last = (add(store, agent, text) for text in "ABC")
    store.facts.supersede(agent, first, middle)
    store.facts.supersede(agent, middle, last)
    store.upkeep.purge.facts(person, [middle])
    store.facts.delete(agent, last)
    assert [fact.id for fact in store.facts.newest(agent)] == [first]


def test_a_restored_fact_is_current_if_its_successor_went_meanwhile(store, other, agent, person):
    old, new = (add(store, agent, text) for text in "AB")
    exchange(store, other)
    store.facts.supersede(agent, old, new)
    store.facts.delete(agent, old)
    other.facts.delete(agent, new)
    exchange(store, other)
    assert store.facts.restore(person, old).current
