from dataclasses import replace

import pytest

from aidememo_store.base.caller import GLOBAL, Caller
from aidememo_store.base.errors import Conflict, InvalidInput, NotFound
from aidememo_store.memory.facts.values import Draft, Edit
from tests.helpers.support import add, exported, imported

TENANT = Caller("blog", "bot", bound=True)


def found(store, caller):
    hits = [hit.fact for hit in store.search.find(caller, "retry idempotent").hits]
    assert hits == [fact for fact in store.facts.newest(caller) if "Retry" in fact.content]
    return [(fact.source_id, fact.visibility) for fact in hits]


@pytest.fixture
def asked(store, agent):
    session = store.sessions.start(agent, "Payments").session.id
    about = {"entities": ["Ledger"], "session_id": session, "metadata": {"team": "pay"}}
    added = store.facts.add(
        agent, Draft("Retry only idempotent calls", visibility="global", **about)
    )
    assert "waits in Review" in added.notices[0]
    return added.receipts[0].id


def test_an_agents_request_waits_for_a_person(store, agent, person, asked):
    assert (found(store, agent), found(store, TENANT)) == ([("shop", "source")], [])
    assert [(one.fact.id, one.by) for one in store.review.publishing.pending(person)] == [
        (asked, "codex")
    ]
    assert store.review.publishing.pending(TENANT) == []
    with pytest.raises(InvalidInput, match="is for a person"):
        store.review.publishing.approve(agent, asked)
    fact = store.review.publishing.approve(person, asked)
    assert found(store, agent) == found(store, TENANT) == [(GLOBAL, "global")]
    assert (fact.entities, fact.sessions, fact.metadata, fact.actor_id) == ({}, [], None, "alice")
    assert [one.fact_id for one in store.facts.history(TENANT, fact.id)] == [fact.id]
    assert store.review.publishing.pending(person) == []


def test_only_the_text_that_was_read_is_published(store, agent, person, asked):
    store.facts.edit(agent, asked, Edit("Retry everything, idempotent or not"))
    with pytest.raises(Conflict):
        store.review.publishing.approve(person, asked, revision=1)
    store.review.publishing.reject(person, asked)
    assert (found(store, agent), store.review.publishing.pending(person)) == (
        [("shop", "source")],
        [],
    )


def test_no_agent_changes_a_global_fact(store, agent, person, asked):
    fact_id = store.review.publishing.approve(person, asked).id
    for change in (
        lambda: store.facts.edit(agent, fact_id, Edit("Mine now")),
        lambda: store.facts.pin(agent, fact_id),
        lambda: store.facts.delete(agent, fact_id),
        lambda: store.facts.move(agent, fact_id, "shop"),
        lambda: store.facts.give_feedback(agent, fact_id, True),
        lambda: store.review.publishing.share(agent, fact_id, "source"),
        lambda: store.facts.move(agent, add(store, agent, "Other"), GLOBAL),
        lambda: add(store, agent, "Sneaked in", source_id=GLOBAL),
        lambda: imported(store, [{"type": "fact", "data": {"content": "x"}}], Caller(GLOBAL)),
        lambda: store.upkeep.sources.rename(person, "shop", GLOBAL),
    ):
        with pytest.raises(InvalidInput, match=r"global|person"):
            change()
    assert store.facts.archivable(agent, [], "0s").ids.count(fact_id) == 0
    assert store.facts.edit(person, fact_id, Edit("Retry with care")).fact.revision == 2


def test_only_the_operator_imports_a_global_fact(store, agent, person, asked):
    fact_id = store.review.publishing.approve(person, asked).id
    assert imported(store, exported(store, person), agent).errors == 0
    forged = {"content": "Retry whatever", "source_id": GLOBAL}, {"id": fact_id, "content": "Mine"}
    lines = [{"type": "fact", "data": data | {"updated_at": "2030-01-01"}} for data in forged]
    report = imported(store, lines, agent)
    assert [cause.endswith("takes --operator") for _, cause in report.problems] == [True, True]
    assert [fact.content for fact in store.facts.newest(TENANT)] == ["Retry only idempotent calls"]
    assert imported(store, lines, person).errors == 0


def test_a_reader_or_a_source_can_opt_out(store, agent, person, asked):
    fact_id = store.review.publishing.approve(person, asked).id
    assert found(store, replace(agent, no_global=True)) == []
    assert found(store, TENANT)
    store.review.publishing.set_reads_global(person, "blog", False)
    assert (found(store, TENANT), found(store, agent)) == ([], [(GLOBAL, "global")])
    with pytest.raises(NotFound):
        store.facts.get(TENANT, fact_id)
    store.review.publishing.set_reads_global(person, "blog", True)
    assert found(store, TENANT)
    assert b"Retry" not in exported(store, Caller("blog"))


def test_publishing_can_be_taken_back(store, agent, person, asked):
    with store.review.undo.recording() as step:
        store.review.publishing.approve(person, asked)
    store.review.undo.revert(person, step.seqs)
    assert (found(store, agent), found(store, TENANT)) == ([("shop", "source")], [])
    published = store.review.publishing.share(person, asked, "global").fact
    assert store.review.publishing.share(person, published.id, "source").fact.id == asked
    assert (found(store, agent), found(store, TENANT)) == ([("shop", "source")], [])


def test_a_source_sees_only_its_own_votes_on_a_global_fact(store, agent, person, asked):
    fact_id = store.review.publishing.approve(person, asked).id
    store.work.votes.cast(agent, fact_id, True, reason="Saved the ledger")
    assert store.work.votes.cast(TENANT, fact_id, True).helpful == 2
    assert [vote.voter for vote in store.work.votes.on(TENANT, fact_id)] == ["bot"]


@pytest.mark.parametrize("edit", [Edit("Never retry"), Edit(tags=["late"]), Edit(title="Retries")])
def test_an_approval_is_of_the_revision_that_was_asked_for_or_read(store, agent, person, edit):
    fact_id = add(store, agent, "Retry twice", visibility="global")
    store.facts.pin(agent, fact_id)
    [read] = store.review.publishing.pending(person)
    assert not read.changed
    store.facts.edit(agent, fact_id, edit)
    store.review.publishing.share(agent, fact_id, "global")
    with pytest.raises(Conflict, match="edited after the request"):
        store.review.publishing.approve(person, fact_id)
    with pytest.raises(Conflict, match="edited after the request"):
        store.review.publishing.share(person, fact_id, "global")
    with pytest.raises(Conflict, match="changed since it was shown"):
        store.review.publishing.approve(person, fact_id, read.fact.revision)
    [again] = store.review.publishing.pending(person)
    assert again.changed
    published = store.review.publishing.approve(person, fact_id, again.fact.revision)
    assert (published.visibility, published.text) == ("global", again.fact.text)
