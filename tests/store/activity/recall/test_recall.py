import pytest

from aidememo_store.activity.recall.values import QueryMode
from aidememo_store.base.errors import InvalidInput
from aidememo_store.memory.facts.values import Draft
from tests.helpers.support import add


def test_a_workflow_recalls_what_came_before_and_not_its_own_ticket(store, agent):
    known = [add(store, agent, f"Redis {kind}", fact_type=kind) for kind in ("lesson", "error")]
    workflow = store.activity.recall.start_workflow(agent, "Redis timeout")
    assert [hit.fact.id for hit in workflow.lessons + workflow.errors] == known
    assert {hit.fact.id for hit in workflow.context.hits} == set(known)


def test_context_lists_the_newest_and_each_lesson_once(store, agent):
    store.facts.add_many(agent, [Draft(f"Step {n}") for n in range(20)])
    lesson = add(store, agent, "Lesson: Redis needs DNS", entities=["Redis", "DNS"])
    context = store.activity.recall.context(agent, "redis", recent_limit=2)
    assert [fact.content for fact in context.recent] == ["Lesson: Redis needs DNS", "Step 19"]
    assert [fact.id for fact in context.topic_lessons] == [lesson]


@pytest.mark.parametrize(
    ("mode", "searched", "related"),
    [("naive", True, []), ("local", False, ["Redis", "DNS"]), ("other", True, ["Redis", "DNS"])],
)
def test_the_mode_chooses_search_or_graph(store, agent, mode, searched, related):
    add(store, agent, "Redis needs DNS", entities=["Redis", "DNS"])
    store.graph.relate(agent, "Redis", "needs", "DNS")
    topic = store.activity.recall.query(agent, " redis ", mode=QueryMode.parse(mode))
    assert (bool(topic.hits), [entity.name for entity in topic.related]) == (searched, related)


@pytest.mark.parametrize("mode", QueryMode)
def test_a_topic_over_the_limit_is_refused_in_every_mode(store, agent, mode):
    with pytest.raises(InvalidInput, match="64 KiB"):
        store.activity.recall.query(agent, "x" * 70_000, mode=mode)


def test_a_flood_of_notes_does_not_crowd_a_decision_out_of_the_profile(store, agent):
    add(store, agent, "We chose Postgres", entities=["Ledger"])
    store.facts.add_many(agent, [Draft(f"Step {n}") for n in range(100)])
    profile = store.activity.recall.profile(agent, limit=5)
    assert "[Ledger] We chose Postgres" in profile.markdown
    assert "Step 99" in profile.markdown
    assert "96 more facts left out" in profile.markdown


def test_a_hubs_relations_are_limited_and_the_rest_counted(store, agent, monkeypatch):
    monkeypatch.setattr("aidememo_store.activity.recall.service._RELATED", 2)
    add(store, agent, "All of them", entities=["Redis", "DNS", "Worker", "Queue"])
    for name in "DNS", "Worker", "Queue":
        store.graph.relate(agent, name, "uses", "Redis")
    topic = store.activity.recall.query(agent, "Redis", keywords_only=True)
    assert [entity.name for entity in topic.related] == ["Redis", "DNS"]
    assert topic.notices == ["These are the nearest 2 related entities; traverse finds 2 more."]
