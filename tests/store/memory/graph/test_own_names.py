"""What a source knows of an entity that a bound token brought into it."""

from dataclasses import replace

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.memory.facts.values import FactFilter
from aidememo_store.store import Store
from tests.helpers.support import ANYONE, add, exported, imported

BOUND, BLOG = Caller("shop", "codex", bound=True), Caller("blog")


@pytest.fixture(autouse=True)
def fact_id(store):
    add(store, BLOG, "Theirs", entities=["Redis"])
    store.graph.describe(BLOG, "Redis", "technology")
    store.graph.alias(BLOG, "Redis", "Cache")
    return add(store, BOUND, "Ours", entities=["REDIS"])


def seen(store, name):
    entity = store.graph.get(BOUND, name)
    return entity.name, entity.entity_type


def test_the_operator_sees_one_entity_and_the_token_its_own_spelling(store, person):
    assert len(store.facts.newest(person, FactFilter(entity="redis"))) == 2
    assert seen(store, "redis") == ("REDIS", "unknown")
    assert not store.graph.knows(BOUND, "cache")


def test_the_token_learns_only_the_type_that_is_given_for_its_source(store, fact_id):
    store.graph.describe(ANYONE, "Redis", "database")
    assert seen(store, "redis") == ("REDIS", "unknown")
    store.graph.describe(Caller("shop"), "Redis", "queue")
    assert seen(store, "redis") == ("REDIS", "queue")
    assert not store.graph.knows(BOUND, "cache")


def test_a_rename_or_a_merge_by_the_operator_reaches_the_token(store, person, fact_id):
    add(store, BOUND, "Also ours", entities=["rds"])
    store.graph.merge(person, "rds", "Redis")
    store.graph.rename(person, "Redis", "Valkey")
    assert {seen(store, name) for name in ("rds", "redis")} == {("Valkey", "unknown")}
    assert store.search.find(BOUND, "valkey").total == 2


def test_two_names_stay_two_entities_even_after_the_source_is_renamed(store, person):
    add(store, BOUND, "Something else", entities=["cache"])
    store.upkeep.sources.rename(person, "shop", "store")
    moved = replace(BOUND, source_id="store")
    assert [store.graph.get(moved, name).fact_count for name in ("redis", "cache")] == [1, 1]


def test_a_copy_made_from_an_export_tells_the_token_no_more(store, tmp_path):
    wiki = replace(BOUND, source_id="wiki")
    fact_id = add(store, wiki, "By its alias", entities=["cache"])
    with Store(tmp_path / "copy.sqlite") as copy:
        assert not imported(copy, exported(store)).errors
        assert copy.facts.get(wiki, fact_id).entity_names == ["cache"]
        assert [copy.search.find(wiki, word).total for word in ("cache", "redis")] == [1, 0]


def test_a_bound_token_cannot_probe_for_names_by_giving_them(store):
    for give in store.graph.alias, store.graph.rename:
        with pytest.raises(InvalidInput, match="bound token"):
            give(BOUND, "redis", "cache")
