"""Renames and merges of sources, between stores."""

from itertools import permutations

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.memory.facts.values import Edit
from tests.helpers.support import ANYONE, add, exported, imported
from tests.store.transfer.test_branches import ALICE, serving
from tests.store.transfer.test_successors import sync


def homes(store):
    return {fact.content: fact.source_id for fact in store.facts.newest(ANYONE)}


@pytest.fixture
def other(store, opened, agent):
    add(
        store,
        agent,
        "Shared",
        entities=["Redis"],
        session_id=store.sessions.start(agent, "Work").session.id,
    )
    add(store, Caller("blog"), "A post")
    sync(store, other := opened("other.sqlite"))
    return other


@pytest.mark.parametrize("way", ["export", "sync", "branch"])
@pytest.mark.parametrize(("verb", "new"), [("rename", "market"), ("merge", "blog")])
def test_a_move_travels_and_takes_along_what_was_written_meanwhile(
    store, other, agent, tmp_path, way, verb, new
):
    getattr(store.upkeep.sources, verb)(ALICE, "shop", new)
    add(other, agent, "Meanwhile", entities=["Redis"])
    for taker, giver in ((other, store), (store, other)):
        if way == "export":
            imported(taker, exported(giver, Caller(new)))
        elif way == "sync":
            taker.transfer.sync.pull("server", None, serving(giver, 1))
        else:
            giver.transfer.branches.push(Caller(new), tmp_path, (giver is store and "one") or "two")
            taker.transfer.branches.merge(ANYONE, tmp_path)
    for side in (store, other):
        assert homes(side) == {"Shared": new, "Meanwhile": new, "A post": "blog"}
        assert [one.source_id for one in side.sessions.recent(ANYONE)] == [new]
        assert side.search.find(Caller(new), "redis").total == 2
        assert side.upkeep.integrity.verify(ALICE) == []


def test_two_names_for_one_source_end_as_the_later(store, other, opened, clock):
    store.upkeep.sources.rename(ALICE, "shop", "market")
    clock.now += 1
    other.upkeep.sources.rename(ALICE, "shop", "bazaar")
    for number, order in enumerate(permutations(map(exported, (store, other)))):
        third = opened(f"{number}.sqlite")
        for lines in order:
            imported(third, lines)
        assert homes(third)["Shared"] == "bazaar"
    sync(store, other)
    assert homes(store) == homes(other) == {"Shared": "bazaar", "A post": "blog"}


def test_names_that_are_swapped_or_taken_back_stay_apart(store, other, clock):
    for old, new in (("shop", "spare"), ("blog", "shop"), ("spare", "blog")):
        clock.now -= 1000
        store.upkeep.sources.rename(ALICE, old, new)
    sync(other, store)
    assert homes(store) == homes(other) == {"Shared": "blog", "A post": "shop"}


def test_an_import_leaves_an_unrelated_source_of_the_same_name_alone(store, other, opened, agent):
    store.upkeep.sources.rename(ALICE, "shop", "market")
    add(stranger := opened("stranger.sqlite"), agent, "My own shop")
    imported(stranger, exported(store))
    assert homes(stranger) == {"Shared": "market", "My own shop": "shop", "A post": "blog"}


def test_an_earlier_export_does_not_bring_the_old_name_back(store, other, agent):
    add(other, agent, "Meanwhile")
    store.upkeep.sources.rename(ALICE, "shop", "market")
    imported(store, exported(other))
    assert store.sources(ALICE) == ["blog", "market"]


def test_a_sources_export_names_no_other_sources_past(store, other):
    store.upkeep.sources.rename(ALICE, "blog", "secret-project")
    assert b"secret-project" not in exported(store, Caller("shop"))


@pytest.mark.parametrize("damage", [{"new": "@global"}, {"old": ""}, {"id": "7"}, {"action": "x"}])
def test_a_damaged_move_is_refused(store, damage):
    move = {"id": "0" * 26, "action": "rename", "old": "shop", "new": "market"} | damage
    line = {"type": "row", "data": {"table": "source_moves", "values": move}}
    assert imported(store, [line]).errors == 1


def test_a_fact_that_leaves_a_source_leaves_it_for_those_who_follow_only_that(
    store, other, opened, agent, tmp_path
):
    [fact] = store.facts.newest(agent)
    store.facts.move(ALICE, fact.id, "blog")
    store.facts.edit(ALICE, fact.id, Edit("For the blog alone"))
    store.transfer.branches.push(agent, tmp_path, "shop")
    for side in (other, stranger := opened("stranger.sqlite")):
        assert not side.transfer.branches.merge(ANYONE, tmp_path).report.errors
    assert (homes(other), homes(stranger)) == ({"Shared": "blog", "A post": "blog"}, {})
    assert other.facts.get(ANYONE, fact.id).sessions == []
    sync(store, other)
    assert homes(store) == homes(other) == {"For the blog alone": "blog", "A post": "blog"}
    assert [one.action for one in other.facts.history(ANYONE, fact.id)] == ["add", "move", "edit"]
