import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Conflict, InvalidInput, NotFound
from aidememo_store.base.times import DAY, HOUR
from aidememo_store.memory.facts.revising import state_of
from aidememo_store.review.curation.values import Finding
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.support import add

CLAUDE = Caller("shop", "claude")
TEXT, RESTATED = "Flush the DNS cache after a failover", "Flush DNS cache after a failover."


def current(store, caller):
    return {fact.id for fact in store.facts.newest(caller)}


def decay(store, caller, *ids):
    return [fact.decay for fact in store.facts.get_many(caller, ids)]


def tell(store, caller, fact_id):
    store.activity.calls.record(caller, "cli", "search", told=[fact_id])
    store.activity.calls.flush()


def test_consolidate_plans_then_merges_into_the_best_and_is_taken_back(store, agent):
    ids = [
        add(store, agent, TEXT, entities=["DNS"], tags=["ops"], confidence=0.9),
        add(store, agent, RESTATED, entities=["Redis"], tags=["Ops", "net"], source="runbook.md"),
        add(store, agent, f"{TEXT}.", entities=["Worker"]),
    ]
    before = list(map(state_of, store.facts.get_many(agent, ids)))
    plan = store.review.curation.consolidate(agent)
    assert (len(plan.merges), plan.num, current(store, agent)) == (2, None, set(ids))
    done = store.review.curation.consolidate(agent, apply=True)
    keeper, *losers = store.facts.get_many(agent, ids)
    assert [loser.superseded_by for loser in losers] == [keeper.id] * 2
    assert set(keeper.entities) == {"DNS", "Redis", "Worker"}
    assert (keeper.tags, keeper.source) == (["ops", "net"], "runbook.md")
    assert store.review.curation.consolidate(agent, apply=True).num is None
    assert store.review.curation.undo(agent).num == done.num
    assert list(map(state_of, store.facts.get_many(agent, ids))) == before
    assert len(store.review.curation.consolidate(agent).merges) == 2


def test_the_fact_with_votes_is_kept_and_else_the_newer(store, agent, clock):
    older = add(store, agent, TEXT)
    clock.now += HOUR
    newer = add(store, agent, RESTATED)
    assert store.review.curation.consolidate(agent).merges[0].keeper.id == newer
    store.work.votes.cast(agent, older, False)
    assert store.review.curation.consolidate(agent).merges[0].keeper.id == older


@pytest.mark.parametrize(
    ("ours", "theirs", "what"),
    [
        ({"observed_at": "2026-01-01"}, {"observed_at": "2026-01-02"}, "dates"),
        ({"metadata": {"host": "a"}}, {"metadata": {"host": "b"}}, "metadata"),
        ({"kind": "doc"}, {"kind": "episodic"}, "kinds"),
        ({"title": "Staging DNS"}, {"title": "Production DNS"}, "titles"),
        ({"title": "DNS"}, {}, "titles"),
        ({"title": "DNS", "capsule": {"workspace": "/shop"}}, {"title": "DNS cache"}, "scopes"),
    ],
)
def test_the_same_words_do_not_merge_when_something_else_would_be_lost(
    store, agent, ours, theirs, what
):
    add(store, agent, TEXT, **ours)
    add(store, agent, RESTATED, **theirs)
    [item] = store.review.curation.report(agent).items[Finding.DUPLICATES]
    assert item.obstacle == f"their {what} differ"
    assert store.review.curation.consolidate(agent).merges == []


def test_no_session_loses_a_fact(store, agent):
    first, second = (store.sessions.start_from_ticket(agent, "Fix it").session.id for _ in "ab")
    kept = add(store, agent, TEXT, session_id=first)
    add(store, agent, RESTATED, session_id=second)
    loose = add(store, agent, f"{TEXT}.", confidence=1)
    [merge] = store.review.curation.consolidate(agent).merges
    assert merge.loser.id == loose
    assert kept in current(store, agent)


def test_pinned_facts_tickets_and_results_are_never_merged(store, agent):
    session = store.sessions.start_from_ticket(agent, "Fix it").session.id
    [ticket] = current(store, agent)
    handoff = store.handoffs.dispatch(agent, Brief(session, "claude", "Verify")).handoff.id
    steps.accept(store, CLAUDE, handoff)
    result = add(store, CLAUDE, TEXT, session_id=session)
    steps.give_back(store, CLAUDE, handoff, result, "succeeded")
    pinned, plain = add(store, agent, RESTATED), add(store, agent, f"{TEXT}.")
    store.facts.pin(agent, pinned)
    assert store.review.curation.consolidate(agent).merges == []
    for fact_id, why in (pinned, "pinned"), (ticket, "a ticket"), (result, "evidence"):
        for pair in (fact_id, plain), (plain, fact_id):
            with pytest.raises(InvalidInput, match=why):
                store.review.curation.merge(agent, *pair)


def test_a_chosen_pair_merges_however_it_is_worded_but_not_across_audiences(store, agent):
    keeper, loser = add(store, agent, TEXT), add(store, agent, "Clear DNS", tags=["net"])
    with pytest.raises(InvalidInput, match="audience"):
        store.review.curation.merge(agent, keeper, add(store, agent, "Hush", visibility="private"))
    with pytest.raises(InvalidInput, match="itself"):
        store.review.curation.merge(agent, keeper, keeper)
    store.review.curation.merge(agent, keeper, loser)
    assert store.facts.get(agent, keeper).tags == ["net"]
    assert loser not in current(store, agent)


def test_apply_merges_only_capsules_and_joins_their_domains(store, agent):
    plain = {add(store, agent, TEXT), add(store, agent, RESTATED)}
    keeper = add(store, agent, TEXT, title="DNS cache", capsule={"domains": ["dns"]}, confidence=1)
    add(store, agent, RESTATED, title="Failover", capsule={"domains": ["ops"]})
    assert len(store.review.curation.apply(agent).merges) == 1
    assert current(store, agent) == plain | {keeper}
    assert store.facts.get(agent, keeper).capsule == {"domains": ["dns", "ops"]}


def test_unused_facts_decay_once_a_day_in_one_change(store, agent, clock):
    unused, told, pinned = (add(store, agent, text) for text in ("Ant", "Bee", "Cat"))
    capsule = add(store, agent, "Dog", title="Pets")
    store.facts.pin(agent, pinned)
    clock.now += 13 * DAY
    tell(store, agent, told)
    assert store.review.curation.apply(agent).num is None
    clock.now += DAY
    assert store.review.curation.apply(agent, capsules=True).decayed == 1
    head = store.changes.head()
    assert store.review.curation.apply(CLAUDE).decayed == 1
    assert store.changes.head() == head + 1
    clock.now += 23 * HOUR
    assert store.review.curation.apply(agent).num is None
    for _ in range(12):
        clock.now += DAY
        store.review.curation.apply(agent)
    assert decay(store, agent, unused, capsule, told, pinned) == [10, 10, 0, 0]
    assert store.facts.get(agent, unused).revision == 1


def test_decay_lowers_a_warm_search_and_undo_restores_it(store, agent, clock):
    add(store, agent, TEXT)
    clock.now += 14 * DAY

    def score():
        return store.search.find(agent, "failover").hits[0].score

    before = score()
    store.review.curation.apply(agent)
    assert score() < before
    assert store.review.curation.undo(agent).refreshed == 1
    assert score() == before
    assert store.review.curation.apply(agent).decayed == 1


def test_undo_leaves_the_decay_that_came_after_a_retrieval(store, agent, clock):
    told, unused = add(store, agent, "Ant"), add(store, agent, "Bee")
    clock.now += 14 * DAY
    first = store.review.curation.apply(agent).num
    clock.now += HOUR
    tell(store, agent, told)
    clock.now += 14 * DAY
    store.review.curation.apply(agent)
    store.review.curation.undo(agent, first)
    assert decay(store, agent, told, unused) == [1, 1]


def test_a_pass_is_taken_back_whole_once_by_its_maker_or_a_person(store, agent, person, clock):
    keeper = add(store, agent, TEXT, title="DNS", confidence=1)
    add(store, agent, RESTATED, title="Failover", tags=["ops"])
    unused = add(store, agent, "Ant")
    clock.now += 14 * DAY
    num = store.review.curation.apply(agent).num
    with pytest.raises(InvalidInput, match="for a person"):
        store.review.curation.undo(CLAUDE, num)
    for caller, named in (CLAUDE, None), (Caller("blog", "codex"), num), (agent, 10**30):
        with pytest.raises(NotFound):
            store.review.curation.undo(caller, named)
    store.facts.tag(Caller("shop", "alice"), keeper, ["mine"])
    with pytest.raises(Conflict):
        store.review.curation.undo(agent)
    assert decay(store, agent, unused) == [1]
    store.review.curation.undo(person, num)
    assert (len(current(store, agent)), decay(store, agent, unused)) == (3, [0])
    with pytest.raises(InvalidInput, match="already"):
        store.review.curation.undo(person, num)
