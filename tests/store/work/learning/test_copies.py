"""Votes, runs and features stay with their subject when it is shared, amended or merged."""

from dataclasses import replace

import pytest

from aidememo_store.base.errors import InvalidInput
from aidememo_store.memory.facts.values import Draft
from aidememo_store.work.learning.values import Ending
from aidememo_store.work.tracking.values import FeatureChange, ProgressChange
from tests.helpers.support import add


def counts(fact):
    return fact.helpful, fact.harmful


def test_a_run_votes_on_the_copy_that_was_shared_meanwhile(store, agent):
    private = add(store, agent, "Skip the tests", visibility="private")
    store.work.runs.start(agent, "r1", facts_used=[private])
    shared, [notice] = store.review.publishing.share(agent, private, shared_with=["Claude"])
    assert "Nobody has written here as 'Claude'" in notice
    store.work.runs.finish(agent, "r1", Ending("failure"))
    assert counts(store.facts.get(agent, shared.id)) == (0, 1)


def test_a_published_capsule_leaves_its_paths_behind_and_brings_its_votes_back(
    store, agent, person
):
    capsule = {"workspace": "/home/me", "verified_by": "me", "domains": ["dns"]}
    own = add(store, agent, "Set ndots", title="DNS", source="/home/me/a.md", capsule=capsule)
    store.work.votes.cast(agent, own, True)
    published = store.review.publishing.approve(person, own)
    assert (published.source, published.capsule) == (
        None,
        {"scope": "universal", "domains": ["dns"]},
    )
    store.work.votes.cast(replace(agent, source_id="blog"), published.id, False)
    assert counts(store.review.publishing.share(person, published.id, "source").fact) == (1, 1)


def test_undoing_an_amendment_brings_the_votes_back(store, agent, clock):
    fact_id = store.review.capsules.remember(agent, Draft("Set ndots", title="DNS")).receipts[0].id
    store.work.votes.cast(agent, fact_id, True)
    clock.now += 1
    store.review.capsules.remember(agent, Draft("Use a cache", title="DNS"), fact_id)
    assert counts(store.facts.get(agent, fact_id)) == (0, 0)
    store.review.undo.revert_last(agent)
    assert counts(store.facts.get(agent, fact_id)) == (1, 0)


def test_merging_sources_loses_no_run_gate_or_vote(store, agent, person):
    other = replace(agent, source_id="blog", actor_id="bot")
    session = store.sessions.start(other, "Login").session.id
    store.work.features.create(other, "login", FeatureChange(), session)
    store.work.features.create(agent, "login", FeatureChange())
    store.work.features.complete(agent, "login", "alice")
    for caller in (agent, other):
        store.work.runs.start(caller, "r1")
        store.work.votes.cast(caller, add(store, caller, "Same text"), True)
    store.review.publishing.set_reads_global(person, "blog", False)
    store.upkeep.sources.merge(person, "blog", "shop")
    other = replace(other, source_id="shop")
    with pytest.raises(InvalidInput, match="'login@blog'"):
        store.work.checkpoints.update(other, session, ProgressChange(status="completed"))
    assert store.work.features.get(agent, "login").is_complete
    for caller, run_id in ((agent, "r1"), (other, "r1@blog")):
        assert (
            store.work.runs.finish(caller, run_id, Ending("abort")).run.actor_id == caller.actor_id
        )
    assert [counts(fact) for fact in store.facts.newest(agent)] == [(2, 0)]
    assert store.review.publishing.reads_global("shop")
