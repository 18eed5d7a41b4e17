import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Conflict, InvalidInput
from aidememo_store.base.times import DAY
from aidememo_store.memory.facts.values import Draft, Edit, FactFilter
from tests.helpers.support import NOON, add


def listed(store, caller, **where):
    return [fact.content for fact in store.facts.newest(caller, FactFilter(**where))]


def replace(store, caller, old_id, content):
    return store.facts.add(caller, Draft(content), supersedes=old_id).receipts[0].id


def test_a_reverted_decision_is_current_again_and_history_shows_all_three(store, agent, clock):
    first = add(store, agent, "Use MySQL")
    clock.now += DAY
    second = replace(store, agent, first, "Use Postgres")
    clock.now += DAY
    third = replace(store, agent, second, "Use MySQL")

    assert [fact.id for fact in store.facts.newest(agent)] == [third]
    for fact_id in (first, second, third):
        added = [v.fact_id for v in store.facts.history(agent, fact_id) if v.action == "add"]
        assert added == [first, second, third]
    assert listed(store, agent, as_of=NOON - 1) == []
    assert listed(store, agent, as_of=NOON + DAY - 1) == ["Use MySQL"]
    assert listed(store, agent, as_of=NOON + DAY) == ["Use Postgres"]
    assert len(listed(store, agent, current_only=False)) == 3


def test_superseding_cannot_loop_repeat_or_cross_sources(store, agent):
    old, new, other = (add(store, agent, text) for text in "abc")
    foreign = add(store, Caller("blog"), "d")
    assert store.facts.supersede(agent, old, new).superseded_by == new
    for pair, message in [
        ((new, new), "itself"),
        ((new, old), "already superseded"),
        ((old, other), "already superseded"),
        ((new, foreign), "same source"),
    ]:
        with pytest.raises(InvalidInput, match=message):
            store.facts.supersede(Caller(), *pair)


def test_a_refused_supersede_takes_its_new_fact_with_it(store, agent):
    with pytest.raises(InvalidInput):
        replace(store, agent, "not an id", "Use Postgres")
    assert store.changes.head() == 0


def test_an_edit_keeps_the_earlier_version_and_moves_the_index(store, agent, person):
    fact_id = add(store, agent, "Pool is sixteen", entities=["Redis"], tags=["ops"])
    fact, _ = store.facts.edit(person, fact_id, Edit("Pool is twelve", "lesson", ["Valkey"], []))
    assert (fact.revision, fact.source_id, fact.actor_id) == (2, "shop", "codex")
    assert [
        (v.actor_id, v.content, v.fact_type, v.entities, v.tags)
        for v in store.facts.history(agent, fact_id)
    ] == [
        ("codex", "Pool is sixteen", "note", ["Redis"], ["ops"]),
        ("alice", "Pool is twelve", "lesson", ["Valkey"], []),
    ]
    assert [len(store.search.find(agent, word).hits) for word in ("sixteen", "twelve")] == [0, 1]
    assert add(store, agent, "Pool is twelve") == fact_id


def test_an_edit_that_changes_nothing_writes_nothing(store, agent):
    fact_id = add(store, agent, "x", tags=["ops"], entities=["Redis"])
    head = store.changes.head()
    store.facts.edit(agent, fact_id, Edit("x", "note", [" Redis", ""], ["ops "]))
    assert store.changes.head() == head


def test_an_edit_does_not_turn_a_session_into_an_entity(store, agent):
    session_id = store.sessions.start(agent, "Work").session.id
    fact = store.facts.get(agent, add(store, agent, "x", session_id=session_id))
    edited, _ = store.facts.edit(agent, fact.id, Edit(entities=[*fact.entity_names, "Redis"]))
    assert edited.entity_names == ["Redis", session_id]


def test_an_edit_cannot_blank_duplicate_or_overwrite_unseen_changes(store, agent):
    first, second = add(store, agent, "a"), add(store, agent, "b")
    with pytest.raises(InvalidInput, match="blank"):
        store.facts.edit(agent, second, Edit(""))
    with pytest.raises(InvalidInput, match=first):
        store.facts.edit(agent, second, Edit("a"))
    store.facts.edit(agent, second, Edit("c"), revision=1)
    with pytest.raises(Conflict):
        store.facts.edit(agent, second, Edit("d"), revision=1)


def test_a_pin_can_be_set_and_cleared(store, agent):
    fact_id = add(store, agent, "a")
    add(store, agent, "b")
    store.facts.pin(agent, fact_id)
    assert listed(store, agent, pinned=True) == ["a"]
    store.facts.pin(agent, fact_id, False)
    assert listed(store, agent, pinned=True) == []


def test_an_archived_fact_leaves_lists_keeps_its_id_and_can_come_back(store, agent):
    fact_id = add(store, agent, "a")
    store.facts.archive(agent, fact_id)
    assert (listed(store, agent), listed(store, agent, include_archived=True)) == ([], ["a"])
    assert store.facts.get(agent, fact_id).archived_at == NOON
    store.facts.archive(agent, fact_id, False)
    assert listed(store, agent) == ["a"]


def test_an_archived_fact_cannot_come_back_beside_its_restatement(store, agent):
    fact_id = add(store, agent, "a")
    store.facts.archive(agent, fact_id)
    restated = add(store, agent, "a")
    with pytest.raises(InvalidInput, match=restated):
        store.facts.archive(agent, fact_id, False)


def test_feedback_stays_between_zero_and_one(store, agent):
    fact_id = add(store, agent, "a")
    steps = [store.facts.give_feedback(agent, fact_id, False).relevance for _ in range(4)]
    assert steps == [0.35, 0.2, 0.05, 0.0]
