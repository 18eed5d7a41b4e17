"""Notes, maps, progress, features, runs and votes reach followers and branches."""

import pytest

from aidememo_store.activity.digests.values import EventReport
from aidememo_store.repo.workspaces.values import Where
from aidememo_store.work.learning.values import Ending
from aidememo_store.work.tracking.values import FeatureChange, ProgressChange
from tests.helpers.checkouts import checkout
from tests.helpers.maps import FILES, entry, write
from tests.helpers.support import ANYONE, add, exported, imported
from tests.store.transfer.test_branches import serving

SHOP = Where(repo="shop")


def seen(store, agent):
    return {
        "notes": [
            one.text
            for one in store.repo.notes.history(
                agent, store.repo.notes.get(agent, SHOP, "cart").address
            )
        ],
        "map": [one.entry.id for one in store.repo.behavior.show(agent, SHOP).entries],
        "progress": store.work.checkpoints.checklist(agent, "login").checkpoint.summary,
        "feature": store.work.features.get(agent, "sso").description,
        "runs": [(run.run_id, run.status, run.logs) for run in store.work.runs.newest(agent)],
        "votes": [fact.helpful for fact in store.facts.newest(agent)],
    }


@pytest.fixture
def shop(store, agent, tmp_path):
    write(folder := checkout(tmp_path / "shop", "app.py"), FILES)
    store.repo.notes.save(agent, Where(folder), "cart", "Goal: a faster cart")
    store.repo.behavior.save(agent, Where(folder), "cart/total", entry("cart/total", "cart/"))
    named = store.work.checkpoints.create(
        agent, "login", ProgressChange(summary="Begun")
    ).session.id
    store.work.features.create(agent, "sso", FeatureChange(description="Single sign-on"), named)
    store.work.runs.start(agent, "r1", facts_used=[add(store, agent, "Flush DNS first")])
    return Where(folder)


@pytest.mark.parametrize("way", ["sync", "branch", "a follower's follower"])
def test_the_work_around_the_facts_travels(store, opened, agent, shop, clock, tmp_path, way):
    copy, relay = opened("copy.sqlite"), opened("relay.sqlite")

    def catch_up():
        if way == "branch":
            store.transfer.branches.push(ANYONE, tmp_path, "laptop")
            return copy.transfer.branches.merge(ANYONE, tmp_path).report
        if way == "sync":
            return copy.transfer.sync.pull("server", None, serving(store, 2)).report
        relay.transfer.sync.pull("server", None, serving(store, 0))
        return copy.transfer.sync.pull("relay", None, serving(relay, 0)).report

    assert not catch_up().errors
    assert seen(copy, agent) == seen(store, agent)
    clock.now += 1000
    store.repo.notes.save(agent, shop, "cart", "Next: cache the tax")
    store.work.features.update(agent, "sso", FeatureChange(description="SAML"))
    store.work.runs.finish(agent, "r1", Ending("success", logs={"exit": 0}))
    assert not catch_up().errors
    assert seen(copy, agent) == seen(store, agent)
    assert seen(copy, agent)["votes"] == [1]
    assert catch_up().added.total() == 0


def test_an_event_of_two_sources_arrives_once_where_they_are_merged(store, opened, agent, person):
    other = opened("other.sqlite")
    for source_id in ("shop", "lab"):
        writer = agent.naming(source_id, None)
        add(store, writer, f"Of {source_id}")
        add(other, writer, f"Elsewhere, of {source_id}")
        store.activity.digests.record(writer, EventReport("ship", "Deployed", key="deploy-7"))
    other.upkeep.sources.merge(person, "lab", "shop")
    report = imported(other, exported(store))
    assert (report.errors, report.added["fact"], report.skipped["row"]) == (0, 2, 1)
