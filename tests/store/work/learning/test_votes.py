import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.memory.facts.values import FactFilter
from aidememo_store.store import Store
from aidememo_store.work.learning.values import Ending
from tests.helpers.support import add, exported, imported


def vote(store, fact_id, helpful, voters):
    for voter in voters:
        fact = store.work.votes.cast(Caller("shop", voter), fact_id, helpful)
    return fact


def ranked(store, agent, query, **where):
    return [hit.fact.id for hit in store.search.find(agent, query, FactFilter(**where)).hits]


def test_a_voter_has_one_vote_in_each_run(store, agent):
    fact_id = add(store, agent, "Redis")
    assert vote(store, fact_id, True, "abc").effectiveness == 3 / 4
    head = store.changes.head()
    assert (vote(store, fact_id, True, "a").helpful, store.changes.head()) == (3, head)
    assert vote(store, fact_id, False, "a").effectiveness == 1 / 4
    store.work.runs.start(agent, "r1")
    fact = store.work.votes.cast(
        Caller("shop", "a"), fact_id, False, "r1", "token=abcdefgh12345678"
    )
    assert (fact.helpful, fact.harmful, fact.revision, fact.updated_at) == (
        2,
        2,
        1,
        fact.created_at,
    )
    assert store.work.votes.on(agent, fact_id)[0][:5] == ("a", "r1", 0, 1, "token=[REDACTED]")


def test_a_bad_vote_is_refused(store, agent):
    fact_id = add(store, agent, "Redis", visibility="private")
    with pytest.raises(NotFound, match="no run 'r9'"):
        store.work.votes.cast(agent, fact_id, True, "r9")
    with pytest.raises(InvalidInput, match="the limit is 1,000"):
        store.work.votes.cast(agent, fact_id, True, reason="x" * 1001)
    with pytest.raises(InvalidInput, match="needs an actor"):
        store.work.votes.cast(Caller("shop"), fact_id, True)
    with pytest.raises(NotFound):
        vote(store, fact_id, True, "a")
    assert store.work.votes.on(agent, fact_id) == []


def test_votes_move_a_fact_and_filter_it(store, agent):
    good, plain, bad = (add(store, agent, f"Restart the worker {n}") for n in "xyz")
    assert ranked(store, agent, "restart worker") == [bad, plain, good]
    vote(store, good, True, "a")
    vote(store, bad, False, "a")
    assert ranked(store, agent, "restart worker") == [good, plain, bad]
    assert ranked(store, agent, "restart", min_effectiveness=0.3) == [good]
    assert ranked(store, agent, "restart", min_effectiveness=0) == [good, plain]
    assert ranked(store, agent, "restart", min_effectiveness=-0.5) == [good, plain, bad]
    hits = store.search.find(agent, "restart", explain=True).hits
    assert [hit.reasons.get("votes and decay", 0) > 0 for hit in hits] == [True, False, False]
    with pytest.raises(InvalidInput, match="between -1 and 1"):
        ranked(store, agent, "restart", min_effectiveness=30)


def test_a_discredited_fact_loses_the_lead_of_an_exact_hit(store, agent, person):
    exact = add(store, agent, "Flush the redis cache before a deploy")
    partial = add(store, agent, "Warm the redis cache before a deploy")
    for n in range(10):
        add(store, agent, f"Flush the log {n}")
    vote(store, exact, False, "a")
    assert ranked(store, agent, "flush redis cache deploy")[0] == exact
    vote(store, exact, False, "b")
    assert ranked(store, agent, "flush redis cache deploy")[:2] == [partial, exact]
    with pytest.raises(InvalidInput, match="is for a person"):
        store.work.votes.reset(agent, exact)
    assert store.work.votes.reset(person, exact).harmful == 0
    assert ranked(store, agent, "flush redis cache deploy")[0] == exact
    assert vote(store, exact, False, "a").harmful == 1


def test_votes_cast_in_two_stores_converge(store, agent, person, clock, tmp_path):
    fact_id = add(store, agent, "Redis")
    vote(store, fact_id, False, "z")
    with Store(tmp_path / "other.sqlite", clock=clock) as other:
        imported(other, exported(store))
        store.work.votes.reset(person, fact_id)
        clock.now += 1000
        vote(store, fact_id, True, "ab")
        clock.now += 1000
        vote(other, fact_id, False, "bc")
        for _ in range(2):
            for one, two in ((store, other), (other, store)):
                one.transfer.branches.push(agent, tmp_path / "team", "b")
                two.transfer.branches.merge(agent, tmp_path / "team")
        for one in (store, other):
            fact = one.facts.get(agent, fact_id)
            assert (fact.helpful, fact.harmful) == (1, 2)


def test_context_drops_a_discredited_lesson_unless_it_is_pinned(store, agent):
    kept, dropped, pinned = (add(store, agent, text, fact_type="lesson") for text in "ABC")
    store.facts.pin(agent, pinned)
    for fact_id, voters in ((kept, "a"), (dropped, "ab"), (pinned, "ab")):
        vote(store, fact_id, False, voters)
    known = store.activity.recall.context(agent)
    lists = known.pinned, known.personalisation, known.recent
    assert [[fact.id for fact in facts] for facts in lists] == [[pinned], [kept], [kept]]


@pytest.mark.parametrize("second", ["gemini", "codex"])
def test_one_voter_alone_does_not_take_anothers_fact_out_of_context(store, agent, second):
    critic = Caller("shop", "claude")
    fact_id = add(store, agent, "Lesson: it was DNS", shared_with=["claude"])
    for run_id in "abc":
        store.work.runs.record(critic, run_id, Ending("failure", [fact_id], reflect=False))
    copy = store.review.publishing.share(agent, fact_id, "source").fact
    assert copy.standing == "-0.50 (0 helpful, 3 harmful from one voter)"
    assert store.activity.recall.context(agent).personalisation == [copy]
    assert store.work.votes.cast(Caller("shop", second), copy.id, False).effectiveness == -0.8
    assert store.activity.recall.context(agent).personalisation == []
