from dataclasses import replace

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.memory.graph.values import EntityFilter
from tests.helpers.support import add


@pytest.fixture
def fact(store, agent):
    store.graph.add(agent, "Redis", "tech", ["kv"], tags=["core"])
    fact_id = add(store, agent, "Jobs time out", entities=["Redis", "Worker"])
    store.graph.relate(agent, "Worker", "uses", "Redis", ["worker.py"])
    return fact_id


def seen(store, caller):
    listed = store.graph.listing(caller, EntityFilter(), "name").entities
    whole = store.graph.whole(caller, 10)
    hits = store.search.find(caller, "redis").hits
    # Restoring dates the entity and its relations anew.
    entities = [replace(entity, updated_at=0) for entity in whole.entities]
    edges = [(edge.relation, edge.evidence) for edge in whole.edges]
    graph = whole._replace(entities=entities, edges=edges)
    return [(e.name, e.fact_count) for e in listed], graph, [h.fact.entities for h in hits]


def test_a_deletion_keeps_the_facts_and_can_be_taken_back(store, agent, fact):
    before = seen(store, agent)
    assert store.graph.delete(agent, "kv") == ("Redis", 1, 1)
    listed, whole, hits = seen(store, agent)
    assert (listed, whole.edges, hits) == ([("Worker", 1)], [], [])
    assert not store.graph.knows(Caller(), "kv")
    assert list(store.facts.get(agent, fact).entities) == ["Worker"]
    assert store.graph.restore(agent, "redis") == ("Redis", 1, 1)
    assert seen(store, agent) == before
    with pytest.raises(InvalidInput, match="restored already"):
        store.graph.restore(agent, "Redis")


def test_another_source_keeps_all_that_it_had(store, agent, person, fact):
    blog = agent.naming("blog")
    add(store, blog, "Pages are cached", entities=["Redis", "Worker"])
    store.graph.relate(blog, "Worker", "uses", "Redis")
    before = seen(store, blog)
    with pytest.raises(InvalidInput, match="another source"):
        store.graph.delete(Caller(), "Redis")
    store.graph.delete(agent, "Redis")
    assert not store.graph.knows(agent, "Redis")
    assert seen(store, blog) == before
    with pytest.raises(NotFound):
        store.graph.restore(blog, "Redis")
    assert store.graph.delete(person, "Redis") == ("Redis", 1, 1)


def test_restoring_copes_with_what_happened_since(store, agent, fact):
    store.graph.delete(agent, "Redis")
    store.graph.delete(agent, "Worker")
    add(store, agent, "It is back", entities=["redis"])
    assert store.graph.restore(agent, "Redis") == ("Redis", 1, 0)
    assert store.graph.get(agent, "kv").fact_count == 2
