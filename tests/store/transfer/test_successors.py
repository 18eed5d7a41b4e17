"""Chains of successors that two stores break between them."""

from itertools import permutations

import pytest

from aidememo_store.base.errors import InvalidInput
from aidememo_store.memory.facts.values import RETIRED_TOO, Edit
from aidememo_store.review.queues.values import Queue
from tests.helpers.support import ANYONE, add, exported, imported
from tests.store.transfer.test_branches import ALICE, conflicts, serving


def current(store):
    return sorted(fact.content for fact in store.facts.newest(ANYONE))


def torn(store):
    return [item.fact.content for item in conflicts(store)]


def sync(*stores):
    for one, other in permutations(stores, 2):
        assert not one.transfer.sync.pull(
            str(other.location), None, serving(other, 2)
        ).report.errors


@pytest.fixture
def other(store, opened, agent):
    """It starts with the same facts as `store`."""
    for text in "XYZ":
        add(store, agent, text)
    sync(store, other := opened("other.sqlite"))
    return other


@pytest.fixture
def ids(store, other):
    return {fact.content: fact.id for fact in store.facts.newest(ANYONE)}


@pytest.fixture
def supersede(agent, ids, clock):
    def supersede(store, old, new):
        clock.now += 1
        store.facts.supersede(agent, ids[old], ids[new])

    return supersede


def test_the_later_of_two_opposite_supersedes_holds_on_both_sides(store, other, supersede):
    supersede(store, "X", "Y")
    supersede(other, "Y", "X")
    assert imported(store, exported(other)).conflicts == 1
    sync(store, other)
    for side in (store, other):
        assert (current(side), torn(side)) == (["X", "Z"], ["X"])
        assert side.upkeep.integrity.verify(ALICE) == []
    head = store.changes.head()
    imported(store, exported(other))
    assert store.changes.head() == head


@pytest.mark.parametrize(("choice", "left"), [("as is", "XZ"), ("other", "YZ"), ("both", "XYZ")])
def test_each_resolution_of_a_cycle_travels(store, other, supersede, choice, left):
    supersede(store, "X", "Y")
    supersede(other, "Y", "X")
    sync(store, other)
    [item] = conflicts(store)
    if choice == "both":
        store.review.queues.keep_both(ALICE, item.id)
    else:
        store.review.queues.resolve(
            ALICE, item.id, item.other_side.seq if choice == "other" else None
        )
    assert current(store) == list(left)
    sync(other, store)
    for side in (store, other):
        assert (current(side), torn(side)) == (list(left), [])


@pytest.mark.slow
def test_a_cycle_over_three_stores_ends_alike_in_any_order(store, other, opened, supersede):
    sync(store, third := opened("third.sqlite"))
    for side, link in zip((store, other, third), ("XY", "ZX", "YZ"), strict=True):
        supersede(side, *link)
    for number, order in enumerate(permutations(map(exported, (store, other, third)))):
        merged = opened(f"{number}.sqlite")
        for lines in order:
            imported(merged, lines)
        assert (current(merged), torn(merged)) == (["Z"], ["Z"])


def remove(store, fact_id, how):
    store.facts.delete(ALICE, fact_id) if how == "delete" else store.upkeep.purge.facts(
        ALICE, [fact_id]
    )


@pytest.mark.parametrize("how", ["delete", "purge"])
def test_a_successor_removed_elsewhere_leaves_its_predecessor_current(
    store, other, ids, supersede, how
):
    supersede(store, "X", "Y")
    supersede(other, "Y", "Z")
    remove(other, ids["Z"], how)
    # It is current again, since its successor is gone.
    remove(other, ids["Y"], how)
    sync(store, other)
    for side in (store, other):
        assert (current(side), torn(side)) == (["X"], ["X"])
    [item] = conflicts(other)
    with pytest.raises(InvalidInput, match="in the bin or purged"):
        other.review.queues.resolve(ALICE, item.id, item.other_side.seq)
    other.review.queues.resolve(ALICE, item.id)
    sync(store, other)
    for side in (store, other):
        assert (current(side), torn(side)) == (["X"], [])


def test_settling_on_a_deletion_brings_back_what_the_fact_replaced(
    store, other, ids, supersede, agent, clock
):
    store.facts.edit(agent, ids["Y"], Edit("Y, edited"))
    store.facts.delete(agent, ids["Y"])
    clock.now += 10
    other.facts.delete(agent, ids["Y"])
    other.facts.restore(ALICE, ids["Y"])
    supersede(other, "X", "Y")
    sync(store, other)
    assert current(store) == ["Y, edited", "Z"]
    [item] = conflicts(store)
    store.review.queues.resolve(ALICE, item.id, item.other_side.seq)
    assert current(store) == ["X", "Z"]


@pytest.mark.parametrize("how", ["delete", "purge"])
def test_removing_a_known_successor_does_the_same_everywhere(
    store, other, opened, ids, supersede, how
):
    supersede(store, "X", "Y")
    sync(store, other)
    remove(other, ids["Y"], how)
    sync(store, other, late := opened("late.sqlite"))
    for side in (store, other, late):
        assert (current(side), torn(side)) == (["X", "Z"], [])


def test_an_overruled_supersede_holds_again_once_its_successor_is_back(
    store, other, ids, supersede
):
    supersede(store, "X", "Y")
    other.facts.delete(ALICE, ids["Y"])
    sync(store, other)
    other.facts.restore(ALICE, ids["Y"])
    assert (current(other), torn(other)) == (["Y", "Z"], [])
    sync(store, other)
    assert (current(store), torn(store)) == (["Y", "Z"], [])


def test_a_cycle_in_another_programs_file_is_broken_once(store):
    x, y = (f"01HZ00000000000000000000{end}" for end in ("0X", "0Y"))
    lines = [
        {"type": "fact", "data": {"id": old, "content": old[-1], "created_at": 1, **retired}}
        for old, retired in (
            (x, {"superseded_at": 5, "superseded_by": y}),
            (y, {"superseded_at": 6, "superseded_by": x}),
        )
    ]
    for _ in range(2):
        imported(store, lines)
        assert (current(store), torn(store)) == (["X"], ["X"])
    assert store.facts.count(ANYONE, RETIRED_TOO) == 2


@pytest.mark.parametrize("moved", ["X", "Y"])
def test_a_conflict_names_no_successor_in_another_source(
    store, other, agent, ids, supersede, moved
):
    def successors():
        home = store.facts.get(ALICE, ids["X"]).source_id
        [item] = store.review.queues.waiting(agent.in_source(home)).items[Queue.CONFLICTS]
        return {side.successor for side in item.sides}

    supersede(store, "X", "Y")
    other.facts.edit(agent, ids["X"], Edit("X, edited"))
    sync(store, other)
    assert successors() == {"Y", None}
    store.facts.move(ALICE, ids[moved], "blog")
    assert successors() == {None}
