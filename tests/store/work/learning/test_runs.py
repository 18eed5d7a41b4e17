import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.memory.facts.values import FactFilter
from aidememo_store.work.handoffs.values import Brief
from aidememo_store.work.learning.values import Ending
from tests.benchmarks.learning import failure_rate
from tests.helpers import steps
from tests.helpers.support import add, exported, imported

CLAUDE = Caller("shop", "claude")


@pytest.fixture
def used(store, agent):
    return [add(store, agent, text) for text in ("One", "Two")]


def counts(store, fact_ids):
    return [(fact.helpful, fact.harmful) for fact in store.facts.get_many(CLAUDE, fact_ids)]


def reflections(store):
    return store.facts.newest(CLAUDE, FactFilter(kinds=("reflection",)))


@pytest.mark.parametrize(
    ("ending", "each", "lessons"),
    [
        ({"outcome": "success"}, (1, 0), 0),
        ({"outcome": "failure"}, (0, 1), 1),
        ({"outcome": "abort"}, (0, 0), 0),
        ({"outcome": "failure", "vote": False}, (0, 0), 1),
        ({"outcome": "failure", "reflect": False}, (0, 1), 0),
    ],
)
def test_an_outcome_votes_and_reflects_once(store, agent, used, ending, each, lessons):
    store.work.runs.start(agent, "r1", facts_used=[used[0][-6:]])
    ending = Ending(facts_used=used, **ending)
    run = store.work.runs.finish(agent, "r1", ending).run
    assert (run.facts_used, run.reflection_ids) == (used, [f.id for f in reflections(store)])
    assert (counts(store, used), len(run.reflection_ids)) == ([each] * 2, lessons)
    head = store.changes.head()
    assert (store.work.runs.finish(agent, "r1", ending).run, store.changes.head()) == (run, head)
    other = "failure" if ending.outcome == "success" else "success"
    with pytest.raises(InvalidInput, match=f"is already {run.status}"):
        store.work.runs.finish(agent, "r1", Ending(other))


def test_a_reflection_says_what_failed(store, agent):
    session = store.sessions.start(agent, "Ship").session.id
    store.work.runs.start(agent, "r1", "deploy", session)
    store.work.runs.finish(
        agent, "r1", Ending("failure", (), {"error_pattern": "quota"}, error="No IPs")
    )
    store.work.runs.start(agent, "r2")
    store.work.runs.finish(agent, "r2", Ending("failure"))
    assert [(f.content, f.fact_type, f.sessions) for f in reflections(store)] == [
        ("Run r2 failed with run_failure: no error was reported", "lesson", []),
        ("Run r1 (deploy) failed with quota: No IPs", "lesson", [session]),
    ]
    assert [run.run_id for run in store.work.runs.newest(agent, session_id=session)] == ["r1"]


def test_bad_input_leaves_a_run_as_it_was(store, agent, used):
    hidden = add(store, CLAUDE, "Mine", visibility="private")
    started = store.work.runs.start(agent, "r1")
    head = store.changes.head()
    for error, cause, call in (
        (InvalidInput, "already a run", lambda: store.work.runs.start(CLAUDE, "r1")),
        (InvalidInput, "needs an actor", lambda: store.work.runs.start(Caller("shop"))),
        (NotFound, "no fact", lambda: store.work.runs.start(agent, "r2", facts_used=[hidden])),
        (NotFound, "no run 'r9'", lambda: store.work.runs.finish(agent, "r9", Ending("success"))),
        (NotFound, "no run", lambda: store.work.runs.get(Caller("blog"), "r1")),
        (
            InvalidInput,
            "outcome must be",
            lambda: store.work.runs.finish(agent, "r1", Ending("ok")),
        ),
        (InvalidInput, "a person", lambda: store.work.runs.finish(CLAUDE, "r1", Ending("success"))),
        (
            NotFound,
            "no fact",
            lambda: store.work.runs.finish(agent, "r1", Ending("failure", [hidden])),
        ),
    ):
        with pytest.raises(error, match=cause):
            call()
    assert (store.work.runs.get(agent, "r1"), store.changes.head()) == (started, head)
    assert store.work.runs.start(Caller("blog", "codex"), "r1").source_id == "blog"


def test_a_fact_deleted_during_a_run_does_not_keep_it_open(store, agent, used):
    store.work.runs.start(agent, "r1", facts_used=used)
    store.facts.delete(agent, used[0])
    assert store.work.runs.finish(agent, "r1", Ending("success")).votes == 1


def test_each_attempt_at_a_handoff_is_a_run(store, agent, used):
    session = store.sessions.start(agent, "Ship").session.id
    handoff = store.handoffs.dispatch(agent, Brief(session, "claude")).handoff.id
    steps.accept(store, CLAUDE, handoff, "a")
    with pytest.raises(InvalidInput, match="ends with its handoff"):
        store.work.runs.finish(CLAUDE, f"{handoff}/1", Ending("success"))
    steps.release(store, agent, [handoff])
    steps.accept(store, CLAUDE, handoff, "b")
    broke, works = (add(store, CLAUDE, text, session_id=session) for text in ("Broke", "Works"))
    with pytest.raises(NotFound):
        steps.give_back(store, CLAUDE, handoff, broke, "failed", "b", ["ZZZZZZ"])
    assert store.handoffs.get(CLAUDE, handoff).outcome is None
    for _ in range(2):
        steps.give_back(store, CLAUDE, handoff, broke, "failed", "b", used[:1])
    steps.give_back(store, CLAUDE, handoff, works, "succeeded", "b", used[1:])
    runs = store.work.runs.newest(agent)[::-1]
    assert [(run.status, run.reflection_ids) for run in runs] == [
        ("aborted", []),
        ("failed", [broke]),
        ("completed", []),
    ]
    assert (counts(store, used), reflections(store)) == ([(0, 1), (1, 0)], [])


@pytest.mark.parametrize("seed", range(2))
def test_voting_more_than_halves_the_failure_rate(store, seed):
    on, off = (failure_rate(store, f"vote {vote}", seed, vote) for vote in (True, False))
    assert on < off / 2


def test_a_damaged_run_in_an_export_is_refused(store, agent):
    store.work.runs.start(agent, "r1")
    damaged = exported(store).replace(b'"r1"', b'"r2"').replace(b'"running"', b'"flying"')
    assert imported(store, damaged).problems == [("line 2", "status 'flying' cannot be read")]
    assert len(store.work.runs.newest(agent)) == 1
