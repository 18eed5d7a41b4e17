from dataclasses import replace

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.times import DAY, HOUR
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from aidememo_store.work.learning.values import Ending
from tests.helpers import steps
from tests.helpers.history import commit, days_of, record, repository
from tests.helpers.support import add, exported, imported

ONCALL = Caller("shop", "oncall")


@pytest.fixture
def started(store, agent):
    return store.sessions.start_from_ticket(agent, "Rotate the Zanzibar key")


@pytest.fixture
def handoff(store, agent, started):
    return store.handoffs.dispatch(agent, Brief(started.session.id, "oncall")).handoff


def attempt(store, handoff, outcome, hours=0):
    steps.accept(store, ONCALL, handoff.id, claim := f"claim {store.changes.head()}")
    store.clock.now += hours * HOUR
    result = add(store, ONCALL, f"Result of {claim}", session_id=handoff.session_id)
    steps.give_back(store, ONCALL, handoff.id, result, outcome, claim)


def told(store, caller):
    return [
        (one.kind, one.tool or one.intent)
        for one in store.activity.digests.history(caller).events()
    ]


def test_a_handoffs_life_counts_each_step_once(store, agent, person, handoff):
    attempt(store, handoff, "failed")
    attempt(store, handoff, "succeeded")
    steps.judge(store, person, handoff.id, False, "Not yet", send_back=True)
    attempt(store, handoff, "succeeded")
    steps.judge(store, person, handoff.id, True)
    steps.judge(store, person, handoff.id, True, "And well done")
    assert told(store, agent) == [
        ("ship_intent", "workflow"),
        ("ship_intent", "handoff"),
        ("abort", "handoff:oncall"),
        ("ship", ""),
        ("rejection", "handoff:oncall"),
        ("ship", ""),
        ("approval", "handoff:oncall"),
    ]


def test_only_a_persons_verdict_is_an_approval(store, agent, handoff):
    attempt(store, handoff, "succeeded")
    steps.judge(store, agent, handoff.id, True)
    assert days_of(store, agent)["2026-05-04"].approvals == 0
    steps.judge(store, replace(agent, operator=True), handoff.id, False, "No")
    assert days_of(store, agent)["2026-05-04"].tools == {"handoff:oncall": (1, 0)}


def test_runs_that_end_badly_and_decisions_on_publishing(store, agent, person, handoff):
    steps.accept(store, ONCALL, handoff.id)
    steps.release(store, agent, [handoff.id])
    for run_id, outcome in ("good", "success"), ("bad", "failure"):
        store.work.runs.start(agent, run_id, task_type="deploy")
        store.work.runs.finish(agent, run_id, Ending(outcome))
    for text, settle in (
        ("Yes", store.review.publishing.approve),
        ("No", store.review.publishing.reject),
    ):
        store.review.publishing.share(agent, fact_id := add(store, agent, text), "global")
        settle(person, fact_id)
    assert told(store, agent)[2:] == [
        ("abort", "handoff:oncall"),
        ("abort", "run:deploy"),
        ("approval", "pending"),
        ("rejection", "pending"),
    ]


def test_a_returned_handoff_gives_way_to_its_commit_even_one_read_later(
    store, agent, handoff, tmp_path
):
    attempt(store, handoff, "succeeded", hours=24)
    assert days_of(store, agent)["2026-05-05"].ships == 1
    folder = repository(tmp_path / "shop")
    commit(folder, "2026-05-04T13:00Z", "The work", "a.py")
    store.activity.digests.workspaces.register(agent, folder)
    assert {key: day.ships for key, day in days_of(store, agent).items()} == {"2026-05-04": 1}


def test_a_purged_title_was_never_copied(store, agent, person, started, handoff):
    attempt(store, handoff, "succeeded")
    assert store.activity.digests.history(agent).events()[-1].message == "Rotate the Zanzibar key"
    store.upkeep.purge.facts(person, [started.ticket_id])
    assert store.activity.digests.history(agent, refresh=False).events()[-1].message == "(purged)"
    assert store._db.tables_holding(["Zanzibar", "zanzibar"]) == []


@pytest.mark.parametrize("refreshed_first", [False, True])
def test_nothing_doubles_or_is_lost_in_an_export(
    store, agent, person, handoff, tmp_path, refreshed_first
):
    attempt(store, handoff, "failed")
    attempt(store, handoff, "succeeded")
    steps.judge(store, person, handoff.id, True)
    store.work.runs.start(agent, "bad")
    store.work.runs.finish(agent, "bad", Ending("failure"))
    if refreshed_first:
        for ago in range(3):
            record(store, agent, "approval", tool="Bash", at=store.clock() - ago * DAY)
        [pattern] = store.activity.digests.history(agent).patterns()
        store.activity.digests.give_feedback(person, pattern.id, False)
    with Store(tmp_path / "copy.sqlite", clock=store.clock) as copy:
        for _ in range(2):
            assert imported(copy, exported(store)).errors == 0
            assert days_of(copy, agent) == days_of(store, agent)
        assert (
            copy.activity.digests.history(agent).patterns()
            == store.activity.digests.history(agent).patterns()
        )
