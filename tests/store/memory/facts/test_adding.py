import pytest

from aidememo_store.base import limits
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.times import DAY
from aidememo_store.memory.facts.values import Draft, FactFilter
from tests.helpers.support import NOON, add


def test_a_fact_keeps_everything_that_it_was_given(store, agent):
    fact_id = add(
        store,
        agent,
        " Pool is 16\n",
        entities=["Redis", " redis ", "", "Worker"],
        tags=["ops", "OPS"],
        source="INC-7",
        confidence=0.9,
        observed_at="2d",
    )
    fact = store.facts.get(agent, fact_id)
    assert fact.content == " Pool is 16\n"
    assert (list(fact.entities), fact.tags) == (["Redis", "Worker"], ["ops"])
    assert (fact.source_id, fact.actor_id, fact.source) == ("shop", "codex", "INC-7")
    assert (fact.confidence, fact.created_at, fact.time) == (0.9, NOON, NOON - 2 * DAY)


def test_a_repeat_keeps_the_id_and_merges_labels(store, agent):
    first = add(store, agent, "Tests pass", entities=["CI"], tags=["a"])
    again = Draft("Tests pass", "lesson", entities=["Worker"], tags=["b"])
    [receipt] = store.facts.add(Caller("shop", "claude"), again).receipts
    fact = store.facts.get(agent, first)
    assert (receipt.id, receipt.repeated, receipt.fact_type) == (first, True, "lesson")
    assert (list(fact.entities), fact.tags, fact.actor_id) == (
        ["CI", "Worker"],
        ["a", "b"],
        "codex",
    )
    assert store.facts.count(agent) == 1


def test_each_repeat_is_recorded_with_its_actor_and_session(store, agent):
    sessions = [store.sessions.start(agent, title).session.id for title in "ab"]
    fact_id = add(store, agent, "Tests pass", session_id=sessions[0])
    add(store, Caller("shop", "claude"), "Tests pass", session_id=sessions[1])
    history = store.facts.history(agent, fact_id)
    assert [(v.action, v.actor_id) for v in history] == [("add", "codex"), ("repeat", "claude")]
    assert store.facts.get(agent, fact_id).sessions == sessions


def test_the_same_text_in_another_source_is_another_fact(store, agent):
    assert add(store, agent, "Tests pass") != add(store, Caller("blog"), "Tests pass")


def test_a_batch_answers_and_lists_in_input_order(store, agent):
    texts = [f"Step {n}" for n in range(1500)]
    receipts = store.facts.add_many(agent, list(map(Draft, [*texts, "Step 0"]))).receipts
    ids = [receipt.id for receipt in receipts]
    assert ids[-1] == ids[0]
    assert ids[:-1] == sorted(set(ids))
    assert [fact.content for fact in store.facts.newest(agent)] == texts[::-1]


def test_a_batch_may_mix_sources_and_actors(store):
    drafts = [
        Draft("Same", source_id=source, actor_id=actor, entities=["Redis"])
        for source, actor in [("a", "x"), ("b", "y"), ("a", "z")]
    ]
    facts = store.facts.get_added(store.facts.add_many(Caller(), drafts))
    assert [(f.source_id, f.actor_id) for f in facts] == [("a", "x"), ("b", "y"), ("a", "x")]


@pytest.mark.parametrize(
    ("draft", "message"),
    [
        (Draft(" \n"), "content is blank"),
        (Draft("x", "idea"), "unknown fact type"),
        (Draft("é" * (limits.FACT_BYTES // 2 + 1)), "the limit is 256 KiB"),
        (Draft("a\0b"), "NUL"),
        (Draft("\ud800"), "not valid Unicode"),
        (Draft("x", confidence=float("nan")), "confidence"),
        (Draft("x", observed_at="soon"), "observed_at"),
        (Draft("x", entities=["a\x1bb"]), "control character"),
        (Draft("x", tags=["t" * 1025]), "the limit is 1 KiB"),
        (Draft("x", tags=list(map(str, range(257)))), "at most 256"),
    ],
)
def test_one_bad_item_is_named_and_nothing_is_written(store, agent, draft, message):
    with pytest.raises(InvalidInput, match=rf"items\[1\]: .*{message}"):
        store.facts.add_many(agent, [Draft("Fine", entities=["New"]), draft])
    assert store.changes.head() == 0
    assert store.graph.names(agent) == []


def test_a_fact_at_the_limit_is_stored_whole(store, agent):
    content = "word" * (limits.FACT_BYTES // 4)
    assert store.facts.get(agent, add(store, agent, content)).content == content


def test_a_batch_over_the_limit_is_refused(store, agent):
    with pytest.raises(InvalidInput, match="the limit is 10,000"):
        store.facts.add_many(agent, [Draft("x")] * 10_001)


def test_a_named_session_must_exist(store, agent):
    with pytest.raises(NotFound):
        add(store, agent, "x", session_id="session-" + "0" * 26)


def test_an_active_session_from_elsewhere_is_skipped_with_a_notice(store, agent):
    elsewhere = store.sessions.start(Caller("blog"), "Other work").session.id
    added = store.facts.add(Caller("shop", session_id=elsewhere), Draft("x"))
    assert "not linked" in added.notices[0]
    assert store.facts.get_added(added)[0].sessions == []


def test_a_session_named_as_an_entity_is_the_session(store, agent):
    session_id = store.sessions.start(agent, "Work").session.id
    fact = store.facts.get(agent, add(store, Caller(), "x", entities=[session_id]))
    assert (fact.sessions, fact.entities, fact.source_id) == ([session_id], {}, "shop")


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        (FactFilter(types=("lessons", "error")), ["old"]),
        (FactFilter(types=("note",)), ["new"]),
        (FactFilter(entity="REDIS"), ["old"]),
        (FactFilter(tag="Ops"), ["new"]),
        (FactFilter(actors=("claude",)), ["new"]),
        (FactFilter(since="3d"), ["new", "old"]),
        (FactFilter(since="2d"), ["new"]),
        (FactFilter(until="3d"), ["old"]),
        (FactFilter(min_confidence=0.8), ["old"]),
    ],
)
def test_filters_narrow_a_list(store, agent, where, expected):
    add(store, agent, "new", tags=["ops"], actor_id="claude")
    add(store, agent, "old", fact_type="lesson", entities=["Redis"], observed_at="3d", confidence=1)
    assert [fact.content for fact in store.facts.newest(agent, where)] == expected
    assert store.facts.count(agent, where) == len(expected)


def test_a_list_pages_from_the_newest(store, agent):
    store.facts.add_many(agent, list(map(Draft, "abcde")))
    assert [fact.content for fact in store.facts.newest(agent, limit=2, offset=1)] == ["d", "c"]
    with pytest.raises(InvalidInput, match="limit"):
        store.facts.newest(agent, limit=-1)
