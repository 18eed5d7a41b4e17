from aidememo_store.work.tracking.values import FeatureChange, ProgressChange


def test_the_feed_says_what_changed_and_opens_its_session(store, agent):
    session = store.work.checkpoints.create(
        agent, "auth", ProgressChange(completed=["a", "b"])
    ).session
    store.work.features.create(agent, "login", FeatureChange())
    writes = store.activity.calls.feed(agent, 2)[::-1]
    assert [(one.verb, one.about, one.subject_id) for one in writes] == [
        ("feature add", "login", None),
        ("progress start", "done: a; b", session.id),
    ]
