"""What one source says of an entity is its own, though another has an entity of that name."""

from dataclasses import replace

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.memory.graph.values import EntityFilter
from aidememo_store.store import Store
from tests.helpers.support import ANYONE, add, exported, imported

SHOP, BLOG = Caller("shop", "one"), Caller("blog", "two")


@pytest.fixture(autouse=True)
def both(store):
    for caller in (SHOP, BLOG):
        add(store, caller, "It is backed up nightly", entities=["Database"])
    store.graph.describe(SHOP, "Database", "service", "Orders, on Postgres", tags=["pci"])
    store.graph.alias(SHOP, "Database", "ordersdb")


def said(store, caller, name="Database"):
    entity = store.graph.get(caller, name)
    return entity.name, entity.entity_type, entity.summary, entity.tags, entity.aliases


OF_SHOP = "Database", "service", "Orders, on Postgres", ["pci"], ["ordersdb"]
BARE = "Database", "unknown", None, [], []


def test_no_reading_path_shows_another_sources_description(store):
    assert said(store, BLOG) == BARE
    graph = store.graph
    readings = (
        graph.listing(BLOG, EntityFilter(), "name"),
        graph.history(BLOG, "Database"),
        graph.names(BLOG),
        graph.similar(BLOG, ["orderdb"]).values(),
        graph.whole(BLOG, 10),
        exported(store, BLOG),
    )
    for secret in ("service", "Postgres", "pci", "ordersdb"):
        assert secret not in repr(readings)
    assert store.search.find(BLOG, "ordersdb").total == 0
    assert store.search.find(SHOP, "ordersdb").total == 1


def test_each_keeps_its_own_and_the_operator_reads_both(store, person):
    store.graph.describe(BLOG, "Database", "file", "Posts, in SQLite")
    assert said(store, SHOP) == OF_SHOP
    assert store.graph.history(BLOG, "Database")[0].before["summary"] is None
    both = store.graph.get(person, "Database").summary_by_source
    assert both == "blog: Posts, in SQLite\nshop: Orders, on Postgres"


def test_an_alias_is_a_free_name_in_another_source(store):
    fact_id = add(store, BLOG, "Something else", entities=["ordersdb"])
    assert store.facts.get(BLOG, fact_id).entity_names == ["ordersdb"]
    assert said(store, SHOP, "ordersdb") == OF_SHOP


@pytest.mark.parametrize("new", ["Orders", "DATABASE"])
def test_a_rename_stays_in_its_source(store, new):
    store.graph.rename(SHOP, "Database", new)
    assert said(store, SHOP)[:4] == (new, *OF_SHOP[1:4])
    assert store.facts.newest(SHOP)[0].entity_names == [new]
    assert [one.action for one in store.graph.history(SHOP, new)][-2:] == ["describe", "rename"]
    assert (said(store, BLOG), store.graph.names(BLOG)) == (BARE, ["Database"])


def test_a_former_name_is_free_for_a_source_that_comes_later(store):
    store.graph.add(SHOP, "Queue")
    store.graph.rename(SHOP, "Queue", "Secret Project")
    assert store.graph.add(BLOG, "Queue").name == "Queue"


def test_a_merge_in_one_source_leaves_the_other(store, person):
    add(store, BLOG, "It is small", entities=["SQLite"])
    store.graph.merge(replace(person, source_id="blog"), "Database", "SQLite")
    assert store.graph.get(BLOG, "Database").fact_count == 2
    assert (said(store, SHOP), store.graph.knows(SHOP, "SQLite")) == (OF_SHOP, False)


def test_what_is_written_without_a_source_shows_where_a_source_has_nothing(store):
    store.graph.describe(ANYONE, "Database", "technology", "Holds rows")
    assert (said(store, SHOP), said(store, BLOG)[1:3]) == (OF_SHOP, ("technology", "Holds rows"))
    store.graph.describe(BLOG, "Database", summary="")
    assert said(store, BLOG)[2] is None


def test_a_caller_without_a_source_writes_for_the_only_one_that_has_the_entity(store):
    store.graph.add(SHOP, "Queue")
    store.graph.describe(ANYONE, "Queue", summary="Holds refunds")
    assert store.graph.get(SHOP, "Queue").summary == "Holds refunds"
    assert store.graph.add(BLOG, "Queue").summary is None
    with pytest.raises(InvalidInput, match="belongs to 'shop'"):
        store.graph.describe(ANYONE, "Queue", summary="")


def test_an_export_keeps_them_apart(store, tmp_path):
    with Store(tmp_path / "copy.sqlite") as copy:
        assert not imported(copy, exported(store)).errors
        assert (said(copy, SHOP), said(copy, BLOG)) == (OF_SHOP, BARE)
        assert copy.graph.history(BLOG, "Database") == []


def test_a_private_entitys_description_is_hidden_from_a_wide_read(store):
    add(store, Caller("wiki", "three"), "Mine", entities=["Database"], visibility="private")
    store.graph.describe(Caller("wiki", "three"), "Database", summary="Salaries")
    assert "Salaries" not in repr(store.graph.get(replace(BLOG, all_sources=True), "Database"))
