from dataclasses import replace

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Conflict, Impersonation, InvalidInput, NotFound
from aidememo_store.work.tracking.summary import unverified_features
from aidememo_store.work.tracking.values import FeatureChange, FeatureStep, ProgressChange

COMPLETED = ProgressChange(status="completed")


@pytest.fixture
def session(store, agent):
    session = store.work.checkpoints.create(agent, "auth", ProgressChange()).session
    steps = FeatureChange(test_steps=["Logs in", "Locks out", "Logs out"])
    store.work.features.create(replace(agent, session_id="auth"), "login", steps)
    return session


@pytest.fixture
def update(store, agent, session):
    def update(**fields):
        feature = store.work.features.update(agent, "login", FeatureChange(**fields)).feature
        assert feature == store.work.features.get(agent, "login")
        return feature

    return update


def test_only_a_verifier_completes_and_never_over_a_failing_step(store, agent, person, update):
    now = update(status="In progress", results=[("1", "pass"), ("Locks  out", "fail")])
    assert (now.passing, now.implemented_by) == ("1/3 passing", "codex")
    with pytest.raises(InvalidInput, match="only a verifier"):
        update(status="complete")
    with pytest.raises(InvalidInput, match="give verified_by"):
        store.work.features.complete(person, "login", " ")
    with pytest.raises(InvalidInput, match="Locks out"):
        store.work.features.complete(person, "login", "alice")
    seen = update(results=[("2", "pending")]).revision
    with pytest.raises(Conflict):
        store.work.features.complete(person, "login", "alice", seen=now.revision)
    done = store.work.features.complete(person, "login", "alice", seen=seen).feature
    assert [step.by for step in done.steps] == ["codex", "alice", "alice"]
    assert (done.passing, done.verification) == ("3/3 passing", "verified by alice")
    assert not store.work.features.complete(person, "login", "alice").changed
    assert len(store.work.features.history(agent, "login")) == 4


def test_the_badge_tells_who_really_vouches(store, agent, update):
    update(status="testing")
    complete, token = store.work.features.complete, replace(agent, bound=True)
    assert complete(agent, "login", "bob").feature.verification == "verified by bob, says codex"
    with pytest.raises(Impersonation):
        complete(token, "login", "alice")
    with pytest.raises(Impersonation):
        store.work.features.update(token, "login", FeatureChange(implemented_by="alice"))
    assert complete(token, "login", "codex").feature.verification == "self-verified by codex"


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"test_steps": ["Rate limits"]}, "testing"),
        ({"results": [("3", "fail")]}, "testing"),
        ({"reason": "It regressed"}, "failed"),
        ({"test_steps": ["Logs in"], "results": [("1", "pass")], "notes": "Fine"}, "complete"),
    ],
)
def test_open_features_hold_progress_back(store, agent, session, update, fields, status):
    with pytest.raises(InvalidInput, match="1 unverified feature: 'login'"):
        store.work.checkpoints.update(agent, "auth", COMPLETED)
    store.work.features.complete(agent, "login", "alice")
    store.work.checkpoints.update(agent, "auth", COMPLETED)
    now, holds = update(**fields), status == "complete"
    assert (now.status, now.verified_by) == (status, "alice" if holds else None)
    progress = store.work.checkpoints.checklist(agent, "auth").checkpoint
    assert progress.status == ("completed" if holds else "active")
    with store._db.read() as tx:
        assert unverified_features(tx, session.id) == ([] if holds else ["login"])


def test_bad_input_is_named_and_changes_nothing(store, agent, update):
    assert update(status="blocked", reason="No tenant").failure_reason == "No tenant"
    head = store.changes.head()
    for fields, cause in (
        ({"status": "failed"}, "needs a reason"),
        ({"status": "testing", "reason": "Why"}, "a reason goes with"),
        ({"status": "not_started"}, "has been started"),
        ({"results": [("4", "pass")]}, "no step '4'"),
        ({"results": [("1", "pass"), ("Logs in", "fail")]}, "two results"),
        ({"test_steps": list(map(str, range(98)))}, "101 steps"),
    ):
        with pytest.raises(InvalidInput, match=cause):
            update(**fields)
    for feature_id, cause in ("login", "exists"), ("", "blank"), ("x" * 129, "limit is 128"):
        with pytest.raises(InvalidInput, match=cause):
            store.work.features.create(agent, feature_id, FeatureChange())
    assert store.changes.head() == head
    assert update(status="testing").failure_reason is None


def test_features_are_listed_open_first_and_kept_apart_by_source(store, agent, person, session):
    blog = Caller("blog", "bot", bound=True)
    for name in ("z", "a"):
        store.work.features.create(agent, name, FeatureChange(), "auth")
    store.work.features.complete(agent, "login", "alice")
    page = store.work.features.page(agent, "auth")
    assert ([one.id for one in page.features], page.tally) == (["z", "a", "login"], "1/3 verified")
    assert store.work.features.page(agent, status="complete").total == 1
    assert store.work.features.page(blog).total == 0
    with pytest.raises(NotFound):
        store.work.features.complete(blog, "z", "bot")
    store.work.features.create(blog, "z", FeatureChange())
    with pytest.raises(InvalidInput, match="several sources"):
        store.work.features.get(person, "z")


def test_a_feature_moves_to_another_session_of_its_source(store, agent, person, session):
    store.work.checkpoints.create(Caller("blog"), "theirs", ProgressChange())
    store.work.checkpoints.create(agent, "later", ProgressChange())
    with pytest.raises(InvalidInput, match="another source"):
        store.work.features.update(person, "login", FeatureChange(), "theirs")
    seq = store.changes.head()
    store.work.features.update(agent, "login", FeatureChange(), "later")
    assert store.sessions.touched_since(session, seq)
    assert [store.work.features.page(agent, name).total for name in ("auth", "later")] == [0, 1]


def test_another_tools_feature_is_restored_once_and_through_the_gate(store, agent):
    def restore(feature_id, status, verified_by=None):
        state = FeatureChange(status=status, test_steps=["Works"])
        times = {"created_at": 5, "updated_at": 9}
        is_new = store.work.features.restore(
            agent, feature_id, state, verified_by=verified_by, **times
        )
        return is_new and store.work.features.get(agent, feature_id)

    done = restore("a", "complete", "qa")
    assert (done.created_at, done.updated_at, done.verification) == (5, 9, "verified by qa")
    assert (done.steps, done.implemented_by) == ((FeatureStep("Works", "pass", "qa"),), None)
    assert not restore("a", "complete", "qa")
    assert restore("b", "complete").status == "testing"
    assert restore("c", "failed").failure_reason
