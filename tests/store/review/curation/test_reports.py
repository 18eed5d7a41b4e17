from dataclasses import replace

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.times import DAY
from aidememo_store.memory.facts.values import Edit
from aidememo_store.review.curation.values import Difference, Finding
from aidememo_store.store import Store
from tests.helpers.support import ANYONE, add, exported, imported

CLAUDE = Caller("shop", "claude")
TWINS = "Don't deploy on Fridays", "Do not deploy on Fridays."


def listed(report, finding):
    return [{fact.id for fact in item.facts} for item in report.items[finding]]


def pairs(store, caller, finding=Finding.DUPLICATES):
    return listed(store.review.curation.report(caller), finding)


def notes(store, caller, *texts, **fields):
    return [add(store, caller, text, fact_type="note", **fields) for text in texts]


def test_votes_promote_and_flag_the_most_telling_first(store, agent):
    good, best, bad, worst, torn = notes(store, agent, "Ant", "Bee", "Cat", "Dog", "Eel")
    votes = {good: [True], best: [True] * 2, bad: [False], worst: [False] * 2, torn: [True, False]}
    for fact_id, verdicts in votes.items():
        for voter, helpful in zip((agent, CLAUDE), verdicts, strict=False):
            store.work.votes.cast(voter, fact_id, helpful)
    report = store.review.curation.lists(agent)
    assert listed(report, Finding.PROMOTED) == [{best}, {good}]
    assert listed(report, Finding.FLAGGED) == [{worst}, {bad}]
    short = store.review.curation.lists(agent, limit=1)
    assert (listed(short, Finding.FLAGGED), short.counts[Finding.FLAGGED]) == ([{worst}], 2)


def test_without_vectors_words_find_duplicates_and_contradictions(store, agent):
    twins = notes(store, agent, *TWINS)
    opening = "When the payment provider answers with a gateway error, "
    alike = notes(store, agent, f"{opening}try again later", f"{opening}retry in a while")
    amounts = notes(store, agent, "The pool holds 16 connections", "The pool holds 32 connections")
    sides = notes(store, agent, "Retries are idempotent", "Retries aren't idempotent")
    notes(store, agent, "Build 41 passed", "Build 42 passed", "Priya owns it", "Marco owns it")
    head, report = store.changes.head(), store.review.curation.report(agent)
    assert listed(report, Finding.DUPLICATES) == [set(twins), set(alike)]
    assert [item.mergeable for item in report.items[Finding.DUPLICATES]] == [True, False]
    assert listed(report, Finding.CONTRADICTIONS) == [set(sides), set(amounts)]
    assert "words only" in report.notices[0]
    assert store.changes.head() == head


def test_meaning_finds_paraphrases_and_a_gotcha_against_a_fact(model, store, agent):
    alike = notes(
        store, agent, "The cache is cleared on every deploy", "Each deploy clears the cache"
    )
    fact = add(store, agent, "The export endpoint is safe to call in parallel", kind="fact")
    gotcha = add(store, agent, "Calling the export endpoint in parallel is risky", kind="gotcha")
    notes(store, agent, "The cache is warmed from a snapshot")
    report = store.review.curation.report(agent)
    assert (listed(report, Finding.DUPLICATES), report.notices) == ([set(alike)], [])
    assert listed(report, Finding.CONTRADICTIONS) == [{fact, gotcha}]
    assert report.items[Finding.CONTRADICTIONS][0].difference is Difference.GOTCHA


def test_a_fact_is_compared_again_once_it_has_a_vector(store, agent, request):
    alike = notes(
        store, agent, "The cache is cleared on every deploy", "Each deploy clears the cache"
    )
    assert pairs(store, agent) == []
    request.getfixturevalue("model")
    with Store(store.location, clock=store.clock) as with_model:
        assert pairs(with_model, agent) == [set(alike)]
        assert with_model.review.curation.compare(agent).facts == 0


def test_a_negation_is_found_though_it_changed_the_inferred_type(store, agent):
    ids = [add(store, agent, f"{how} migrations in a deploy") for how in ("Run", "Do not run")]
    assert len({fact.fact_type for fact in store.facts.get_many(agent, ids)}) == 2
    assert pairs(store, agent, Finding.CONTRADICTIONS) == [set(ids)]


def test_a_growing_series_stops_being_a_contradiction(store, agent):
    notes(store, agent, *(f"The import took {n} minutes" for n in (10, 11)))
    assert len(pairs(store, agent, Finding.CONTRADICTIONS)) == 1
    notes(store, agent, *(f"The import took {n} minutes" for n in range(12, 20)))
    assert pairs(store, agent, Finding.CONTRADICTIONS) == []


def test_later_passes_compare_only_what_changed_and_stale_pairs_never_show(store, agent):
    one, other, third = notes(store, agent, *TWINS, "Lunch is at noon")
    assert listed(store.review.curation.lists(agent), Finding.DUPLICATES) == []
    stages = []
    assert store.review.curation.compare(agent, lambda stage, *_: stages.append(stage)).facts == 3
    assert stages
    store.facts.tag(agent, one, ["deploys"])
    assert store.review.curation.compare(agent).facts == 0
    store.facts.edit(agent, other, Edit("Lunch is at noon."))
    assert listed(store.review.curation.lists(agent), Finding.DUPLICATES) == []
    assert pairs(store, agent) == [{other, third}]
    store.facts.archive(agent, third)
    assert pairs(store, agent) == []
    store.facts.archive(agent, third, False)
    assert pairs(store, agent) == [{other, third}]


def test_a_chain_of_duplicates_closes_over_one_that_leaves(store, agent):
    ids = notes(store, agent, *(f"Use{' ' * n}pnpm" for n in range(1, 8)))
    store.review.curation.compare(agent)
    store.facts.delete(agent, ids[3])
    assert {ids[2], ids[4]} in pairs(store, agent)


@pytest.mark.parametrize(
    "apart",
    [{"source_id": "blog"}, {"user_id": "kim"}, {"visibility": "private"}, {"fact_type": "claim"}],
    ids=str,
)
def test_only_equal_source_type_user_and_audience_pair(store, agent, person, apart):
    notes(store, agent, TWINS[0])
    add(store, agent, TWINS[1], **{"fact_type": "note"} | apart)
    assert pairs(store, person) == []


def test_a_caller_without_a_source_gets_each_source_on_its_own(store, agent):
    ours, theirs = (notes(store, one, *TWINS) for one in (agent, Caller("blog", "codex")))
    assert pairs(store, ANYONE) == [set(theirs), set(ours)]
    assert pairs(store, agent) == [set(ours)]


def test_private_facts_change_nothing_in_another_actors_report(store, agent, clock):
    notes(store, agent, "The import took 10 minutes", "The import took 11 minutes")
    clock.now += 15 * DAY
    before = store.review.curation.report(agent)
    series = (f"The import took {n} minutes" for n in range(12, 20))
    hidden = notes(store, CLAUDE, *TWINS, *series, visibility="private")
    store.work.votes.cast(CLAUDE, hidden[0], True)
    clock.now += 15 * DAY
    assert pairs(store, CLAUDE) == [set(hidden[:2])]
    assert store.review.curation.report(agent) == before
    assert store.review.curation.consolidate(agent, apply=True).merges == []
    assert store.review.curation.apply(agent).decayed == 2
    with pytest.raises(NotFound):
        store.review.curation.merge(agent, *hidden[:2])


def test_a_read_only_caller_gets_a_report_and_changes_nothing(store, agent):
    twins, watcher = notes(store, agent, *TWINS), replace(agent, read_only=True)
    assert pairs(store, watcher) == [set(twins)]
    with pytest.raises(InvalidInput, match="read-only"):
        store.review.curation.consolidate(watcher, apply=True)


def test_a_replica_reports(store, agent, tmp_path):
    twins, token = notes(store, agent, *TWINS), replace(agent, bound=True)

    def wire(path, project_epoch=None, **query):
        if path == "/snapshot":
            return store.team.feed.snapshot(token, **query)
        return store.team.feed.changes(token, epoch=project_epoch, **query)

    with Store(tmp_path / "mirror.sqlite", clock=store.clock) as mirror:
        mirror.team.replica.pull("team", wire)
        assert pairs(mirror, ANYONE) == [set(twins)]
        with pytest.raises(InvalidInput, match="replica"):
            mirror.review.curation.consolidate(ANYONE, apply=True)


def test_a_dismissed_item_stays_away_until_it_is_reworded_or_voted_on(store, agent, person):
    one, other = notes(store, agent, *TWINS)
    store.work.votes.cast(agent, one, False)
    store.review.curation.dismiss(person, Finding.DUPLICATES, [other, one])
    store.review.curation.dismiss(person, Finding.FLAGGED, [one])
    store.facts.tag(agent, one, ["deploys"])
    assert not any(store.review.curation.report(agent).counts.values())
    assert store.review.curation.consolidate(agent).merges == []
    store.facts.edit(agent, other, Edit("do not deploy on Fridays"))
    assert (pairs(store, agent), pairs(store, agent, Finding.FLAGGED)) == ([{one, other}], [])
    store.work.votes.cast(CLAUDE, one, False)
    assert pairs(store, agent, Finding.FLAGGED) == [{one}]


def test_dismissing_needs_a_person_and_a_whole_item(store, agent, person):
    one, other = notes(store, agent, *TWINS)
    with pytest.raises(InvalidInput, match="for a person"):
        store.review.curation.dismiss(agent, Finding.DUPLICATES, [one, other])
    with pytest.raises(InvalidInput, match="two facts"):
        store.review.curation.dismiss(person, Finding.DUPLICATES, [one, one])


def test_dismissals_travel_in_exports(store, agent, person, tmp_path):
    store.review.curation.dismiss(person, Finding.DUPLICATES, notes(store, agent, *TWINS))
    with Store(tmp_path / "copy.sqlite", clock=store.clock) as copy:
        imported(copy, exported(store, agent))
        assert (copy.facts.count(agent), pairs(copy, agent)) == (2, [])
