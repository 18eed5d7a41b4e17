"""The newer of two close facts, with the real model."""

import pytest

from tests.helpers.support import add

pytestmark = pytest.mark.usefixtures("model")

OLD = "The rate limit of the API is 100 requests"
NEW = "The rate limit of the API went up to 250 requests for each customer"
# Facts with different readers are no changed value, so only the looser rule orders them.
APART = {"visibility": "private"}
NOW = "What is the rate limit of the API?"


@pytest.fixture
def find(store, agent):
    def find(query, **options):
        store.search.meaning.rebuild()
        return store.search.find(agent, query, **options).hits

    return find


def texts(hits):
    return [hit.fact.content for hit in hits]


def test_a_question_about_now_gets_the_newer_fact_first(store, agent, find):
    add(store, agent, OLD, **APART), add(store, agent, NEW)
    first, second = find(NOW, explain=True)
    assert texts([first, second]) == [NEW, OLD]
    assert first.reasons["newer than a fact like it"] > 0
    assert sum(first.reasons.values()) == pytest.approx(first.score, abs=0.03)
    assert texts(find(NOW, limit=1) + find(NOW, limit=1, offset=1)) == [NEW, OLD]


def test_a_wordier_update_that_holds_every_word_comes_first(store, agent, find):
    update = "Raised the cache TTL to 900 seconds to cut database load"
    add(store, agent, "The cache TTL is 300 seconds"), add(store, agent, update)
    assert texts(find("What is the cache TTL?"))[0] == update


@pytest.mark.parametrize(
    "query", ["What was the rate limit of the API?", "API rate limit", "when API rate limit"]
)
def test_other_queries_get_the_better_match_first(store, agent, find, query):
    add(store, agent, OLD, **APART), add(store, agent, NEW)
    assert texts(find(query)) == [OLD, NEW]


def test_when_it_was_observed_counts_before_when_it_was_written(store, agent, find):
    add(store, agent, OLD, **APART), add(store, agent, NEW, observed_at="2d")
    assert texts(find(NOW)) == [OLD, NEW]


def test_a_newer_fact_that_is_trusted_less_stays_behind(store, agent, find):
    add(store, agent, OLD, **APART), add(store, agent, NEW, confidence=0.4)
    assert texts(find(NOW)) == [OLD, NEW]


def test_a_newer_fact_that_answers_much_worse_stays_behind(store, agent, find):
    add(store, agent, OLD, **APART), add(store, agent, "The API has 12 endpoints")
    assert texts(find(NOW))[0] == OLD
