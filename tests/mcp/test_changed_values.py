"""Two current facts that give different values for one subject."""

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.times import HOUR
from aidememo_store.memory.facts.values import Draft, Edit
from aidememo_store.review.curation.values import Finding
from aidememo_store.review.queues.values import Queue
from tests.helpers import working_week
from tests.helpers.support import add

OLD, NEW = "The orders database port is 5432", "We moved the orders database to port 6543"


@pytest.fixture
def pair(call):
    call("fact_add_many", items=working_week.facts())
    old = call("fact_add", content=OLD, fact_type="decision", observed_at="2024-03-01")["id"]
    return old, call("fact_add", content=NEW)["id"]


def hits(call, query, **arguments):
    return [hit["fact_id"] for hit in call("search", query=query, **arguments)["results"]]


def test_the_newer_ranks_first_and_the_older_is_marked_with_it(pair, call):
    old, new = pair
    assert hits(call, "orders database port")[:2] == hits(call, "5432") == [new, old]
    assert hits(call, OLD, limit=1) + hits(call, OLD, limit=1, offset=1) == [new, old]
    assert hits(call, "5432", fact_type="decision") == hits(call, old) == [old]
    assert call("fact_get", id=old)["newer_value"]["id"] == new
    for told in call("search", query="orders port", format="text"), call("context", format="text"):
        assert f"{OLD} **[the newer …{new[-6:]} differs]** — codex, 2024-03-01" in told
        assert f"{NEW} — codex, 2026-05-04" in told
    for hit in call("search", query=OLD, explain=True)["results"][:2]:
        assert sum(hit["reasons"].values()) == pytest.approx(hit["score"], abs=0.05)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Keep the pool size default at 8", "Raise the pool size default to 16"),
        ("The HTTP client uses native-tls", "The HTTP client now uses rustls"),
        ("The websocket client never reconnects", "The websocket client now reconnects"),
        ("The request timeout is 8000 ms", "Lowered the request timeout to 5000 ms"),
    ],
)
def test_the_writer_is_told_at_once_and_review_has_the_pair(store, person, call, clock, old, new):
    call("fact_add_many", items=working_week.facts())
    call("fact_add", content="Raise the default connect timeout to 16 seconds for the pool")
    old_id = call("fact_add", content=old)["id"]
    clock.now += HOUR
    added = call("fact_add", content=new)
    assert added["existing_similar"]["fact_id"] == old_id
    assert f"supersedes={old_id[-6:]}" in added["notices"][0]
    [item] = store.review.queues.findings(person).items[Queue.CONTRADICTIONS]
    assert (item.fact.id, item.other.id, item.other.current) == (added["id"], old_id, True)
    again = call("fact_add", content=new, supersedes=old_id[-6:])
    assert (again["id"], "differs_from" in again) == (added["id"], False)
    assert not store.review.queues.findings(person).items[Queue.CONTRADICTIONS]


def test_a_value_that_changes_back_is_the_newer_again(store, person, call, clock):
    ids = []
    for count in 4, 8, 4:
        clock.now += HOUR
        added = call("fact_add", content=f"The worker count is {count}")
        ids.append(added["id"])
    assert f"supersedes={ids[1][-6:]}" in added["notices"][0]
    assert hits(call, "worker count") == hits(call, "worker count 8") == ids[:2]
    [item] = store.review.queues.findings(person).items[Queue.CONTRADICTIONS]
    assert [item.fact.id, item.other.id] == ids[:2]


def test_confirming_the_older_says_what_would_settle_it(pair, store, agent):
    with pytest.raises(InvalidInput, match=f"supersedes={pair[1][-6:]}"):
        store.facts.confirm(agent, pair[:1])


def test_an_overtaken_rule_gives_way_to_its_successor_and_to_lessons(call, clock):
    for count in range(12):
        call(
            "fact_add", content=f"The {'abcdefghijkl'[count] * 4} port is 80", fact_type="decision"
        )
        clock.now += HOUR
        call("fact_add", content=f"The {'abcdefghijkl'[count] * 4} port is 90")
    call("fact_add", content="A retry charged the card twice", fact_type="error")
    told = call("context", format="text", max_chars=1600, recent_limit=0)
    assert (told.count("port is 90"), "card twice" in told) == (12, True)
    assert told.count("port is 80") < 12


def test_a_packet_gives_the_newer_value_from_another_session(call, clock):
    session = call("workflow_start", title="Tune it")["session_id"]
    call("fact_add", content=OLD, session_id=session)
    clock.now += HOUR
    call("fact_add", content=NEW, session_id=call("workflow_start", title="Other")["session_id"])
    assert f"{OLD} **Newer:** {NEW}" in call("handoff", session=session)["content"]


def test_chat_is_not_read_as_values(call):
    call("fact_add", content="John: The Wolves! I can't wait to play with them!")
    assert "notices" not in call("fact_add", content="John: Great! Can't wait to hear about it.")


@pytest.mark.parametrize("how", ["both are true", "edited", "binned", "purged"])
def test_the_mark_ends_with_its_cause(pair, store, person, call, how):
    old, new = pair
    if how == "both are true":
        store.review.curation.dismiss(person, Finding.CONTRADICTIONS, pair)
    elif how == "edited":
        store.facts.edit(person, new, Edit("The billing database port is 6543"))
    elif how == "binned":
        store.facts.delete(person, new)
    else:
        store.upkeep.purge.facts(person, [new])
    assert "newer_value" not in str(call("search", query=OLD)) + str(call("fact_get", id=old))
    assert not call("curate")["contradictions"]


def test_a_private_value_marks_nothing_for_others(call, connect):
    old = call("fact_add", content=OLD)["id"]
    connect(Caller("shop", "claude"))("fact_add", content=NEW, visibility="private")
    connect(Caller("blog", "codex"))("fact_add", content=NEW)
    assert "6543" not in str(call("search", query=OLD)) + str(call("fact_get", id=old))


def test_a_bulk_load_is_ordered_in_search_and_found_by_curation(store, agent, call):
    drafts = [Draft(OLD, observed_at="2024-03-01"), Draft(NEW)]
    old, new = (receipt.id for receipt in store.facts.add_many(agent, drafts).receipts)
    assert hits(call, OLD) == [new, old]
    assert old in str(call("curate")["contradictions"])
    assert call("fact_get", id=old)["newer_value"]["id"] == new


def test_a_small_batch_is_checked_too(store, agent, call):
    old = add(store, agent, OLD)
    reply = call("fact_add_many", items=[{"content": "Something else"}, {"content": NEW}])
    assert [fact.get("differs_from") for fact in reply["facts"]] == [None, old]
