import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.memory.facts.values import Draft, Edit
from aidememo_store.memory.graph.values import EntityFilter, Relation


def add(store, caller, text, *entities, **more):
    return store.facts.add(caller, Draft(text, entities=entities, **more)).receipts[0].id


def found(store, caller, query):
    return [hit.fact.content for hit in store.search.find(caller, query).hits]


def counts(store, caller):
    listing = store.graph.listing(caller, EntityFilter(), "name")
    return {entity.name: entity.fact_count for entity in listing.entities}


def test_a_renamed_entity_is_found_by_both_names(store, agent, person):
    add(store, agent, "Jobs time out", "Redis")
    assert found(store, agent, "valkey") == []
    assert store.graph.rename(person, "redis", "Valkey").aliases == ["Redis"]
    assert found(store, agent, "valkey") == found(store, agent, "redis") == ["Jobs time out"]
    assert store.graph.history(agent, "Redis")[0].before == {"name": "Redis"}


def test_only_the_operator_merges_or_changes_every_source(store, agent):
    add(store, agent, "Jobs time out", "Redis", "Worker")
    graph = store.graph
    for change in (graph.merge, store.upkeep.sources.rename, store.upkeep.sources.merge):
        with pytest.raises(InvalidInput, match="for a person"):
            change(agent, "Redis", "Worker")
    with pytest.raises(InvalidInput, match="for a person"):
        graph.rename(Caller(), "Redis", "Valkey")


def test_a_merge_moves_facts_names_and_relations(store, agent, person):
    blog = Caller("blog", "claude")
    add(store, agent, "Both are named", "Postgres", "PostgreSQL", "API")
    add(store, blog, "Vacuum nightly", "Postgres")
    store.graph.describe(agent, "Postgres", "tech", "The database")
    for relation in [
        ("API", "uses", "Postgres"),
        ("API", "uses", "PostgreSQL"),
        ("Postgres", "is", "PostgreSQL"),
    ]:
        store.graph.relate(agent, *relation)
    assert counts(store, blog) == {"Postgres": 1}
    with pytest.raises(InvalidInput, match="merge them"):
        store.graph.rename(person, "Postgres", "postgresql")

    merged = store.graph.merge(person, "Postgres", "PostgreSQL")

    assert (merged.gone.fact_count, merged.relations) == (2, 2)
    around = store.graph.traverse(person, "postgres", 1, "both")
    [kept, _], relations = around.entities, around.relations
    assert (kept.name, kept.summary, kept.fact_count) == ("PostgreSQL", "The database", 2)
    assert relations == [Relation("API", "uses", "PostgreSQL")]
    assert counts(store, blog) == {"PostgreSQL": 1}
    assert found(store, blog, "postgresql") == ["Vacuum nightly"]


def test_counts_follow_every_kind_of_write(store, agent):
    first = add(store, agent, "One", "Redis")
    assert counts(store, agent) == {"Redis": 1}
    second = add(store, agent, "Two", "Redis", "DNS")
    add(store, Caller("blog"), "Elsewhere", "Redis", "Hugo")
    store.graph.add(agent, "Hugo")
    assert counts(store, agent) == {"DNS": 1, "Hugo": 0, "Redis": 2}
    store.facts.edit(agent, second, Edit(entities=["DNS"]))
    store.facts.archive(agent, first)
    assert counts(store, agent) == {"DNS": 1, "Hugo": 0, "Redis": 0}


def test_an_overwritten_summary_is_kept(store, agent):
    store.graph.add(agent, "Redis")
    for summary in ("A cache", "A queue"):
        store.graph.describe(agent, "Redis", summary=summary)
    assert [r.before["summary"] for r in store.graph.history(agent, "Redis")] == [None, "A cache"]


def test_a_relation_is_removed_only_from_its_own_source(store, agent):
    blog = Caller("blog")
    for caller in (agent, blog):
        add(store, caller, "Jobs time out", "Worker", "Redis")
    store.graph.relate(agent, "Worker", "uses", "Redis")
    with pytest.raises(NotFound):
        store.graph.unrelate(blog, "Worker", "uses", "Redis")
    store.graph.unrelate(agent, "Worker", "uses", "Redis")
    assert store.graph.traverse(agent, "Redis", 1, "both").relations == []


def test_a_renamed_source_keeps_search_dedupe_and_sessions(store, agent, person):
    session = store.sessions.start(agent, "Timeouts").session
    fact_id = add(store, agent, "Jobs time out", "Redis", session_id=session.id)
    renamed = Caller("store", "codex")
    assert (found(store, agent, "jobs"), found(store, renamed, "jobs")) == (["Jobs time out"], [])

    store.upkeep.sources.rename(person, "shop", "store")

    assert (found(store, agent, "jobs"), found(store, renamed, "jobs")) == ([], ["Jobs time out"])
    assert add(store, renamed, "Jobs time out") == fact_id
    assert store.sessions.get(renamed, session.id).fact_count == 1
    assert (store.sources(person), counts(store, renamed)) == (["store"], {"Redis": 1})


def test_merged_sources_hold_a_shared_text_once(store, agent, person):
    copy = Caller("shop-2", "codex")
    staying = add(store, agent, "Jobs time out", "Redis")
    twin = add(store, copy, "Jobs time out", "Redis", "Worker")
    store.facts.pin(copy, twin)
    with pytest.raises(InvalidInput, match="merge into it"):
        store.upkeep.sources.rename(person, "shop-2", "shop")

    store.upkeep.sources.merge(person, "shop-2", "shop")

    [fact] = store.facts.newest(agent)
    assert (fact.id, list(fact.entities), fact.pinned) == (staying, ["Redis", "Worker"], True)
    assert store.facts.get(agent, twin).superseded_by == staying
