import pytest

from aidememo_mcp.budget import REPLY_BYTES, encode
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.settings import Settings
from aidememo_store.base.times import DAY
from tests.helpers.support import add

ABSENT = "0" * 26


def contents(reply, key="facts"):
    return [item["content"] for item in reply[key]]


def test_lists_give_the_newest_facts(call, store, agent, clock):
    old = add(store, agent, "old", entities=["Redis"])
    clock.now += 8 * DAY
    first, second = (add(store, agent, text) for text in ("first", "second"))
    call("fact_supersede", old_id=first, new_id=second)
    assert contents(call("recent")) == ["second", "first"]
    assert contents(call("recent", last="9d", last_days=1)) == ["second", "first", "old"]
    page = call("fact_list", limit=1)
    assert (contents(page), page["next_offset"]) == (["second"], 1)
    assert call("fact_list", offset=1)["next_offset"] is None
    assert contents(call("fact_list", entity="redis")) == ["old"]
    assert call("fact_pin", id=old, pinned=True) == {"id": old, "pinned": True}
    assert contents(call("pinned_context")) == ["old"]


def test_paging_loses_nothing_to_the_budget(call):
    added = call("fact_add_many", items=[{"content": f"{n} {'x' * 300}"} for n in range(400)])
    assert len(encode(added)) <= REPLY_BYTES
    assert len(added["facts"]) == added["count"] == 400
    seen, offset = set(), 0
    while offset is not None:
        page = call("fact_list", limit=1000, offset=offset)
        assert len(encode(page).encode()) <= REPLY_BYTES
        seen.update(fact["id"] for fact in page["facts"])
        offset = page["next_offset"]
    assert len(seen) == 400


def test_a_dry_run_meets_every_rule_and_keeps_nothing(call, store, agent):
    old, new = add(store, agent, "pool of 8"), add(store, agent, "pool of 16")
    head = store.changes.head()
    assert call("fact_supersede", old_id=old, new_id=new, dry_run=True) == {
        "dry_run": True,
        "old_id": old,
        "new_id": new,
        "old_content": "pool of 8",
        "new_content": "pool of 16",
        "applied": False,
    }
    assert call("fact_edit", id=old, append="or so", dry_run=True)["after"] == "pool of 8\nor so"
    assert call("fact_archive", ids=[old], dry_run=True)["moved"] == 0
    with pytest.raises(InvalidInput, match="itself"):
        call("fact_supersede", old_id=old, new_id=old, dry_run=True)
    with pytest.raises(InvalidInput, match=new):
        call("fact_edit", id=old, find="8", replace="16", dry_run=True)
    assert store.changes.head() == head
    assert call("fact_get", id=old)["content"] == "pool of 8"


def test_an_empty_replacement_removes_text_and_unused_arguments_may_be_empty(call, store, agent):
    fact = add(store, agent, "a very slow job")
    assert call("fact_edit", id=fact, find="very ", replace="")["after"] == "a slow job"
    blanks = dict.fromkeys(("append", "prepend", "find", "replace"), "")
    long = call("fact_edit", id=fact, content="語" * 50_000, **blanks)
    assert (long["applied"], long["after_chars"]) == (True, 50_000)
    assert len(encode(long).encode()) <= REPLY_BYTES


def test_an_unknown_id_fails_an_archive_only_in_a_source(call, connect, store, agent):
    fact = add(store, agent, "old news")
    with pytest.raises(NotFound):
        call("fact_archive", ids=[fact, ABSENT])
    reply = connect(Caller())("fact_archive", ids=[fact, fact, ABSENT])
    assert (reply["moved"], reply["candidates"]) == (1, 1)
    assert ABSENT in reply["notices"][0]
    assert contents(call("fact_list")) == []
    assert call("fact_get", id=fact)["archived_at"]


def test_one_search_has_one_say_about_a_fact(call, store, agent):
    fact = add(store, agent, "Redis is slow")

    def say(search, helpful):
        return call("feedback", session_id=search, fact_id=fact, helpful=helpful)["relevance"]

    verdicts = [("a", True), ("a", True), ("a", False), ("a", False), ("b", True)]
    assert [say(*verdict) for verdict in verdicts] == [0.6, 0.6, 0.35, 0.35, 0.45]


TRANSCRIPT = """\ufeff# Stand-up notes of the week\r
> Alice: We decided to run kv 7.2 in main.py, e.g. for jobs. Ok.\r
- Lesson: the redistribution took an hour\r
```
this line is code and not a statement
```
Bob: Why is the Order Worker so slow today? The key is password=hunter2hunter2 for now
"""


def test_extract_finds_whole_statements_and_known_names(call, store, agent):
    store.graph.add(agent, "Redis", aliases=["kv 7.2"])
    add(store, agent, "x", entities=["Order Worker", "Worker"])
    head = store.changes.head()
    reply = call("extract", text=TRANSCRIPT, llm=True)
    assert [tuple(candidate.values()) for candidate in reply["candidates"]] == [
        ("We decided to run kv 7.2 in main.py, e.g. for jobs.", ["Redis"], "decision", 1.0),
        ("Why is the Order Worker so slow today?", ["Order Worker"], "question", 1.0),
        ("Lesson: the redistribution took an hour", [], "lesson", 0.75),
        ("The key is password=[REDACTED] for now", [], "note", 0.55),
    ]
    assert len(reply["notices"]) == 2
    assert store.changes.head() == head
    added = call("extract", text=TRANSCRIPT, apply=True, min_confidence=0.7, max_candidates=1)
    assert call("fact_get", id=added["added"][0]["id"])["entities"] == ["Redis"]
    assert store.facts.count(agent) == 2


def test_on_request_a_decision_replaces_those_about_its_entities(call, store, agent):
    store.settings = Settings({"lifecycle": {"auto_supersede_atomic_types": True}})
    session = call("workflow_start", title="Pools")["session_id"]

    def decide(content, entity, **more):
        call("fact_add", content=content, entities=[entity], fact_type="decision", **more)

    decide("blog's", "Redis", source_id="blog")
    for content, entity in ("first", "Redis"), ("other", "DNS"), ("second", "Redis"):
        decide(content, entity, session_id=session)
    assert contents(call("fact_list"))[:-1] == ["second", "other"]
    assert contents(call("fact_list", source_id="blog")) == ["blog's"]
