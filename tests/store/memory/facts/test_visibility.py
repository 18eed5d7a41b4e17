from dataclasses import replace

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.memory.facts.values import Draft, Edit, FactFilter
from aidememo_store.memory.graph.values import EntityFilter
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.confidences import CONFIDANT, OUTSIDER, OWNER, keep_secrets, leaked
from tests.helpers.support import ANYONE, add, exported, imported

NOBODY = Caller("shop")


def texts(store, caller, query="redis", **where):
    found = store.search.find(caller, query, FactFilter(**where)).hits
    listed = store.facts.newest(caller, FactFilter(**where))
    assert {hit.fact.id for hit in found} == {fact.id for fact in listed}
    return sorted(fact.content.removeprefix("Redis ") for fact in listed)


def names(store, caller):
    return sorted(e.name for e in store.graph.listing(caller, EntityFilter(), "name", 99).entities)


def test_each_caller_reads_its_audience_as_facts_arrive(store, person):
    add(store, OWNER, "Redis for the source, which says private")
    everyone = ["for the source, which says private"]
    assert texts(store, OWNER) == texts(store, CONFIDANT) == texts(store, person) == everyone
    private = add(store, OWNER, "Redis alone", visibility="agent-private")
    add(store, OWNER, "Redis between two", shared_with=["gemini"])
    assert texts(store, OWNER) == texts(store, person) == ["alone", "between two", *everyone]
    assert texts(store, CONFIDANT) == ["between two", *everyone]
    for stranger in (OUTSIDER, NOBODY, ANYONE, Caller("shop", "claud"), Caller("shop", "%")):
        assert texts(store, stranger) == everyone
        with pytest.raises(NotFound):
            store.facts.get(stranger, private)
    assert texts(store, Caller("blog", "claude")) == []
    assert texts(store, OWNER, visibility="private") == ["alone"]
    assert texts(store, OWNER, visibility="shared") == ["between two"]
    assert texts(store, OUTSIDER, actors=("claude", "x")) == everyone


def test_a_hidden_fact_changes_no_score(store):
    for n in range(3):
        add(store, OUTSIDER, f"Redis pool {n}")
    before = store.search.find(OUTSIDER, "redis pool zanzibar")
    add(store, OWNER, "Redis zanzibar " * 20, visibility="private")
    assert store.search.find(OUTSIDER, "redis pool zanzibar") == before


@pytest.mark.parametrize(
    ("caller", "fields", "cause"),
    [
        (OWNER, {"visibility": "shared"}, "needs another actor"),
        (OWNER, {"shared_with": [" "]}, "needs another actor"),
        (OWNER, {"shared_with": ["claude"]}, "needs another actor"),
        (OWNER, {"visibility": "private", "shared_with": ["x"]}, "not private"),
        (OWNER, {"visibility": "secret"}, "unknown visibility"),
        (NOBODY, {"visibility": "private"}, "needs an actor"),
        (OWNER, {"kind": "idea"}, "unknown kind"),
        (OWNER, {"metadata": {"n": float("nan")}}, "cannot be written as JSON"),
        (OWNER, {"metadata": {"n": "x" * 70_000}}, "the limit is 64 KiB"),
        (OWNER, {"capsule": {"scope": "project"}}, "give a title"),
    ],
)
def test_a_bad_draft_is_refused_by_name(store, caller, fields, cause):
    with pytest.raises(InvalidInput, match=cause):
        store.facts.add_many(caller, [Draft("Fine"), Draft("Not", **fields)])
    assert store.changes.head() == 0


@pytest.mark.parametrize(
    ("kind", "content", "given", "expected"),
    [
        ("standard", "I prefer tabs", None, "preference"),
        ("semantic", "The sky is blue", None, "claim"),
        ("Anti-Pattern", "We decided on sleeps", None, "error"),
        ("gotcha", "Tabs", "decision", "decision"),
    ],
)
def test_a_kind_supplies_the_type(store, kind, content, given, expected):
    fact_id = add(store, OWNER, content, kind=kind, fact_type=given)
    [fact] = store.facts.newest(OWNER, FactFilter(kinds=(kind,)))
    assert (fact.id, fact.fact_type) == (fact_id, expected)


def test_credentials_are_redacted_from_metadata(store):
    given = {"db": {"password": "hunter22"}, "urls": ["https://a:b1234@host"], "n": 1}
    fact = store.facts.get(OWNER, add(store, OWNER, "Text", metadata=given))
    urls = ["https://a:[REDACTED]@host"]
    assert fact.metadata == {"db": {"password": "[REDACTED]"}, "urls": urls, "n": 1}


def test_a_text_repeats_only_for_the_same_user_and_audience(store):
    ways = [{}, {"user_id": "u1"}, {"visibility": "private"}, {"shared_with": ["gemini"]}]
    ids = [add(store, OWNER, "Redis", **fields) for fields in ways]
    assert [add(store, OWNER, "Redis", **fields) for fields in ways] == ids
    assert add(store, CONFIDANT, "Redis", shared_with=["claude"]) == ids[3]
    assert len({*ids, add(store, OUTSIDER, "Redis", visibility="private")}) == 5
    assert [f.id for f in store.facts.newest(OWNER, FactFilter(user="u1"))] == [ids[1]]


def test_an_entity_is_known_to_those_who_read_a_fact_about_it(store, tmp_path):
    add(store, OWNER, "One", entities=["Plan"], visibility="private")
    assert names(store, OUTSIDER) == names(store, ANYONE) == []
    added = store.facts.add(CONFIDANT, Draft("Two", entities=["Plan"], visibility="private"))
    assert added.new_entities == ["Plan"]
    with Store(tmp_path / "copy.sqlite") as copy:
        imported(copy, exported(store, OWNER))
        assert [names(copy, one) for one in (OWNER, CONFIDANT, OUTSIDER)] == [["Plan"], [], []]
    assert [names(store, one) for one in (OWNER, CONFIDANT, OUTSIDER)] == [["Plan"], ["Plan"], []]
    add(store, OWNER, "Three", entities=["Plan"])
    assert names(store, OUTSIDER) == ["Plan"]


def test_a_successor_keeps_the_readers_and_cannot_have_fewer(store, person):
    public, private = add(store, OWNER, "Old"), add(store, OWNER, "New", visibility="private")
    with pytest.raises(InvalidInput, match="could not read its successor"):
        store.facts.supersede(OWNER, public, private)
    [fixed] = store.facts.get_added(store.facts.add(person, Draft("Newer"), private))
    assert (fixed.readers, fixed.visibility) == (("claude",), "private")


def test_sharing_leaves_the_earlier_versions_behind(store):
    first = add(store, OWNER, "The key is zanzibar", visibility="private", entities=["Vault"])
    store.facts.edit(OWNER, first, Edit("The key is in the vault"))
    store.work.votes.cast(OWNER, first, True)
    shared = store.review.publishing.share(OWNER, first, shared_with=["gemini"]).fact
    assert (shared.shared_with, shared.helpful) == (["gemini"], 1)
    with pytest.raises(InvalidInput, match="is for a person"):
        store.review.publishing.share(CONFIDANT, shared.id, "source")
    opened = store.review.publishing.share(OWNER, shared.id, "source").fact
    assert store.facts.newest(OWNER) == store.facts.newest(OUTSIDER) == [opened]
    assert (list(opened.entities), opened.actor_id) == (["Vault"], "claude")
    assert not leaked(str(store.facts.history(OUTSIDER, opened.id)) + str(exported(store)))
    with pytest.raises(InvalidInput, match="others may have read"):
        store.review.publishing.share(OWNER, opened.id, "private")


def test_a_packet_is_drawn_for_its_receiver_and_says_what_it_lacks(store, person):
    kept = keep_secrets(store)
    add(store, OUTSIDER, "My own plan", visibility="private", session_id=kept.session)
    for caller in (OUTSIDER, person, OWNER):
        packet = store.handoffs.packet(caller, kept.sent)
        assert not leaked(packet.markdown)
        assert "The receiver cannot see 2 facts" in packet.markdown
        assert ("My own plan" in packet.markdown) == (caller != OWNER)
    to_confidant = store.handoffs.dispatch(OWNER, Brief(kept.session, "gemini"))
    assert "(shared) (proven) Redis took 2 hours" in to_confidant.markdown
    assert "cannot see 1 fact " in to_confidant.notices[0]


def test_both_ends_hear_that_the_sender_cannot_see_the_result(store):
    kept = keep_secrets(store)
    handoff = store.handoffs.get(OUTSIDER, kept.asked)
    assert store.handoffs.attached(OUTSIDER, handoff) == (None, None, None, True)
    again = {"result_fact_id": handoff.result_fact_id, "outcome": handoff.outcome}
    [notice] = steps.take(store, OWNER, handoff.id, "return", **again).notices
    assert "'codex' cannot see this result" in notice
    opened = store.review.publishing.share(OWNER, handoff.result_fact_id, "source").fact
    assert store.handoffs.attached(OUTSIDER, handoff) == (opened, None, None, False)


def test_nothing_private_is_in_a_branch_or_a_sync(store, person, tmp_path):
    keep_secrets(store)
    pushed = store.transfer.branches.push(
        replace(person, source_id="shop"), tmp_path / "team", "mine"
    )
    assert "never travel in a branch" in pushed.notices[-1]
    lines = [path.read_text() for path in (tmp_path / "team").rglob("*.json*")]
    store.transfer.sync.page(OWNER, lines.append, None)
    assert "".join(lines).count('"content":"Redis took 2 hours"') == 2
    assert not leaked("".join(lines))


def test_a_purge_leaves_nothing_of_a_capsule(store, person):
    kept = keep_secrets(store)
    store.upkeep.purge.facts(person, kept.hidden)
    # Entities keep their names and summaries, as a purge says.
    assert leaked(exported(store, person).decode()) == ["marzipan", "kumquat"]
