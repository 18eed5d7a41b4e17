import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.memory.facts.values import Draft
from tests.helpers.support import add, exported, imported


def test_an_alias_names_the_same_entity_in_any_case(store, agent):
    add(store, agent, "a", entities=["PostgreSQL"])
    store.graph.alias(agent, "postgresql", "pg")
    added = store.facts.add(agent, Draft("b", entities=["PG", "PostgreSQL"]))
    entity = store.graph.get(agent, "Pg")
    assert (entity.name, entity.aliases, entity.fact_count) == ("PostgreSQL", ["pg"], 2)
    assert added.new_entities == []


def test_an_alias_cannot_take_another_entitys_name(store, agent):
    add(store, agent, "a", entities=["Redis", "Valkey"])
    with pytest.raises(InvalidInput, match="another entity"):
        store.graph.alias(agent, "Redis", "valkey")


def test_a_misspelled_name_gets_a_suggestion(store, agent):
    add(store, agent, "a", entities=["Postgres"])
    with pytest.raises(NotFound, match="did you mean 'Postgres'"):
        store.graph.get(agent, "Postgress")


def test_an_entity_takes_a_type_and_a_summary(store, agent):
    add(store, agent, "a", entities=["Redis"])
    entity = store.graph.describe(agent, "redis", "Tech", "The queue")
    assert (entity.entity_type, entity.summary) == ("technology", "The queue")
    assert store.graph.describe(agent, "redis", summary=" ").summary is None


def test_a_neighbourhood_follows_relations_both_ways_to_its_depth(store, agent):
    add(store, agent, "a", entities=list("ABCD"))
    for origin, target in ["AB", "CB", "CD", "AB"]:
        store.graph.relate(agent, origin, "Uses", target)

    def reached(depth):
        return "".join(e.name for e in store.graph.traverse(agent, "A", depth, "both").entities)

    assert list(map(reached, (0, 1, 2, 1_000_000))) == ["A", "AB", "ABC", "ABCD"]
    assert store.graph.traverse(agent, "A", 1, "both").relations == [("A", "uses", "B")]


def test_relations_and_counts_belong_to_one_source(store, agent):
    blog = Caller("blog")
    add(store, agent, "a", entities=["A", "B"])
    assert store.facts.add(blog, Draft("b", entities=["A", "B"])).new_entities == ["A", "B"]
    store.graph.relate(agent, "A", "uses", "B")
    assert store.graph.traverse(blog, "A", 2, "both").relations == []
    assert [store.graph.get(who, "A").fact_count for who in (blog, Caller())] == [1, 2]


def test_a_description_written_after_the_clock_jumped_back_survives_a_merge(store, agent, clock):
    store.graph.add(agent, "Redis", "service")
    store.graph.describe(agent, "Redis", summary="Old")
    earlier = exported(store)
    clock.now -= 3_600_000
    store.graph.describe(agent, "Redis", "tool", "New")
    imported(store, earlier)
    redis = store.graph.get(agent, "Redis")
    assert (redis.summary, redis.entity_type) == ("New", "tool")
