"""Changes to entities reach other stores, which agree in whatever order they merge."""

import io
import random
from contextlib import ExitStack, suppress

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.memory.facts.values import Edit
from aidememo_store.memory.graph.values import EntityFilter
from aidememo_store.store import Store
from tests.helpers.support import add, exported, imported

SHOP, BLOG = (Caller(source, "alice", operator=True) for source in ("shop", "blog"))
OPERATOR = Caller(operator=True)


@pytest.fixture
def opened(tmp_path, clock, empty_store):
    def open_one(name):
        (path := tmp_path / f"{name}.sqlite").write_bytes(empty_store.read_bytes())
        return stack.enter_context(Store(path, clock=clock))

    with ExitStack() as stack:
        yield open_one


def pull(follower, leader, limit=0):
    def fetch(cursor):
        lines = []
        leader.transfer.sync.page(OPERATOR, lines.append, cursor.get("fact"), limit)
        return io.BytesIO("".join(lines).encode())

    report = follower.transfer.sync.pull(str(leader.location), None, fetch).report
    assert report.problems == []
    return report


def by_export(follower, leader):
    report = imported(follower, exported(leader, OPERATOR), OPERATOR)
    assert report.problems == []
    return report


def graph_of(store, caller):
    listed = store.graph.listing(caller, EntityFilter(), "name").entities
    entities = [store.graph.get(caller, one.name) for one in listed]
    return {
        "entities": {e.name: (e.entity_type, e.summary, e.tags, e.aliases) for e in entities},
        "relations": sorted(store.graph.whole(caller, 100).relations),
        "facts": {f.content: sorted(f.entities) for f in store.facts.newest(caller, limit=500)},
    }


@pytest.fixture
def other(store, opened):
    for caller in (SHOP, BLOG):
        add(store, caller, "Vacuum nightly", entities=["Postgres"])
    add(store, SHOP, "Pool of eight", entities=["PostgreSQL", "API"])
    store.graph.describe(SHOP, "Postgres", "database", "Holds orders", tags=["core", "pci"])
    store.graph.relate(SHOP, "API", "uses", "Postgres")
    pull(follower := opened("other"), store)
    return follower


CHANGES = {
    "merge": [("merge", "Postgres", "PostgreSQL")],
    "rename": [("rename", "Postgres", "Orders"), ("rename", "API", "Gateway")],
    "letter case": [("rename", "API", "Api"), ("rename", "Postgres", "POSTGRES")],
    "delete": [("delete", "Postgres")],
    "restore": [("delete", "Postgres"), ("restore", "Postgres")],
    "merge and delete": [("merge", "Postgres", "PostgreSQL"), ("delete", "PostgreSQL")],
    "take a deleted name": [("delete", "PostgreSQL"), ("rename", "Postgres", "PostgreSQL")],
    "unrelate and merge": [
        ("unrelate", "API", "uses", "Postgres"),
        ("merge", "Postgres", "PostgreSQL"),
    ],
    "clear": [("describe", "Postgres", "unknown", "")],
}


@pytest.mark.parametrize("way", [pull, lambda *stores: pull(*stores, limit=1), by_export])
@pytest.mark.parametrize("steps", CHANGES.values(), ids=CHANGES)
def test_a_change_travels(store, other, clock, steps, way):
    before, stale = graph_of(store, BLOG), exported(other, OPERATOR)
    clock.now += 60_000
    for method, *arguments in steps:
        getattr(store.graph, method)(SHOP, *arguments)
    after = graph_of(store, SHOP)
    way(other, store)
    assert (graph_of(other, SHOP), graph_of(other, BLOG)) == (after, before)
    assert other.upkeep.integrity.verify(OPERATOR) == []
    again = way(other, store)
    assert not again.added + again.updated
    # Nothing that the other store had, then or now, takes it back.
    imported(store, stale, OPERATOR)
    way(store, other)
    assert graph_of(store, SHOP) == after


def test_a_fact_that_the_deletion_did_not_know_keeps_the_entity(store, other):
    store.graph.delete(SHOP, "Postgres")
    add(other, SHOP, "Upgraded to 17", entities=["Postgres"])
    pull(other, store), pull(store, other)
    assert graph_of(store, SHOP) == graph_of(other, SHOP)
    assert store.graph.get(SHOP, "Postgres").fact_count == 1


def test_merges_in_opposite_directions_leave_one_entity(store, other, clock):
    store.graph.merge(SHOP, "Postgres", "PostgreSQL")
    clock.now += 60_000
    other.graph.merge(SHOP, "PostgreSQL", "Postgres")
    pull(other, store), pull(store, other)
    assert graph_of(store, SHOP) == graph_of(other, SHOP)
    assert list(graph_of(store, SHOP)["entities"]) == ["API", "Postgres"]


def test_a_deleted_private_entity_leaves_no_name_behind(store, other):
    mine = Caller("shop", "one")
    add(store, mine, "Mine", entities=["Layoffs", "API"], visibility="private")
    store.graph.relate(mine, "Layoffs", "touches", "API")
    pull(other, store)
    store.graph.delete(mine, "Layoffs")
    pull(other, store)
    assert b"Layoffs" not in exported(other, OPERATOR)


def change_at_random(store, chance, number):
    caller, (one, two) = chance.choice([SHOP, SHOP, BLOG]), chance.sample("ABCDE", 2)
    graph = store.graph
    facts = store.facts.newest(caller)
    with suppress(InvalidInput, NotFound):
        chance.choice(
            [
                lambda: add(store, caller, f"Fact {number}", entities=[one]),
                lambda: add(store, caller, f"Fact {number}", entities=[one, two]),
                lambda: facts and store.facts.edit(caller, facts[0].id, Edit(entities=[one])),
                lambda: graph.describe(caller, one, summary=f"Said {number}", tags=[two]),
                lambda: graph.alias(caller, one, two),
                lambda: graph.rename(caller, one, two),
                lambda: graph.merge(caller, one, two),
                lambda: graph.delete(caller, one),
                lambda: graph.restore(caller, one),
                lambda: graph.relate(caller, one, "uses", two),
                lambda: graph.unrelate(caller, one, "uses", two),
            ]
        )()


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(n, marks=pytest.mark.slow) for n in range(3, 20))]
)
@pytest.mark.sqlite_only
def test_stores_that_change_entities_at_random_come_to_agree(opened, clock, seed):
    chance, stores = random.Random(seed), [opened("one"), opened("two")]
    for number in range(80):
        clock.now += 1000
        chance.shuffle(stores)
        change_at_random(stores[0], chance, number)
        if chance.random() < 0.15:
            pull(*stores)
        if number % 20 == 19:
            for _ in range(2):
                pull(*stores), pull(*reversed(stores))
            for caller in (SHOP, BLOG):
                assert graph_of(stores[0], caller) == graph_of(stores[1], caller)
    assert [store.upkeep.integrity.verify(OPERATOR) for store in stores] == [[], []]
