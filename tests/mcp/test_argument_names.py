"""An argument that a tool does not declare is taken, refused by name, or reported."""

import pytest

from aidememo_agent import AideMemoUnavailable, Memory
from aidememo_store.base.errors import InvalidInput


def test_a_name_in_another_case_is_taken(call):
    fact_id = call("fact_add", Content="Redis is slow", factType="lesson")["id"]
    for spelling in ("dryRun", "dry-run", "DRYRUN"):
        reply = call("fact_edit", id=fact_id, content="Redis is fast", **{spelling: True})
        assert (reply["applied"], "notices" in reply) == (False, False)
    fact = call("fact_get", id=fact_id)
    assert (fact["content"], fact["type"]) == ("Redis is slow", "lesson")
    with pytest.raises(InvalidInput, match="'dryRun' is dry_run, which is also given"):
        call("fact_edit", id=fact_id, content="x", dryRun=True, dry_run=False)


def test_a_near_miss_is_refused_with_the_name_that_was_meant(call, store):
    for tool, arguments, meant in [
        ("search", {"query": "x", "untill": "1d"}, "until"),
        ("search", {"query": "x", "before": "1d"}, "until"),
        ("search", {"query": "x", "start_date": "1d"}, "since"),
        ("search", {"query": "x", "tags": ["ops"]}, "tag"),
        ("search", {"query": "x", "curent_only": False}, "current_only"),
        ("search", {"query": "x", "source": "blog"}, "source_id"),
        ("aggregate", {"query": "x", "session_id": "s"}, "in_session"),
        ("fact_add", {"content": "x", "type": "lesson"}, "fact_type"),
        ("fact_add", {"content": "x", "entity": "Redis"}, "entities"),
        ("fact_add", {"content": "x", "supersedes_id": "7K2M9Q"}, "supersedes"),
        ("fact_add", {"content": "x", "replaces": "7K2M9Q"}, "supersedes"),
        ("fact_archive", {"ids": ["7K2M9Q"], "preview": True}, "dry_run"),
        ("entity_list", {"entity_type": "person"}, "type"),
        ("handoff_inbox", {"action": "accept", "claim": "one"}, "claim_id"),
        (
            "track",
            {"action": "progress_update", "blocked": [{"item": "a", "reson": "b"}]},
            "reason",
        ),
    ]:
        with pytest.raises(InvalidInput, match=f"no argument '.*'; did you mean .*{meant}"):
            call(tool, **arguments)
    assert store.changes.head() == 0


def test_a_dry_run_is_refused_where_there_is_none(call, store):
    with pytest.raises(InvalidInput, match="no dry run"):
        call("fact_add", content="x", dry_run=True)
    assert store.changes.head() == 0


def test_any_other_argument_gets_a_notice(call):
    added = call("fact_add", content="Redis", colour="red", id=7, size=None)
    assert added["notices"] == ["Ignored, because no such argument exists: 'colour', 'id'."]
    assert call("search", query="redis", format="text", colour="red").endswith("'colour'.")
    [notice] = call("overview", **{f"extra{n}": 1 for n in range(500)})["notices"]
    assert notice.endswith("and 490 more.")


def test_what_aidememos_clients_send_gets_no_notice(call):
    who = {"source_id": "shop", "actor_id": "codex"}
    assert "notices" not in call("fact_add", content="Redis", confidence=0.9, **who)
    assert "notices" not in call("doctor", **who)
    assert call("search", query="redis", auto_hybrid=True).get("notices") == call(
        "search", query="redis"
    ).get("notices")


def test_the_sdks_requests_follow_the_same_rule(tmp_path):
    with Memory.open(store_path=tmp_path / "m") as memory:
        memory.remember([{"content": "Redis needs a pool", "kind": "gotcha"}, "Redis is slow"])
        request = {"query": "redis", "kind": "gotcha", "topic": "cache"}
        [found] = memory.search_many([request], bm25_only=True)
        assert (found["topic"], len(found["hits"])) == ("cache", 1)
        assert "'topic'" in memory.client.notices[-1]
        for method, request, message in [
            (memory.search_many, {"query": "redis", "limt": 1}, "did you mean limit"),
            (memory.query_many, {"topic": "redis", "dept": 1}, "did you mean depth"),
            (memory.aggregate_many, {"query": "redis", "type": "note"}, "did you mean fact_type"),
            (memory.remember, {"text": "Redis is down"}, "needs content"),
        ]:
            with pytest.raises(AideMemoUnavailable, match=message):
                method([request])
