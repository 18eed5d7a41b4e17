import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.times import DAY
from aidememo_store.memory.facts.values import Draft
from aidememo_store.review.capsules.values import capsule_filter
from aidememo_store.store import Store
from tests.helpers.support import add

CLAUDE = Caller("shop", "claude")
TITLE, BODY = "Checkout timeouts", "The checkout timeout was caused by slow DNS resolution"


def remember(store, caller, title=TITLE, body=BODY, supersedes=None, force=False, **fields):
    added = store.review.capsules.remember(
        caller, Draft(body, title=title, **fields), supersedes, force
    )
    return added.receipts[0].id, added.notices


def test_a_capsule_gets_defaults_and_advice(store, agent):
    capsule_id, notices = remember(store, agent, confidence=7)
    capsule = store.review.capsules.get(agent, capsule_id)
    assert (capsule.kind, capsule.capsule, capsule.confidence) == (
        "fact",
        {"scope": "universal"},
        1,
    )
    assert ["7 became 1" in notices[0], "citation" in notices[1], "domain" in notices[2]] == [
        True
    ] * 3
    complete = {"source": "a.py", "capsule": {"domains": ["dns"]}}
    assert remember(store, agent, "Lunch", "At noon", **complete)[1] == []


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"title": " "}, "needs a title"),
        ({"body": " "}, "blank"),
        ({"kind": "rumour"}, "unknown kind"),
        ({"capsule": {"scope": "galaxy"}}, "unknown scope"),
        ({"confidence": float("nan")}, "between 0 and 1"),
    ],
)
def test_bad_input_is_named(store, agent, fields, why):
    with pytest.raises(InvalidInput, match=why):
        remember(store, agent, **fields)


def test_a_taken_title_and_the_same_words_are_refused_unless_forced(store, agent):
    first, _ = remember(store, agent)
    with pytest.raises(InvalidInput, match=f"{first} already has this title"):
        remember(store, CLAUDE, " checkout  TIMEOUTS", "Another thing", kind="gotcha")
    with pytest.raises(InvalidInput, match=f"repeats capsule {first}"):
        remember(store, agent, "DNS", f"{BODY}.")
    remember(store, agent, "DNS", BODY, kind="gotcha")
    remember(store, agent, body="Another thing", force=True)
    assert len(store.review.capsules.newest(agent)) == 3


def test_a_paraphrase_of_what_another_process_just_added_is_refused(model, store, agent):
    first, _ = remember(store, agent)
    with Store(store.location) as later, pytest.raises(InvalidInput, match=first):
        remember(
            later, agent, "Checkout timeout", "Slow DNS resolution caused the checkout timeout"
        )


def test_a_capsule_is_found_by_meaning_at_once_and_an_imported_one_refuses_too(model, store, agent):
    imported = add(store, agent, "The cache is cleared on every deploy", title="Cache on deploy")
    with pytest.raises(InvalidInput, match=imported):
        remember(store, agent, "Deploys and the cache", "Each deploy clears the cache")
    first, _ = remember(store, agent, "Disk", "The database ran out of disk space overnight")
    with Store(store.location) as later:
        assert later.review.capsules.search(agent, "storage was full").hits[0].fact.id == first


def test_a_correction_is_let_in_with_a_notice(model, store, agent):
    first, _ = remember(store, agent, "Pool size", "The worker pool is capped at 16 connections")
    _, notices = remember(store, agent, "Pool cap", "The worker pool is capped at 32 connections")
    assert notices[0] == f"It is close to capsule {first}, 'Pool size': a number differs."


def test_only_a_capsule_that_could_stand_in_refuses_one(store, agent):
    remember(store, CLAUDE, visibility="private")
    remember(store, Caller("blog", "codex"))
    remember(store, agent, user_id="kim")
    store.facts.archive(agent, remember(store, agent)[0])
    remember(store, agent, visibility="private")
    public, notices = remember(store, Caller("shop", "codex", all_sources=True))
    assert not any("close" in notice for notice in notices)
    with pytest.raises(InvalidInput, match=public):
        remember(store, Caller("shop", "gemini"), visibility="private")


def test_an_amendment_keeps_the_id_and_history_and_resets_votes_and_decay(store, agent, clock):
    parts = {"domains": ["dns"], "scope": "domain"}
    first, _ = remember(store, agent, kind="gotcha", tags=["net"], source="a.py", capsule=parts)
    store.work.votes.cast(CLAUDE, first, False)
    remember(store, agent, supersedes=first)
    clock.now += 14 * DAY
    store.review.curation.apply(agent)
    before = store.review.capsules.get(agent, first)
    assert (before.harmful, before.decay) == (1, 1)
    assert remember(store, agent, body="It was the pool", supersedes=first[-6:])[0] == first
    after = store.review.capsules.get(agent, first)
    assert (after.content, after.harmful, after.decay) == ("It was the pool", 0, 0)
    assert (after.kind, after.tags, after.source, after.capsule) == (
        "gotcha",
        ["net"],
        "a.py",
        parts,
    )
    assert BODY in [version.content for version in store.facts.history(agent, first)]


def test_an_amendment_is_checked_against_the_others(store, agent):
    first, _ = remember(store, agent)
    second, _ = remember(store, agent, "Lunch", "At noon")
    with pytest.raises(InvalidInput, match=first):
        remember(store, agent, body="At one", supersedes=second)
    with pytest.raises(InvalidInput, match="whom"):
        remember(store, agent, supersedes=first, visibility="private")
    with pytest.raises(NotFound):
        remember(store, Caller("blog", "codex"), supersedes=first)


def test_a_capsule_supersedes_an_ordinary_fact_as_usual(store, agent):
    plain = add(store, agent, BODY)
    with pytest.raises(NotFound, match="not a capsule"):
        store.review.capsules.get(agent, plain)
    capsule_id, _ = remember(store, agent, supersedes=plain)
    assert store.facts.get(agent, plain).superseded_by == capsule_id


def test_search_keeps_to_capsules_filters_them_and_favours_a_workspace(store, agent):
    add(store, agent, "DNS was slow")
    here = {"workspace": "/shop", "scope": "workspace", "domains": ["dnssec"]}
    there = {"workspace": "/blog", "domains": ["dns"]}
    ours, _ = remember(store, agent, "Ours", "DNS was slow", kind="gotcha", capsule=here)
    theirs, _ = remember(
        store, agent, "Theirs", "DNS was slow", force=True, kind="gotcha", capsule=there
    )

    def found(kind=None, scope=None, domain=None, **options):
        where = capsule_filter(kind, scope, domain)
        return [
            hit.fact.id
            for hit in store.review.capsules.search(agent, 'slow "(', where, **options).hits
        ]

    assert (found(workspace="/blog"), found(workspace="/shop")) == ([theirs, ours], [ours, theirs])
    assert (found(kind="recipe"), found(scope="workspace")) == ([], [ours])
    assert found(domain="DNS") == [theirs]
