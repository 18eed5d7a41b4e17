import random
from string import ascii_lowercase

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.times import DAY
from aidememo_store.review.health.lookalikes import lookalikes
from tests.helpers.support import add


def codes(store, caller):
    return [issue.code for issue in store.review.health.issues(caller)]


def test_lookalikes_are_slips_and_not_versions():
    names = "Order Worker,order-worker,Postgres,Postgress,Bostgresql DB,Postgresql DB,C,C++,C#"
    numbered = ["payments-primary-01", "payments-primary-02", "Python 3.11", "Python 3.12"]
    assert lookalikes(names.split(",") + numbered) == [
        ("Bostgresql DB", "Postgresql DB"),
        ("Order Worker", "order-worker"),
        ("Postgres", "Postgress"),
    ]


def test_a_slip_anywhere_is_found_among_thousands_of_names():
    chance = random.Random(1)
    names = ["".join(chance.choices(ascii_lowercase, k=14)) for _ in range(5000)]
    slips = {tuple(sorted((n, n[:at] + n[at + 1 :]))) for at, n in enumerate(names[:14])}
    assert set(lookalikes({*names, *(name for pair in slips for name in pair)})) == slips


def test_decisions_conflict_only_while_current_and_in_one_source(store, agent):
    old = add(store, agent, "We chose 8", entities=["Pool"])
    add(store, agent.naming("blog"), "We chose 4", entities=["Pool"])
    assert codes(store, Caller()) == []
    new = add(store, agent, "We chose 16", entities=["Pool"])
    assert (codes(store, agent), codes(store, agent.naming("blog"))) == (["conflict"], [])
    store.facts.supersede(agent, old, new)
    assert codes(store, agent) == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Use tabs for indentation", "Use spaces for indentation"),
        ("Indent with 4 spaces", "Use tabs for indentation"),
        ("Use Postgres for the ledger because of locks", "We decided to use MySQL for the ledger"),
        ("Use Flask for the API", "Use Django for the API"),
        ("Use tabs, not spaces", "Use spaces, not tabs"),
        ("Always squash commits before merging", "Never squash commits"),
        ("Retry failed requests", "Do not retry failed requests; they are not idempotent"),
        ("The pool size is 8", "Set the pool size to 16"),
        ("Requests time out after 30 seconds", "Requests time out after 60 seconds"),
        ("Enable caching in production", "Disable caching in production"),
        ("Store timestamps in UTC", "Store timestamps in local time"),
        ("The API uses snake_case for fields", "Use camelCase for fields"),
    ],
)
def test_facts_that_disagree_are_a_conflict_that_names_both(store, agent, one, other):
    ids = [add(store, agent, t, entities=["API"], fact_type="convention") for t in (one, other)]
    [issue] = store.review.health.issues(agent)
    assert (issue.code, issue.fact_id) == ("conflict", ids[1])
    assert all(fact_id[-6:] in issue.message for fact_id in ids)


def test_facts_that_can_all_hold_are_no_conflict(store, agent):
    conventions = """Use tabs for indentation. Use tabs for indentation in Makefiles.
        Write commit messages in the imperative. Commits are signed. Commits are small.
        Use ruff for linting. Use ruff for formatting. Use mypy for types. Use type hints.
        Use snake_case names. Never use pickle. Never use eval. Staging listens on port 8080.
        Production listens on port 443. Lines are at most 100 characters. Functions are at most 40
        lines. Never log tokens in production. Log tokens in development. Use Python 3.11.
        Use Postgres. Use ESLint. Never retry on status 400. Never retry on status 404.
        Run tests before a commit. Run lint before a commit. Commits are easy to read.
        Commits are easy to revert. Используйте табы. Пишите тесты"""
    for text in " ".join(conventions.split()).split(". "):
        add(store, agent, text, entities=["Style"], fact_type="convention")
    assert [issue.message for issue in store.review.health.issues(agent)] == []


def test_facts_and_relations_keep_an_entity_from_being_an_orphan_or_stale(store, agent, clock):
    store.graph.add(agent, "[[Redis]]")
    add(store, agent, "Jobs time out", entities=["Worker"])
    assert codes(store, agent) == ["malformed_entity", "orphan"]
    store.graph.rename(agent, "[[Redis]]", "Redis")
    store.graph.relate(agent, "Worker", "uses", "Redis")
    assert codes(store, agent) == []
    clock.now += 91 * DAY
    add(store, agent, "Jobs are quick", entities=["Worker"])
    [stale] = store.review.health.issues(agent)
    assert (stale.code, stale.entity_id) == ("stale", store.graph.get(agent, "Redis").id)


def test_stats_count_superseded_facts_and_no_other_retired_ones(store, agent):
    old, new, archived, deleted = (add(store, agent, text) for text in "abcd")
    store.facts.supersede(agent, old, new)
    store.facts.archive(agent, archived)
    store.facts.delete(agent, deleted)
    stats = store.review.health.stats(agent)
    assert (stats.fact_count, stats.archived_count, stats.last_ingest_at) == (2, 1, None)


@pytest.mark.parametrize("limit", ["_FACTS_IN_PASSING", "_ENTITIES_IN_PASSING"])
def test_a_large_store_is_not_checked_in_passing(store, agent, monkeypatch, limit):
    add(store, agent, "One", entities=["Postgres", "Postgress"])
    assert [issue.code for issue in store.review.health.issues_in_passing(agent)] == ["duplicate"]
    monkeypatch.setattr(f"aidememo_store.review.health.service.{limit}", 0)
    with pytest.raises(InvalidInput, match="aidememo lint"):
        store.review.health.issues_in_passing(agent)
